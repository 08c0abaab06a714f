"""workload_reaper on plain objects."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._engine.plan import describe
from plugins.module_utils._policy.kinds.workloads import KINDS
from tests.support.plain import plan_for, resource_of, stored, verdicts
from tests.support.workload_states import FAILED, OPTIONS, SUCCEEDED, cases, outcome
from tools.lab import objects, workloads
from tools.lab.objects import ago, claim, manifest, owned_by
from tools.lab.workloads import evicted_pod, finished_pod, with_conditions, workflow

KEEP = {"fleetkeep/keep": "true"}
BACKUPS = {"api_version": "example.org/v1", "kind": "Backup", "succeeded": "Done", "failed": ["Lost", "GaveUp"]}


def plan(*manifests, **options):
    return plan_for("workload_reaper", [objects.namespace("a"), *manifests], **{**OPTIONS, **options})


def outcomes(found):
    decided = (*found.kept, *found.attention, *(entry.change for entry in found.entries))
    return {verdict.obj.name: outcome(describe(verdict)) for verdict in decided}


def under(owner):
    return {"ownerReferences": owned_by(stored(owner))}


def test_every_state_of_every_kind():
    table = cases("a")

    assert outcomes(plan(*(raw for raw, _ in table))) == {raw["metadata"]["name"]: expected for raw, expected in table}
    for ending in (SUCCEEDED, FAILED):
        tested = {resource_of(raw["apiVersion"], raw["kind"]).name for raw, expected in table if expected == ending}
        assert tested == {kind.name for kind in KINDS}


def _paths(node, path=()):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield (*path, key)
        yield from _paths(value, (*path, key))


@settings(max_examples=300)
@given(st.sampled_from(range(len(workloads.one_of_each("a")))), st.data())
def test_a_status_of_any_shape_gets_a_verdict_and_stops_nothing_else(index, data):
    raw = workloads.one_of_each("a")[index]
    *parents, last = data.draw(st.sampled_from(list(_paths(raw["status"], ("status",)))))
    node = raw
    for key in parents:
        node = node[key]
    node[last] = data.draw(st.sampled_from([None, 7, True, "", "?", [], [7], [[]], {}, {"x": 7}, {"1": []}]))

    found = verdicts(plan(raw, finished_pod("a", "other")))

    assert (len(found), found["other"]) == (2, "ttl_expired")


def test_a_status_of_the_wrong_type_needs_attention():
    found = plan(workflow("a", "phase", ["Succeeded"]), workflow("a", "time", at=1700000000))

    assert [(item.reason, "should be a string" in item.detail) for item in found.attention] == [("malformed", True)] * 2


def test_a_pod_with_no_time_counts_from_its_creation():
    young = stored(finished_pod("a", "young", "Failed", status={}), creationTimestamp=ago(hours=1))

    assert outcomes(plan(young, finished_pod("a", "old", "Failed", status={}))) == {
        "young": "not_expired",
        "old": FAILED,
    }


def test_only_the_training_operators_mpi_job_has_a_ttl_of_its_own():
    job = with_conditions("MPIJob", "a", "it", "Succeeded", spec={"runPolicy": {"ttlSecondsAfterFinished": 5}})

    assert verdicts(plan({**job, "apiVersion": "kubeflow.org/v1"})) == {"it": "left_to_operator"}


@pytest.mark.parametrize(
    ("owner", "pod", "plainly", "with_include_owned"),
    [
        *(
            (manifest(version, kind, "a", "o"), evicted_pod, "ttl_expired", "ttl_expired")
            for version, kind in (
                ("apps/v1", "ReplicaSet"),
                ("apps/v1", "DaemonSet"),
                ("apps/v1", "StatefulSet"),
                ("v1", "ReplicationController"),
            )
        ),
        (manifest("apps/v1", "ReplicaSet", "a", "o"), finished_pod, "owned", "ttl_expired"),
        (manifest("example.org/v1", "StatefulSet", "a", "o"), evicted_pod, "owned", "ttl_expired"),
        (objects.job("a", "o", None), evicted_pod, "owned", "needed_by_owner"),
        (objects.job("a", "o"), finished_pod, "owned", "ttl_expired"),
        (workflow("a", "o", "Running"), finished_pod, "owned", "needed_by_owner"),
        (workflow("a", "o", labels={}), finished_pod, "owned", "needed_by_owner"),
        (workflow("a", "o", at="?"), finished_pod, "owned", "needed_by_owner"),
        (workflow("a", "o"), finished_pod, "owned", "ttl_expired"),
        (objects.pod("a", "o", phase="Running"), finished_pod, "owned", "needed_by_owner"),
    ],
)
def test_a_pod_with_an_owner_that_the_task_does_not_choose(owner, pod, plainly, with_include_owned):
    manifests = owner, pod("a", "it", labels={"mine": "yes"}, **under(owner))
    options = {"kinds": ["pods"], "label_selectors": ["mine"]}

    assert verdicts(plan(*manifests, **options)) == {"it": plainly}
    assert verdicts(plan(*manifests, **options, include_owned=True)) == {"it": with_include_owned}


def test_nothing_goes_below_a_workload_that_is_still_at_work():
    job_set = with_conditions("JobSet", "a", "set", "Suspended")
    job = objects.job("a", "job", **under(job_set))
    pipeline = with_conditions(
        "PipelineRun", "a", "pipeline", "Succeeded", finalizers=["chains.tekton.dev/pipelinerun"]
    )
    train = with_conditions("TrainJob", "a", "train", "Failed", at=ago(hours=1))
    parts = [
        finished_pod("a", "pod", **under(job)),
        with_conditions("TaskRun", "a", "task", "Succeeded", **under(pipeline)),
        with_conditions("JobSet", "a", "of-train", "Failed", **under(train)),
    ]

    found = verdicts(plan(job_set, job, pipeline, train, *parts, include_owned=True))

    assert [found[name] for name in ("pod", "task", "of-train")] == ["needed_by_owner"] * 3


def test_a_reference_that_is_not_a_controllers_counts_as_an_owner():
    reference = {
        "apiVersion": "sparkoperator.k8s.io/v1beta2",
        "kind": "ScheduledSparkApplication",
        "name": "o",
        "uid": "o",
    }
    application = workloads.spark("a", "it", "COMPLETED", ownerReferences=[reference])

    assert verdicts(plan(application)) == {"it": "owned"}
    assert verdicts(plan(application, include_owned=True)) == {"it": "ttl_expired"}


@pytest.mark.parametrize("marks", [KEEP, {"fleetkeep/kepe": "true"}, {"fleetkeep/ttl": "forever"}])
def test_a_workload_stays_if_a_claim_that_it_owns_through_others_must(marks):
    job = workloads.ray_job("a", "job", "Complete", "SUCCEEDED")
    cluster = manifest("ray.io/v1", "RayCluster", "a", "cluster", **under(job))
    head = objects.pod("a", "head", phase="Running", **under(cluster))

    options = {"kinds": ["rayjobs.*"], "delete_data": True}

    free = plan(job, cluster, head, claim("a", "scratch", **under(head)), **options)
    held = plan(job, cluster, head, claim("a", "scratch", annotations=marks, **under(head)), **options)

    assert [entry.describe()["takes_along"] for entry in free.entries] == [
        {"persistentvolumeclaims": 1, "pods": 1, "rayclusters.ray.io": 1}
    ]
    assert verdicts(held) == {"job": "owns_what_stays"}
    assert held.attention[0].detail.startswith("PersistentVolumeClaim a/scratch would go with it, and must stay: ")


def test_a_workload_stays_if_a_finished_part_of_it_must():
    run = workflow("a", "run")
    rules = [{"name": "evidence", "label_selectors": ["evidence"], "ttl": "forever"}]

    for meta in ({"annotations": KEEP}, {"labels": {"evidence": "yes"}}):
        assert (
            verdicts(plan(run, finished_pod("a", "step", **meta, **under(run)), rules=rules))["run"]
            == "owns_what_stays"
        )


def test_kinds_and_the_kinds_of_rules_choose():
    rules = [{"name": "training", "kinds": "*.Kubeflow.org", "ttl": "1 week"}]

    found = plan(*workloads.one_of_each("a"), kinds=["pods", "t*jobs.*"], rules=rules)

    assert verdicts(found) == {"pod": "ttl_expired", "tfjob": "not_expired", "trainjob": "not_expired"}


def test_keep_last_counts_each_kind_by_itself():
    runs = [
        make("a", f"{make.__name__}-{n}", at=ago(days=n), generateName="x")
        for make in (workflow, finished_pod)
        for n in (2, 3)
    ]

    going = [entry.change.obj.name for entry in plan(*runs, keep_last=1).entries]

    assert sorted(going) == ["finished_pod-3", "workflow-3"]


def test_an_extra_kind_is_judged_by_its_conditions():
    backups = [
        manifest("example.org/v1", "Backup", "a", name, {"status": {"conditions": workloads.conditions(*given)}})
        for name, given in {"done": ["Done"], "lost": ["Done", "GaveUp"], "busy": ["Done=False"]}.items()
    ]

    found = plan(*backups, finished_pod("a", "pod"), kinds=[], extra_kinds=[BACKUPS])

    assert outcomes(found) == {"done": SUCCEEDED, "lost": FAILED, "busy": "unfinished"}
    assert "does not serve Backup in example.org/v1" in plan(extra_kinds=[BACKUPS]).warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": ["Workflow"]}, "`kinds` holds 'workflow', .* Did you mean workflows.argoproj.io"),
        ({"kinds": ["jobs"]}, "Jobs are job_reaper's"),
        ({"rules": [{"name": "r", "kinds": ["pod"], "ttl": "forever"}]}, "'r': `kinds` holds 'pod', .* mean pods"),
        ({"extra_kinds": [{**BACKUPS, "api_version": "batch/v1"}]}, "'Backup': `api_version` must be a CRD's"),
        ({"extra_kinds": [{**BACKUPS, "failed": "Done"}]}, "name the same condition"),
        ({"extra_kinds": [{**BACKUPS, "succeeded": ""}]}, "`succeeded` is empty"),
        ({"extra_kinds": [{"kind": "Backup"}]}, "`api_version` is missing"),
        ({"extra_kinds": [{**BACKUPS, "api_version": "ray.io/v1", "kind": "rayjob"}]}, "already knows"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(Failure, match=message):
        plan(**options)
