"""For each module: a mess in the test's own namespaces, the options that clean it up, and the state that results."""

from collections.abc import Callable
from typing import NamedTuple

from tools.lab import objects, situations, stoppable, workloads
from tools.lab.api import in_parallel

FINALIZER = "example.org/cleanup"


class Scenario(NamedTuple):
    options: dict
    changes: int
    check_cleaned: Callable[[], None]


def _names(api, api_version, kind, ns):
    return sorted(item["metadata"]["name"] for item in api.items(api_version, kind, ns))


def job_reaper(api, ns, size):
    in_parallel(api.create, [objects.job(ns, f"old-{n}", ttl="1h") for n in range(size)])
    api.create(objects.job(ns, "young", ttl="1 year"))

    def check():
        assert _names(api, "batch/v1", "Job", ns) == ["young"]

    return Scenario({}, size, check)


def workload_reaper(api, ns, size):
    in_parallel(api.create, [workloads.evicted_pod(ns, f"old-{n}") for n in range(size)])
    api.create(workloads.finished_pod(ns, "succeeded"))

    def check():
        assert _names(api, "v1", "Pod", ns) == ["succeeded"]

    return Scenario({"kinds": ["pods"], "default_ttl_failed": "1 day"}, size, check)


def resource_reaper(api, ns, size):
    expired = {"fleetkeep/expires": "2020-01-01"}
    in_parallel(api.create, [objects.service(ns, f"old-{n}", {}, annotations=expired) for n in range(size)])
    api.create(objects.service(ns, "plain", {}))

    def check():
        assert _names(api, "v1", "Service", ns) == ["plain"]

    return Scenario({"kinds": ["services"], "min_age": "0"}, size, check)


def workload_stopper(api, ns, size):
    made = in_parallel(
        api.create, [objects.deployment(ns, f"dev-{n}") for n in range(size)] + [objects.deployment(ns, "prod")]
    )

    def check():
        assert [api.get(one)["spec"]["replicas"] for one in made] == [0] * size + [1]

    rule = {"name": "nights", "kinds": ["deployments.apps"], "names": ["dev-*"], "awake": stoppable.hours(awake=False)}
    return Scenario({"rules": [rule], "min_age": "0"}, size, check)


def notebook_ownerref(api, ns, size):
    families = in_parallel(lambda n: situations.restored_notebook(api, ns, f"nb-{n}"), range(size // 4))

    def check():
        for notebook, children in families:
            assert [api.get(child)["metadata"].get("ownerReferences") for child in children] == [
                objects.owned_by(notebook)
            ] * 4

    return Scenario({}, 4 * len(families), check)


def driver_pdb(api, ns, size):
    names = sorted(f"app-{n}" for n in range(size - 1))
    in_parallel(api.create, [objects.spark_application(ns, name) for name in names])
    ended = api.create(objects.spark_application(ns, "ended", "COMPLETED"))
    labels = {"app.kubernetes.io/managed-by": "fleetkeep", "sparkoperator.k8s.io/app-name": "ended"}
    api.create(
        objects.pdb(
            ns,
            "ended-driver",
            {"matchLabels": objects.driver_labels("ended")},
            labels=labels,
            ownerReferences=objects.owned_by(ended),
        )
    )

    def check():
        assert _names(api, "policy/v1", "PodDisruptionBudget", ns) == sorted(f"{name}-driver" for name in names)

    return Scenario({}, size, check)


def workspacekind_sts_metadata(api, ns, size):
    kind = api.create(objects.workspace_kind(ns, {"labels": {"old": "1"}}))
    workspaces = in_parallel(api.create, [objects.workspace(ns, f"ws-{n}", ns) for n in range(size - 1)])
    sets = in_parallel(api.create, [objects.workspace_stateful_set(owner, labels={"old": "1"}) for owner in workspaces])

    def check():
        assert api.get(kind)["spec"]["podTemplate"]["statefulSetMetadata"] == {"labels": {"new": "2"}}
        assert [set(api.get(obj)["metadata"]["labels"]) for obj in sets] == [{"new", objects.WORKSPACE_NAME}] * len(
            sets
        )

    return Scenario({"namespaces": None, "name": ns, "labels": {"new": "2"}, "exclusive": True}, size, check)


def namespace_leftovers(api, ns, size):
    gone, count = f"{ns}-gone", max(size // 2 - 1, 1)
    stranded = situations.strand(
        api,
        gone,
        lambda _: [objects.camel("Integration", gone, f"i-{n}", finalizers=[FINALIZER]) for n in range(count)],
    )
    options = {
        "kinds": ["*.camel.apache.org"],
        "delete_stranded": True,
        "release_finalizers": [FINALIZER],
        "recreate_namespace": True,
    }

    def check():
        assert [api.get(obj) for obj in stranded] == [None] * count
        namespace = api.get(objects.namespace(gone))
        assert namespace is None or "deletionTimestamp" in namespace["metadata"]

    return Scenario(options, 2 * count + 2, check)


SCENARIOS = {
    make.__name__: make
    for make in (
        job_reaper,
        notebook_ownerref,
        driver_pdb,
        workspacekind_sts_metadata,
        namespace_leftovers,
        workload_reaper,
        resource_reaper,
        workload_stopper,
    )
}
