"""Whose child an object is, as tables of plain objects."""

import pytest

from plugins.module_utils._common.errors import Failure
from tests.support.notebooks import extra, stateful_set_of
from tests.support.plain import plan_for, stored, verdicts
from tools.lab import objects
from tools.lab.objects import ago, owned_by

NS = "team"
LAB, COPY = (stored(objects.notebook(NS, name)) for name in ("lab", "copy"))
EARLIER = owned_by(stored(LAB, uid="earlier"))
STRANGER = owned_by(stored(objects.config_map(NS, "stranger")))
KEEP = {"fleetkeep/keep": "true"}


def plan(*manifests, **options):
    return plan_for("notebook_ownerref", [objects.namespace(NS, labels=objects.PROFILE), *manifests], **options)


def adoptions(planned):
    return sorted((e.change.obj.name, e.change.edits[0].new[0]["name"]) for e in planned.entries)


def sts(name, **meta):
    return stateful_set_of(NS, "lab", name, **meta)


@pytest.mark.parametrize("child", range(4), ids=["StatefulSet", "Service", "VirtualService", "AuthorizationPolicy"])
@pytest.mark.parametrize(
    ("meta", "reason"),
    [
        ({}, "owner_missing"),
        ({"ownerReferences": owned_by(LAB)}, "owned"),
        ({"ownerReferences": [{**owned_by(LAB)[0], "apiVersion": "kubeflow.org/v1beta1"}]}, "owned"),
        ({"ownerReferences": [{**owned_by(LAB)[0], "controller": False}, *STRANGER]}, "owned"),
        ({"ownerReferences": STRANGER}, "other_owner"),
        ({"ownerReferences": [{**STRANGER[0], "controller": False}]}, "other_owner"),
        ({"ownerReferences": EARLIER}, "stale_owner"),
        ({"deletionTimestamp": ago(hours=1)}, "being_deleted"),
        ({"annotations": KEEP}, "marked_keep"),
    ],
)
def test_a_child_is_adopted_only_if_it_has_no_owner(child, meta, reason):
    manifest = objects.notebook_children(NS, "lab", **meta)[child]
    assert verdicts(plan(LAB, manifest)) == {manifest["metadata"]["name"]: reason}


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ([sts("nb-x7k2p")], ["owner_missing"]),
        ([objects.stateful_set(NS, "any", {"notebook-name": "lab"})], ["owner_missing"]),
        ([sts("lab"), sts("zz")], ["owner_missing", "second_statefulset"]),
        ([sts("a"), sts("b")], ["second_statefulset", "second_statefulset"]),
        ([sts("lab"), sts("a", ownerReferences=owned_by(LAB))], ["second_statefulset", "owned"]),
        ([sts("lab"), sts("a", ownerReferences=STRANGER)], ["second_statefulset", "other_owner"]),
        ([sts("lab", ownerReferences=owned_by(LAB)), sts("a", ownerReferences=STRANGER)], ["owned", "other_owner"]),
        ([sts("lab", deletionTimestamp=ago(hours=1)), sts("a")], ["being_deleted", "owner_missing"]),
        ([objects.stateful_set(NS, "lab", {})], [None]),
        ([objects.stateful_set(NS, "lab", {"notebook-name": ""})], [None]),
        ([stateful_set_of(NS, "gone", "gone")], ["notebook_missing"]),
        ([stateful_set_of(NS, "gone", "gone", ownerReferences=STRANGER)], ["other_owner"]),
    ],
)
def test_a_notebook_gets_at_most_one_statefulset(family, expected):
    for order in (family, family[::-1]):
        found = verdicts(plan(LAB, *order))
        assert [found.get(member["metadata"]["name"]) for member in family] == expected


def test_a_copied_notebook_name_label_does_not_give_a_statefulset_to_the_original():
    copied = objects.stateful_set(NS, "copy", {"notebook-name": "lab"})
    assert adoptions(plan(LAB, COPY, copied)) == [("copy", "copy")]
    assert adoptions(plan(LAB, COPY, copied, sts("lab"))) == [("copy", "copy"), ("lab", "lab")]


def test_a_notebook_of_another_namespace_claims_nothing():
    elsewhere = objects.namespace("other", labels=objects.PROFILE)
    planned = plan(elsewhere, objects.notebook("other", "lab"), *objects.notebook_children(NS, "lab"))
    assert verdicts(planned) == {"lab": "notebook_missing"}


@pytest.mark.parametrize(
    "narrowing", [{}, {"label_selectors": ["tier=gold"]}, {"children": ["StatefulSet"]}], ids=lambda o: "".join(o)
)
def test_a_name_that_fits_two_notebooks_is_adopted_by_neither_however_the_task_is_narrowed(narrowing):
    planned = plan(
        objects.notebook(NS, "lab", labels={"tier": "gold"}),
        objects.notebook(NS, "lab-tls"),
        objects.service(NS, "lab-tls", {"statefulset": "lab-tls"}),
        extra_children=[extra("v1", "Service", "{notebook}-tls")],
        **narrowing,
    )
    assert verdicts(planned) == {"lab-tls": "ambiguous_owner"}


def test_an_extra_child_is_adopted_although_it_fails_the_proof_of_a_namesake():
    planned = plan(
        LAB,
        objects.notebook(NS, "lab-tls"),
        objects.service(NS, "lab-tls", {"statefulset": "lab"}),
        extra_children=[extra("v1", "Service", "{notebook}-tls")],
    )
    assert (adoptions(planned), planned.attention) == ([("lab-tls", "lab")], [])


def test_label_selectors_choose_notebooks_and_so_no_statefulset_without_one():
    planned = plan(
        objects.notebook(NS, "lab", labels={"tier": "gold"}),
        COPY,
        *(stateful_set_of(NS, name, name) for name in ("lab", "copy", "gone")),
        label_selectors=["tier=gold"],
    )
    assert verdicts(planned) == {"lab": "owner_missing"}


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (extra("v1", "Secret", "shared"), "must hold {notebook}"),
        (extra("v1", "Secret", "{notebook}-{user}"), "no other placeholder"),
        (extra("v1", "Secret", "{{notebook}}"), "no other placeholder"),
        (extra("v1", "Secret", "{namespace}/{notebook}"), "a space or a slash"),
        (extra("apps", "Deployment", "{notebook}"), "not an API version and a kind"),
        (extra("v1", "", "{notebook}"), "`kind` is empty"),
        (extra("kubeflow.org/v1", "Notebook", "{notebook}"), "cannot be the child of a Notebook"),
        (extra("v1", "Namespace", "{notebook}"), "cluster-scoped"),
    ],
)
def test_a_bad_extra_child_is_refused_with_its_cause(entry, cause):
    with pytest.raises(Failure, match="extra_children") as refusal:
        plan(LAB, extra_children=[entry])
    assert cause in str(refusal.value)
