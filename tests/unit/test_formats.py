"""Plans, journals and records of every released format version keep opening. The samples are never rewritten."""

import codecs
import json
from pathlib import Path

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._common.fields import holds
from plugins.module_utils._engine.journal import reader
from plugins.module_utils._engine.journal.runs import read_runs
from plugins.module_utils._engine.plan_file import Approval
from plugins.module_utils._model.decisions import Delete
from plugins.module_utils._model.objects import Obj
from plugins.module_utils._policy.kinds.jobs import JOBS
from plugins.plugin_utils._fleet.host_record import HostRecord

FIXTURES = Path(__file__).parent.parent / "fixtures"
JOURNAL = (FIXTURES / "journal-v1.jsonl").read_bytes()
LINES = JOURNAL.splitlines(keepends=True)
RUNS = {line["module"]: line["run"] for line in map(json.loads, LINES) if line["event"] == "start"}


@pytest.fixture
def read(tmp_path):
    def run_in(content, run=None):
        (tmp_path / "journal").write_bytes(content)
        return read_runs(str(tmp_path / "journal"), run)

    return run_in


def test_a_version_1_plan_approves_what_it_planned():
    document = json.loads((FIXTURES / "plan-v1.json").read_text())
    approval = Approval.read(str(FIXTURES / "plan-v1.json"), "job_reaper")
    deletes = {
        entry["name"]: Delete(Obj(JOBS, "etl", entry["name"], entry["uid"]), "", "") for entry in document["changes"]
    }

    assert approval.cluster_uid == document["cluster"]["uid"]
    assert {name: approval.covers(change) for name, change in deletes.items()} == {"nightly": True, "hourly": False}
    deletes["nightly"].propagation = "Foreground"
    assert not approval.covers(deletes["nightly"])


@pytest.mark.parametrize(
    "content",
    [JOURNAL, codecs.BOM_UTF8 + JOURNAL.replace(b"\n", b"\r\n") + b"\r\n"],
    ids=["as written", "from Windows"],
)
def test_a_version_1_journal_opens_whole(read, content):
    writes = {module: read(content, run).writes for module, run in RUNS.items()}

    assert {
        module: [(w.change.action, str(w.change.obj), w.certain) for w in found] for module, found in writes.items()
    } == {
        "job_reaper": [("delete", "Job etl/nightly", True)],
        "notebook_ownerref": [("patch", "Service etl/churn", True)],
        "driver_pdb": [("create", "PodDisruptionBudget etl/clickstream-driver", True)],
        "workspacekind_sts_metadata": [
            ("patch", "WorkspaceKind jupyterlab", True),
            ("patch", "StatefulSet etl/ws-ws-x7k2p", True),
        ],
    }
    assert writes["workspacekind_sts_metadata"][1].change.edits == [(("metadata", "labels", "team"), None, "research")]
    assert writes["driver_pdb"][0].change.body["spec"]["minAvailable"] == 1
    assert writes["driver_pdb"][0].change.obj.uid


def test_a_version_1_record_of_a_host_opens_whole(tmp_path):
    record = HostRecord.read(str(FIXTURES / "host-v1.json"))
    record.write(str(tmp_path / "again.json"))

    assert ([call.name for call in record.calls], record.job) == (["job_reaper", "driver_pdb"], 41)
    stored, again = (json.loads(path.read_text()) for path in (FIXTURES / "host-v1.json", tmp_path / "again.json"))
    assert holds(again, stored)


def test_a_journal_cut_anywhere_opens_with_every_whole_intent(read):
    start = sum(map(len, LINES[:-5]))

    for length in range(start + len(LINES[-5]), len(JOURNAL), 7):
        whole = [line for line in JOURNAL[start:length].splitlines() if line + b"\n" in LINES]
        assert len(read(JOURNAL[:length]).writes) == sum(b'"event": "intent"' in line for line in whole)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINES[0] + LINES[1][:50] + b"\n" + b"".join(LINES[2:]), "damaged: line 2 is not JSON"),
        (LINES[0] + LINES[1][:50] + b"\n" + b"".join(LINES[3:]), "damaged: line 2 is not JSON"),
        (b"".join(LINES[1:]), "first line is missing"),
        (JOURNAL.replace(b'"edits"', b'"edts"'), "is incomplete"),
        (JOURNAL.replace(b'"version": 1', b'"version": 2'), "format version 2.*Upgrade"),
        (b"apiVersion: v1\n", "another kind of file"),
        ((FIXTURES / "plan-v1.json").read_bytes(), "another kind of file"),
        (b"x" * (reader.MAX_LINE_BYTES + 1), "limit of 32 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_newer_journal_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(Failure, match=cause):
        read(content)
