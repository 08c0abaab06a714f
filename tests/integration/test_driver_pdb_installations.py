"""driver_pdb without spark-operator, and with the CRD of its releases. No controller runs here."""

import pytest

from tests.support.engine import reasons
from tests.support.keeper import Keeper
from tests.support.spark import LAUNCHED, YES, pdbs
from tools.lab import crds, objects
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import spark_application

MODULE = "driver_pdb"


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("spark", controllers="") as plane:
        crds.install(plane.api, "SparkApplication", released=True)
        yield plane


def test_without_the_operator_nothing_changes_and_the_message_says_why(bare_cluster):
    result = Keeper(bare_cluster).converge(MODULE)
    assert not result["changed"]
    assert (
        result["msg"]
        == "spark-operator is not installed (no sparkapplications.sparkoperator.k8s.io or spark.apache.org)"
    )


@pytest.mark.crds
def test_the_old_crd_drops_the_spec_field_and_the_annotation_still_works(api, ns, keeper):
    assert "driverPodDisruptionBudget" not in api.create(spark_application(ns, "field"))["spec"]
    api.create(spark_application(ns, "annotated", annotations=YES))

    result = keeper.converge(MODULE)
    assert reasons(result["kept"]) == {"field": "not_opted_in"}
    assert reasons(result["changes"]) == {"annotated-driver": "opted_in"}
    assert LAUNCHED not in pdbs(api, ns)["annotated-driver"]["metadata"]["labels"]


def test_nothing_is_made_in_a_namespace_that_is_being_deleted(api, ns, keeper):
    api.create(spark_application(ns, "app", annotations=YES))
    api.delete(objects.namespace(ns))
    assert keeper.converge(MODULE)["reasons"] == {"being_deleted": 1}
