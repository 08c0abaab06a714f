"""What holds for every module's rules, over generated clusters."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._engine.write.requests import request_for
from plugins.module_utils._model.decisions import Create, Delete
from tests.support.plain import plan_for, stored
from tools.lab import objects, workloads
from tools.lab.api import path_of
from tools.lab.objects import ago

KEEP = {"fleetkeep/keep": "true"}
LONG_AGO = ago(days=30)
NAMESPACES = [
    objects.namespace("open", labels=objects.PROFILE),
    objects.namespace("precious", labels=objects.PROFILE, annotations=KEEP),
    objects.namespace("excluded", labels=objects.PROFILE),
    objects.namespace("stuck", deletionTimestamp=LONG_AGO),
]
flag = st.booleans()
marks = st.sampled_from([{}, {}, {}, KEEP])
live = st.sampled_from(["open", "open", "open", "precious", "excluded"])


def several(make):
    return (
        st.integers(0, 6)
        .flatmap(lambda count: st.tuples(*(make(f"n{n}") for n in range(count))))
        .map(lambda groups: [raw for group in groups for raw in group])
    )


@st.composite
def a_job(draw, name):
    shape = {
        "finished": draw(st.sampled_from([ago(hours=1), ago(days=3), LONG_AGO])),
        "ttl": draw(st.sampled_from([None, None, None, "2h", "2h", "forever", "oops"])),
        "status": {"active": draw(st.sampled_from([0, 0, 0, 1]))},
        "spec": {"suspend": draw(st.sampled_from([False, False, False, True]))},
        "generateName": draw(st.sampled_from(["a-", "b-"])),
        "annotations": draw(marks),
    }
    return [objects.job(draw(live), name, draw(st.sampled_from(["Complete", "Failed", None])), **shape)]


@st.composite
def a_workload(draw, name):
    ns = draw(live)
    run = stored(
        workloads.workflow(ns, name, draw(st.sampled_from(["Succeeded", "Failed", "Running"])), annotations=draw(marks))
    )
    owners = st.sampled_from([[], objects.owned_by(run)])
    pod = workloads.finished_pod(ns, name, annotations=draw(marks), ownerReferences=draw(owners))
    return [run, pod, objects.claim(ns, name, annotations=draw(marks), ownerReferences=draw(owners))]


@st.composite
def a_notebook(draw, name):
    ns = draw(live)
    notebook = stored(
        objects.notebook(ns, name), **({"deletionTimestamp": LONG_AGO} if draw(flag) and draw(flag) else {})
    )
    owners = st.sampled_from([[], [], objects.owned_by(notebook), objects.owned_by(stored(notebook, uid="stale"))])
    children = [
        *objects.notebook_children(ns, name),
        objects.stateful_set(ns, f"{name}-spare", {"notebook-name": name}),
    ]
    return [
        notebook,
        *(stored(raw, ownerReferences=draw(owners), annotations=draw(marks)) for raw in children if draw(flag)),
    ]


@st.composite
def an_application(draw, name):
    ns = draw(live)
    spec = {"driver": draw(st.sampled_from([{}, {}, {"podName": "shared"}]))}
    spec.update(draw(st.sampled_from([{}, {"driverPodDisruptionBudget": True}, {"driverPodDisruptionBudget": False}])))
    app = stored(objects.spark_application(ns, name, draw(st.sampled_from(["", "RUNNING", "COMPLETED"])), spec=spec))
    labels = {"sparkoperator.k8s.io/app-name": name, "app.kubernetes.io/managed-by": "fleetkeep"}
    meta = draw(st.sampled_from([{}, {"labels": labels}, {"labels": labels, "ownerReferences": objects.owned_by(app)}]))
    selector = {"matchLabels": objects.driver_labels(name)}
    pdb = objects.pdb(
        ns, draw(st.sampled_from([f"{name}-driver", f"{name}-old"])), selector, annotations=draw(marks), **meta
    )
    return [app, pdb] if draw(flag) else [app]


key_values = st.dictionaries(st.sampled_from("abc"), st.sampled_from("xy"))


@st.composite
def a_workspace(draw, name):
    workspace = stored(objects.workspace(draw(live), name, draw(st.sampled_from(["lab", "gpu"]))))
    return [workspace, objects.workspace_stateful_set(workspace, labels=draw(key_values), annotations=draw(marks))]


@st.composite
def workspaces(draw):
    kinds = [
        objects.workspace_kind(name, {"labels": draw(key_values)}, annotations=draw(marks)) for name in ("lab", "gpu")
    ]
    return [*kinds, *draw(several(a_workspace))]


@st.composite
def a_leftover(draw, name):
    ns = draw(st.sampled_from(["open", "stuck", "gone", "gone", "excluded-too"]))
    meta = {"finalizers": draw(st.sampled_from([[], ["a/named"], ["a/named", "a/other"]])), "annotations": draw(marks)}
    if meta["finalizers"] and (ns == "stuck" or draw(flag)):
        meta["deletionTimestamp"] = LONG_AGO
    return [
        objects.manifest(
            "v1", draw(st.sampled_from(["ConfigMap", "ConfigMap", "PersistentVolumeClaim"])), ns, name, **meta
        )
    ]


def options(**choices):
    return st.fixed_dictionaries({"exclude_namespaces": st.just(["excluded*"]), **choices})


ttl = st.sampled_from(["0", "2 days", None])
WORLDS = {
    "job_reaper": (
        several(a_job),
        options(default_ttl=ttl, default_ttl_failed=ttl, unfinished_ttl=ttl, keep_last=st.sampled_from([0, 0, 1])),
    ),
    "workload_reaper": (several(a_workload), options(default_ttl=ttl, default_ttl_failed=ttl, include_owned=flag)),
    "notebook_ownerref": (several(a_notebook), options()),
    "driver_pdb": (
        several(an_application),
        options(protect=st.sampled_from(["opted_in", "all"]), state=st.sampled_from(["present", "present", "absent"])),
    ),
    "workspacekind_sts_metadata": (workspaces(), options(labels=key_values, exclusive=flag)),
    "namespace_leftovers": (
        several(a_leftover),
        options(
            namespaces=st.just(["*"]),
            delete_stranded=flag,
            recreate_namespace=flag,
            release_finalizers=st.just(["a/named"]),
        ),
    ),
}


def merged(document, patch):
    if not isinstance(patch, dict):
        return patch
    keys = {**document, **patch} if isinstance(document, dict) else patch
    whole = {key: merged((document or {}).get(key), patch[key]) if key in patch else document[key] for key in keys}
    return {key: value for key, value in whole.items() if value is not None}


def after(plan, manifests):
    """The objects once the plan's requests have had their plain meaning."""
    world = {path_of(raw): stored(copy.deepcopy(raw)) for raw in manifests}
    for change in sorted(
        (entry.change for entry in plan.entries), key=lambda change: change.step.number if change.step else 0
    ):
        obj, body = change.obj, request_for(change)[1]
        path = path_of(objects.manifest(obj.resource.api_version, obj.resource.kind, obj.namespace, obj.name))
        if isinstance(change, Create):
            world[path] = stored(body, **({"namespace": obj.namespace} if obj.namespace else {}))
        else:
            world[path] = merged(
                world[path], {"metadata": {"deletionTimestamp": LONG_AGO}} if isinstance(change, Delete) else body
            )
        if "deletionTimestamp" in world[path]["metadata"] and not world[path]["metadata"].get("finalizers"):
            del world[path]
    return list(world.values())


def story(plan):
    changes = [(entry.describe(), entry.change.intent()) for entry in plan.entries]
    others = [(verdict.obj.address, verdict.reason, verdict.detail) for verdict in (*plan.kept, *plan.attention)]
    return sorted(json.dumps(item, sort_keys=True) for item in (*changes, *others))


@pytest.mark.parametrize("module", WORLDS)
def test_plans_converge_ignore_order_and_spare_what_must_stay(module):
    planned = []

    @settings(max_examples=120)
    @given(*WORLDS[module], st.randoms())
    def check(contents, chosen, dice):
        manifests = [*NAMESPACES, *contents]
        plan = plan_for(module, manifests, **chosen)
        planned.extend(plan.entries)

        assert story(plan_for(module, dice.sample(manifests, len(manifests)), **chosen)) == story(plan)
        assert [entry.describe() for entry in plan_for(module, after(plan, manifests), **chosen).entries] == []

        by_uid = {stored(raw)["metadata"]["uid"]: stored(raw) for raw in manifests}
        for change in (entry.change for entry in plan.entries):
            raw = by_uid.get(change.obj.uid, {"metadata": {}, "status": {}})
            assert raw["metadata"].get("annotations", {}).get("fleetkeep/keep") is None
            assert not str(change.obj.namespace).startswith("excluded")
            assert change.obj.namespace != "precious" or module == "driver_pdb"
            assert not raw["status"].get("active")
            assert not raw.get("spec", {}).get("suspend")
            assert change.obj.resource.kind not in ("PersistentVolumeClaim", "SparkApplication", "Notebook")
            assert change.obj.namespace != "open" or module != "namespace_leftovers"

    check()
    assert len(planned) > 20, "the generated clusters must give the rules something to do"
