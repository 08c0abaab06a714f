"""What a restore takes off a manifest, so that it starts as a new run."""

import pytest

from plugins.module_utils._model.decisions import Delete
from plugins.module_utils._model.history import PastRun, PastWrite
from plugins.module_utils._model.objects import Obj
from plugins.module_utils._model.view import Cluster
from plugins.module_utils._rules.restore.saved import Saved
from tests.support.plain import resource_of, stored
from tools.lab import workloads

MARKERS = {
    "labels": {"pipeline/persistedFinalState": "true", "workflows.argoproj.io/workflow-archiving-status": "Archived"},
    "annotations": {"chains.tekton.dev/signed": "true", "results.tekton.dev/stored": "true", "note": "mine"},
}


@pytest.mark.parametrize(
    "raw",
    [
        workloads.workflow("a", "it", spec={"shutdown": "Terminate"}, **MARKERS),
        workloads.with_conditions("PipelineRun", "a", "it", "Succeeded=False", spec={"status": "Cancelled"}, **MARKERS),
    ],
)
def test_rerun_drops_the_old_runs_markers(raw):
    raw = stored(raw)
    deletion = Delete(Obj.read(resource_of(raw["apiVersion"], raw["kind"]), raw, None), "ttl_expired", "")
    write = PastWrite(PastRun("run", "workload_reaper", Cluster(), {}), 2, "", deletion, raw, None, None)

    assert Saved.of(write, rerun=True).manifest() == {
        "metadata": {"labels": {}, "annotations": {"note": "mine"}},
        "spec": {},
    }
