"""What the three reapers do alike, on plain objects that were all made 400 days ago."""

from dataclasses import dataclass
from typing import ClassVar

import pytest

from plugins.module_utils._common.errors import Failure
from plugins.module_utils._engine.plan import Plan
from plugins.module_utils._model import marks
from plugins.module_utils._model.decisions import Edit, Patch
from plugins.module_utils._model.scope import Selection
from plugins.module_utils._policy.actions.action import Action
from plugins.module_utils._policy.pipeline import Pipeline
from plugins.module_utils._rules.resource_reaper import ResourceReaper
from tests.support.engine import validated
from tests.support.owner_graphs import POLICIES
from tests.support.plain import PlainView, plan_for, stored, verdicts
from tests.support.resources import KEEP, cron_job, deployment, secret
from tools.lab import objects, workloads
from tools.lab.objects import ago, claim, config_map, job, manifest, namespace, owned_by
from tools.lab.workloads import finished_pod, workflow

AUDIT = {"labels": {"purpose": "audit"}}
AUDITS = {"name": "audits", "label_selectors": ["purpose=audit"], "ttl": "forever"}
MAKERS = {"job_reaper": job, "workload_reaper": workflow, "resource_reaper": deployment}
every_reaper = pytest.mark.parametrize("module", POLICIES)


def plan(module, *manifests, **options):
    return plan_for(module, [namespace("a"), *manifests], **{**POLICIES[module][1], **options})


def under(owner):
    return {"ownerReferences": owned_by(stored(owner))}


def rule_of(module, name="r", **keys):
    """One under which the reaper's kind is due."""
    return {
        "name": name,
        "ttl": "1h",
        **({"kinds": ["deployments.apps"]} if module == "resource_reaper" else {}),
        **keys,
    }


@every_reaper
@pytest.mark.parametrize(
    ("annotations", "expected"),
    [
        ({"fleetkeep/expires": "2999-01-01"}, "not_expired"),
        ({"fleetkeep/max-age": "2 years"}, "not_expired"),
        ({"fleetkeep/max-age": "1 year"}, "ttl_expired"),
        ({"fleetkeep/expires": "soon"}, "invalid_ttl"),
        ({"fleetkeep/ttl": "forevr"}, "invalid_ttl"),
        *(
            ({key: "Forever"}, "ttl_forever")
            for key in ("fleetkeep/expires", "fleetkeep/max-age", "fleetkeep/ttl", "janitor/ttl", "ttl")
        ),
    ],
)
def test_a_mark_that_lengthens_a_life_means_the_same_on_the_object_and_on_a_dependent(module, annotations, expected):
    owner = MAKERS[module]("a", "owner")
    marked = MAKERS[module]("a", "marked", annotations=annotations)

    found = verdicts(plan(module, marked, owner, secret("a", "part", annotations=annotations, **under(owner))))

    assert found == {"marked": expected, "owner": "ttl_expired" if expected == "ttl_expired" else "owns_what_stays"}


@every_reaper
def test_the_marks_that_one_reapers_variables_name_lengthen_a_life_in_all(module):
    others = {"resource_reaper": {"honor": ["kube-janitor"]}, "job_reaper": {"ttl_annotation": "example.org/ttl"}}
    given = {"janitor": {"janitor/ttl": "500d"}, "own": {"example.org/ttl": "forever"}}
    world = [MAKERS[module]("a", name, annotations=annotations) for name, annotations in given.items()]

    assert set(verdicts(plan(module, *world)).values()) == {"ttl_expired"}
    assert verdicts(plan(module, *world, other_reapers=others)) == {"janitor": "not_expired", "own": "ttl_forever"}


def test_a_mark_for_failures_does_not_keep_what_succeeded_nor_do_its_pods_copies():
    given = {"annotations": {"fleetkeep/ttl-failed": "forever"}}
    run = workflow("a", "run", **given)

    assert verdicts(plan("workload_reaper", run, finished_pod("a", "step", **given, **under(run)))) == {
        "run": "ttl_expired"
    }


@every_reaper
@pytest.mark.parametrize(("value", "expected"), [("1 year", "ttl_expired"), ("13 months", "owns_what_stays")])
def test_a_mark_that_a_controller_copied_is_not_the_dependents_own(module, value, expected):
    """Kubeflow's copy passes over the StatefulSet."""
    owner = MAKERS[module]("a", "owner", annotations={"fleetkeep/max-age": "1 year"})
    between = objects.stateful_set("a", "between", {}, **under(owner))
    young = stored(objects.pod("a", "young", **under(between)), creationTimestamp=ago(days=1))
    young["metadata"]["annotations"] = {"fleetkeep/max-age": value}

    assert verdicts(plan(module, owner, between, young)) == {"owner": expected}


@every_reaper
@pytest.mark.parametrize(
    ("others", "part", "holds"),
    [
        ({"job_reaper": [AUDITS]}, job("a", "part", **AUDIT), True),
        ({"job_reaper": [AUDITS]}, finished_pod("a", "part", **AUDIT), False),
        ({"job_reaper": [{"name": "first", "names": ["p*"], "ttl": "1y"}, AUDITS]}, job("a", "part", **AUDIT), False),
        ({"job_reaper": [{"name": "rest", "namespaces": ["*"], "ttl": "forever"}]}, job("a", "part"), False),
        ({"workload_reaper": [AUDITS]}, objects.pod("a", "part", phase="Running", **AUDIT), True),
        ({"workload_reaper": [AUDITS]}, config_map("a", "part", **AUDIT), False),
        *(
            ({"workload_reaper": [{**AUDITS, **ttls}]}, finished_pod("a", "part", phase, **AUDIT), holds)
            for ttls, kept in (({"ttl_failed": "1h"}, "Succeeded"), ({"ttl": "1h", "ttl_failed": "forever"}, "Failed"))
            for phase, holds in (("Succeeded", kept == "Succeeded"), ("Failed", kept == "Failed"))
        ),
        ({"resource_reaper": [{"name": "rest", "kinds": ["*"], "ttl": "forever"}]}, config_map("a", "part"), False),
        *(
            (
                {"resource_reaper": [{"name": "r", "kinds": ["*"], "where": "data.keep == 'me'", "ttl": "forever"}]},
                {**config_map("a", "part"), "data": {"keep": value}},
                value == "me",
            )
            for value in ("me", "not")
        ),
    ],
)
def test_a_dependents_first_rule_in_any_reaper_can_hold_its_owner(module, others, part, holds):
    owner = MAKERS[module]("a", "owner")
    other_reapers = {name: {"rules": rules} for name, rules in others.items()}

    found = plan(module, owner, stored(part, **under(owner)), other_reapers=other_reapers)

    assert verdicts(found)["owner"] == ("owns_what_stays" if holds else "ttl_expired")


def test_what_one_reapers_rule_keeps_no_other_deletes():
    rules = [{"name": "old", "kinds": ["jobs.batch"], "ttl": "1 day"}]

    found = plan(
        "resource_reaper",
        job("a", "audit", **AUDIT),
        job("a", "other"),
        rules=rules,
        other_reapers={"job_reaper": {"rules": [AUDITS]}},
    )

    assert verdicts(found) == {"audit": "ttl_forever", "other": "ttl_expired"}
    assert found.kept[0].detail == "job_reaper's rule audits keeps it for ever"


def test_a_mistake_in_another_reapers_rules_fails_and_names_that_reaper():
    with pytest.raises(Failure, match=r"variables of job_reaper .* 'audits': there is no key `nmes`"):
        plan("resource_reaper", other_reapers={"job_reaper": {"rules": [{**AUDITS, "nmes": "x"}]}})


def test_a_forever_rule_brings_no_kind_in_and_outranks_annotations():
    expired = {"annotations": {"fleetkeep/expires": "2020-01-01"}}
    world = config_map("a", "audit", **AUDIT, **expired), config_map("a", "other", **expired)
    rules = [{**AUDITS, "kinds": ["configmaps"]}]
    failing = [{**AUDITS, "kinds": ["configmaps"], "where": "a == b"}]

    assert verdicts(plan("resource_reaper", *world, rules=rules)) == {}
    assert verdicts(plan("resource_reaper", *world, rules=rules, kinds=["*"])) == {
        "audit": "ttl_forever",
        "other": "ttl_expired",
    }
    assert verdicts(plan("resource_reaper", *world, rules=failing, kinds=["*"]))["audit"] == "expression_failed"


def test_excluded_kinds_are_never_examined_under_any_of_their_names():
    expired = {"annotations": {"fleetkeep/expires": "2020-01-01"}}
    roles = [
        manifest(f"{group}/v1", "Role", "a", "role", **expired)
        for group in ("rbac.authorization.k8s.io", "authorization.openshift.io")
    ]
    world = *roles, deployment("a", "web", **expired), config_map("a", "map", **expired)

    found = plan("resource_reaper", *world, kinds=["*"], exclude_kinds=["*.apps", "roles.rbac.*"])

    assert verdicts(found) == {"map": "ttl_expired"}
    with pytest.raises(Failure, match=r"`exclude_kinds` holds 'deployments'. .*: deployments.apps"):
        plan("resource_reaper", *world, exclude_kinds=["deployments"])


@pytest.mark.parametrize(
    ("options", "examined"),
    [
        ({}, {"pod"}),
        ({"rules": [{"name": "any", "ttl": "1 year"}]}, {"pod", "run"}),
        ({"default_ttl": "1 year"}, {"pod", "run"}),
        ({"kinds": ["*"]}, {"pod", "run"}),
        ({"rules": [AUDITS]}, set()),
    ],
)
def test_with_only_rules_workload_reaper_examines_only_their_kinds(options, examined):
    world = namespace("a", annotations={"fleetkeep/ttl": "1h"}), workloads.evicted_pod("a", "pod"), workflow("a", "run")
    rules = [{"name": "evicted", "kinds": ["pods"], "ttl_failed": "1 day"}, AUDITS]

    assert set(verdicts(plan_for("workload_reaper", world, **{"rules": rules, **options}))) == examined


@every_reaper
@pytest.mark.parametrize(
    ("key", "value", "with_it", "without"),
    [
        ("include_owned", True, "ttl_expired", "owned"),
        ("delete_data", "yes", "ttl_expired", "holds_data"),
        ("notice", "1 day", "notice_given", "ttl_expired"),
    ],
)
def test_what_one_rule_sets_holds_for_that_rule_alone(module, key, value, with_it, without):
    meta = under(cron_job("a", "parent")) if key == "include_owned" else {}
    world = [MAKERS[module]("a", name, **meta) for name in ("one", "other")]
    world += [claim("a", raw["metadata"]["name"] + "s", **under(raw)) for raw in world if key == "delete_data"]
    rest, off = rule_of(module, "rest"), {"notice": "0"}.get(key, False)

    widened = plan(module, *world, rules=[rule_of(module, names="one", **{key: value}), rest])
    narrowed = plan(module, *world, rules=[rule_of(module, names="one", **{key: off}), rest], **{key: value})

    assert verdicts(widened) == {"one": with_it, "other": without}
    assert verdicts(narrowed) == {"one": without, "other": with_it}


def test_only_replica_sets_that_are_superseded_and_empty_go():
    web = deployment("a", "web")

    def replica_set(revision, replicas):
        meta = {"annotations": {"deployment.kubernetes.io/revision": str(revision)}, **under(web)}
        return manifest("apps/v1", "ReplicaSet", "a", f"r{revision}", {"spec": {"replicas": replicas}}, **meta)

    rules = [{"name": "r", "kinds": ["replicasets.apps"], "ttl": "1 day", "include_owned": True}]

    found = plan("resource_reaper", web, replica_set(8, 1), replica_set(9, 0), replica_set(10, 0), rules=rules)

    assert verdicts(found) == {"r8": "needed_by_owner", "r9": "ttl_expired", "r10": "needed_by_owner"}


@pytest.mark.parametrize(("condition", "expected"), [("Suspended", "needed_by_owner"), ("Completed", "ttl_expired")])
def test_a_finished_job_of_a_workload_stays_until_that_has_finished(condition, expected):
    job_set = workloads.with_conditions("JobSet", "a", "set", condition)

    assert verdicts(plan("job_reaper", job_set, job("a", "it", **under(job_set)), include_owned=True)) == {
        "it": expected
    }


def test_apache_sparks_driver_is_its_operators_though_no_reference_says_so():
    application = workloads.apache_spark("a", "it", "Succeeded", "ResourceReleased")
    references = [{**reference, "controller": False} for reference in under(application)["ownerReferences"]]

    found = plan("workload_reaper", application, finished_pod("a", "driver", ownerReferences=references), kinds=["*"])

    assert [(entry.change.cost, entry.describe()["takes_along"]) for entry in found.entries] == [(1, {"pods": 1})]


def test_of_two_that_own_each_other_one_is_deleted():
    first, second = deployment("a", "first"), deployment("a", "second")

    found = plan("resource_reaper", stored(first, **under(second)), stored(second, **under(first)), include_owned=True)

    assert verdicts(found) == {"first": "ttl_expired", "second": "goes_along"}


@dataclass(slots=True, eq=False, kw_only=True)
class Pause(Patch):
    verb: ClassVar[str] = "pause"
    past: ClassVar[str] = "paused"


def test_another_action_is_a_value_and_gets_the_exemptions_and_notices(monkeypatch):
    monkeypatch.setattr(marks, "_ANNOTATIONS", marks._ANNOTATIONS | {"fleetkeep/pause-after"})

    def paused(*manifests, **given):
        options = validated("resource_reaper", {**POLICIES["resource_reaper"][1], **given})
        preset, edits = ResourceReaper(options), [Edit(("spec", "paused"), None, True)]
        preset.action = Action(
            "pause", lambda due, cause, _now: Pause(due.obj, "old", "", edits=edits, cause=cause), False
        )
        return Plan.make(Pipeline(preset, options), PlainView([namespace("a"), *manifests], Selection.of(options)))

    web = deployment("a", "web")
    world = web, claim("a", "data", annotations=KEEP, **under(web)), deployment("a", "kept", annotations=KEEP)

    (notice,) = paused(*world, notice="1 day").entries
    marked = stored(web, annotations={edit.path[-1]: edit.new for edit in notice.change.edits})

    assert verdicts(paused(*world)) == {"web": "old", "kept": "marked_keep"}
    assert "it will be paused after" in notice.change.detail
    assert set(marked["metadata"]["annotations"]) == {"fleetkeep/notice", "fleetkeep/pause-after"}
    assert verdicts(paused(marked, notice="1 day")) == {"web": "notice_running"}
    assert verdicts(paused(marked, notice="1 day", as_of="25 hours")) == {"web": "old"}
