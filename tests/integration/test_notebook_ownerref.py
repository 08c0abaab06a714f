"""notebook_ownerref on a real API server, with the real garbage collector."""

import pytest

from tests.support.accounts import limited_user, rule
from tests.support.engine import changed_objects, reasons
from tests.support.hooks import before_first_write, once_before
from tests.support.notebooks import extra, owners, stateful_set_of
from tools.lab import objects
from tools.lab.objects import owned_by
from tools.lab.situations import restored_notebook

MODULE = "notebook_ownerref"
KEEP = {"fleetkeep/keep": "true"}
CHILDREN = (
    "statefulsets.apps",
    "services",
    "virtualservices.networking.istio.io",
    "authorizationpolicies.security.istio.io",
)


def is_fresh_read(request):
    return request.command == "GET" and request.path.endswith("/notebooks/lab")


@pytest.mark.crds
def test_children_outlive_their_notebook_before_the_repair_and_go_with_it_after(api, ns, keeper):
    before, left_behind = restored_notebook(api, ns, "before")
    after, children = restored_notebook(api, ns, "after")
    other, others = restored_notebook(api, ns, "other")
    witness = api.create(objects.config_map(ns, "witness", ownerReferences=owned_by(before)))
    api.delete(before)
    api.wait_gone(witness)

    result = keeper.converge(MODULE)
    assert result["reasons"] == {"notebook_missing": 1, "owner_missing": 8}
    assert reasons(result["attention"]) == {"before": "notebook_missing"}
    assert owners(api, *children) == [owned_by(after)] * 4

    api.delete(after)
    api.wait_gone(*children)
    assert owners(api, *others) == [owned_by(other)] * 4
    assert owners(api, *left_behind) == [None] * 4


@pytest.mark.crds
def test_each_child_is_judged_by_itself(api, ns, keeper):
    notebook = api.create(objects.notebook(ns, "lab"))
    as_upstream = owned_by({**notebook, "apiVersion": "kubeflow.org/v1beta1"})
    stateful_set = api.create(stateful_set_of(ns, "lab", "lab", ownerReferences=as_upstream))
    lost = [api.create(child) for child in objects.notebook_children(ns, "lab")[1:3]]
    lonely = api.create(objects.notebook(ns, "lonely"))
    service = api.create(objects.service(ns, "lonely", {"statefulset": "lonely"}))

    assert keeper.converge(MODULE)["reasons"] == {"owned": 1, "owner_missing": 3}
    assert owners(api, stateful_set, *lost, service) == [as_upstream, *[owned_by(notebook)] * 2, owned_by(lonely)]


def test_doubtful_objects_need_attention_and_the_others_are_handled(api, ns, keeper):
    notebook = api.create(objects.notebook(ns, "lab"))
    first = api.create(stateful_set_of(ns, "lab", "lab"))
    api.create(objects.notebook(ns, "external"))
    doubtful = [
        api.create(objects.service(ns, "lab", {"app": "lab"})),  # a TensorBoard's
        api.create(objects.service(ns, "external", None)),
        api.create(stateful_set_of(ns, "lab", "nb-x7k2p")),
        api.create(stateful_set_of(ns, "gone", "gone")),
    ]
    assert reasons(keeper.converge(MODULE)["attention"]) == {
        "lab": "not_the_notebooks",
        "external": "not_the_notebooks",
        "nb-x7k2p": "second_statefulset",
        "gone": "notebook_missing",
    }
    assert owners(api, first, *doubtful) == [owned_by(notebook), None, None, None, None]


@pytest.mark.crds
def test_a_notebook_recreated_after_the_lists_never_gives_its_old_uid(api, ns, keeper, proxy):
    old, children = restored_notebook(api, ns, "lab")
    sent = []

    def recreate():
        api.delete(old)
        api.create(objects.notebook(ns, "lab"))

    race = once_before(is_fresh_read, recreate)

    def hook(request):
        race(request)
        if request.is_write:
            sent.append(request.body.decode())

    result = keeper.run(MODULE, kubeconfig=proxy(hook).kubeconfig)
    new = api.get(old)
    assert new["metadata"]["uid"] != old["metadata"]["uid"]
    assert [entry["outcome"] for entry in result["changes"]] == ["done"] * 4
    assert sent
    assert not any(old["metadata"]["uid"] in body for body in sent)
    assert owners(api, *children) == [owned_by(new)] * 4


@pytest.mark.parametrize("finalizers", [[], ["example.org/hold"]], ids=["gone", "held"])
def test_a_notebook_deleted_after_the_lists_adopts_nothing(api, ns, keeper, proxy, finalizers):
    notebook, children = restored_notebook(api, ns, "lab")
    api.patch(notebook, {"metadata": {"finalizers": finalizers}})
    racing = proxy(once_before(is_fresh_read, lambda: api.delete(notebook)))

    result = keeper.run(MODULE, kubeconfig=racing.kubeconfig)
    assert (result["changed"], result["summary"]["superseded"], result.get("failed")) == (False, 4, None)
    assert keeper.converge(MODULE)["reasons"] == (
        {"notebook_being_deleted": 4} if finalizers else {"notebook_missing": 1}
    )
    assert owners(api, *children) == [None] * 4


def test_an_owner_that_arrives_before_the_write_is_not_replaced(api, ns, keeper, proxy):
    _, (_, service, *_) = restored_notebook(api, ns, "lab")
    theirs = owned_by(api.create(objects.config_map(ns, "theirs")))
    racing = proxy(before_first_write(lambda: api.patch(service, {"metadata": {"ownerReferences": theirs}})))

    summary = keeper.run(MODULE, kubeconfig=racing.kubeconfig)["summary"]
    assert (summary["changes"], summary["superseded"]) == (3, 1)
    assert owners(api, service) == [theirs]


def test_only_profile_namespaces_are_repaired_unless_the_selector_is_empty(api, prefix, keeper):
    api.create(objects.namespace(f"{prefix}plain"))
    restored_notebook(api, f"{prefix}plain", "lab")

    result = keeper.converge(MODULE)
    assert (result["changed"], result["msg"]) == (False, "no namespace is selected")
    assert "app.kubernetes.io/part-of=kubeflow-profile" in result["warnings"][0]
    assert keeper.converge(MODULE, namespace_selector="")["reasons"] == {"owner_missing": 4}


def test_what_is_marked_keep_is_not_written(api, ns, prefix, keeper):
    api.create(objects.namespace(f"{prefix}precious", labels=objects.PROFILE, annotations=KEEP))
    _, precious = restored_notebook(api, f"{prefix}precious", "lab")
    _, (_, service, *_) = restored_notebook(api, ns, "lab")
    api.patch(service, {"metadata": {"annotations": KEEP}})

    assert keeper.converge(MODULE)["reasons"] == {"marked_keep": 5, "owner_missing": 3}
    assert owners(api, service, *precious) == [None] * 5


def test_children_and_label_selectors_narrow_the_repair(api, ns, keeper):
    gold, _ = restored_notebook(api, ns, "gold")
    restored_notebook(api, ns, "lab")
    api.patch(gold, {"metadata": {"labels": {"tier": "gold"}}})

    assert not keeper.converge(MODULE, children=[])["changed"]
    result = keeper.converge(MODULE, children=["Service", "Service"], label_selectors=["tier=gold"])
    assert changed_objects(result) == [("patch", "Service", "gold")]


@pytest.mark.crds
def test_extra_children_are_adopted_once_whichever_version_names_them(api, ns, keeper):
    notebook, children = restored_notebook(api, ns, "lab")
    secret = api.create(objects.manifest("v1", "Secret", ns, f"{ns}-lab-oauth", {"stringData": {"key": "hunter22"}}))
    unrelated = api.create(objects.manifest("v1", "Secret", ns, "lab-oauth"))
    more = [
        extra("v1", "Secret", "{namespace}-{notebook}-oauth"),
        extra("networking.istio.io/v1alpha3", "VirtualService", "notebook-{namespace}-{notebook}"),
        extra("route.openshift.io/v1", "Route", "{notebook}"),
    ]
    result = keeper.converge(MODULE, extra_children=more)
    assert result["reasons"] == {"owner_missing": 5}
    assert result["msg"].endswith("not installed: Route")
    assert owners(api, secret, *children, unrelated) == [*[owned_by(notebook)] * 5, None]


def test_a_cluster_scoped_extra_child_is_refused(api, ns, keeper):
    restored_notebook(api, ns, "lab")
    binding = extra("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "{notebook}-rbac-{namespace}-auth-delegator")
    assert "ClusterRoleBinding is cluster-scoped" in keeper.refusal(MODULE, extra_children=[binding])


def test_a_role_in_one_namespace_is_enough_and_a_403_names_what_it_lacks(api, ns, keeper, cluster):
    notebook, children = restored_notebook(api, ns, "lab")
    reading = [
        rule("get", "namespaces"),
        rule("get list", "notebooks.kubeflow.org"),
        *(rule("list", kind) for kind in CHILDREN),
    ]
    writing = [rule("patch delete", kind) for kind in CHILDREN]
    finalizers = rule("update", "notebooks/finalizers.kubeflow.org")

    def user(*rules):
        return {"kubeconfig": limited_user(cluster, [], {ns: [*reading, *rules]}), "namespaces": [ns]}

    assert keeper.preview(MODULE, **user())["summary"]["changes"] == 4
    refused = keeper.run(MODULE, **user(*writing))
    assert (refused["failed"], refused["changed"]) == (True, False)
    assert [error["reason"] for error in refused["errors"]] == ["forbidden"] * 4
    assert all("`update` on `notebooks/finalizers`" in error["detail"] for error in refused["errors"])
    keeper.converge(MODULE, **user(*writing, finalizers))
    assert owners(api, *children) == [owned_by(notebook)] * 4


def test_through_ansible_the_diff_shows_the_reference_that_the_run_then_sets(api, ns, cluster, ansible):
    notebook, children = restored_notebook(api, ns, "lab")
    config = api.create(objects.config_map(ns, "lab-config"))
    more = [extra("v1", "ConfigMap", "{notebook}-config")]
    options = {"kubeconfig": cluster.kubeconfig, "namespaces": [ns], "extra_children": more}

    preview = ansible.task(MODULE, options, "--check", "--diff")
    assert (preview["changed"], preview["summary"]["changes"]) == (True, 5)
    assert f"~ patch StatefulSet {ns}/lab" in preview["output"]
    assert notebook["metadata"]["uid"] in preview["output"]
    assert owners(api, config, *children) == [None] * 5

    assert ansible.task(MODULE, options)["changed"]
    assert owners(api, config, *children) == [owned_by(notebook)] * 5
