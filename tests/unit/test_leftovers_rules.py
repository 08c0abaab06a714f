"""namespace_leftovers on what the test control plane does not serve."""

import pytest

from tests.support.leftovers import MODULE, REPAIR, held, secret
from tests.support.plain import plan_for, verdicts
from tools.lab import objects
from tools.lab.objects import manifest


@pytest.mark.parametrize("openshift", [True, False])
@pytest.mark.parametrize(
    "built_in",
    [
        manifest("v1", "ServiceAccount", "gone", "builder"),
        objects.config_map("gone", "openshift-service-ca.crt"),
        secret("gone", "deployer-dockercfg-x7k2p"),
        manifest("rbac.authorization.k8s.io/v1", "RoleBinding", "gone", "system:image-pullers"),
    ],
    ids=lambda obj: obj["kind"],
)
def test_what_openshift_puts_in_every_namespace_is_passed_over_only_there(built_in, openshift):
    route = [manifest("route.openshift.io/v1", "Route", "live", "web")] if openshift else []
    cluster = [objects.namespace("live"), held("gone", labels={"a": "b"}), built_in, *route]
    plan = plan_for(MODULE, cluster, namespaces=["*"], label_selectors=["a=b"], **REPAIR)
    assert verdicts(plan)["gone"] == ("repair_finished" if openshift else "repair_blocked")


def test_objects_of_an_api_that_gives_no_uids_are_all_seen():
    things = [manifest("aggregated.example/v1", "Thing", "gone", name, uid=None) for name in "abc"]
    (entry,) = plan_for(MODULE, things).attention
    assert [obj.name for obj in entry.affected] == ["a", "b", "c"]


def test_a_snapshot_and_its_owner_stay_unless_its_kind_is_named():
    owner = objects.config_map("gone", "owner", uid="1")
    snapshot = manifest(
        "snapshot.storage.k8s.io/v1", "VolumeSnapshot", "gone", "data", ownerReferences=objects.owned_by(owner)
    )
    options = {"namespaces": ["*"], "delete_stranded": True}
    assert verdicts(plan_for(MODULE, [owner, snapshot], **options)) == {
        "data": "holds_data",
        "owner": "owns_what_stays",
    }
    named = plan_for(MODULE, [owner, snapshot], kinds=["*", "volumesnapshots.snapshot.storage.k8s.io"], **options)
    assert verdicts(named) == {"data": "stranded", "owner": "stranded"}
