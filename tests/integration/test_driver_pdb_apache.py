"""driver_pdb where Apache's Spark operator is installed beside Kubeflow's."""

import pytest

from tests.support.accounts import limited_user, rule
from tests.support.engine import reasons
from tests.support.spark import YES, evict, pdbs
from tools.lab import crds, objects
from tools.lab.controlplane import ControlPlane
from tools.lab.objects import ago, apache_spark_application

MODULE = "driver_pdb"
pytestmark = pytest.mark.crds


@pytest.fixture(scope="module")
def cluster():
    with ControlPlane("apache", controllers="disruption") as plane:
        crds.create(plane.api, crds.of_apache_spark(), crds.definition("SparkApplication"))
        yield plane


def test_a_driver_that_opts_in_is_protected_until_its_application_has_ended(api, ns, keeper):
    app = api.create(apache_spark_application(ns, "etl", "RunningHealthy", annotations=YES))
    api.create(apache_spark_application(ns, "silent", "RunningHealthy"))
    api.create(objects.spark_application(ns, "etl"))
    labels = {"spark-role": "driver", "spark.operator/spark-app-name": "etl"}
    pod = api.create(objects.pod(ns, "etl-0-driver", phase="Running", labels=labels))

    result = keeper.converge(MODULE)
    assert reasons(result["changes"]) == {"etl-apache-driver": "opted_in", "etl-driver": "opted_in"}
    assert pdbs(api, ns)["etl-apache-driver"]["metadata"]["ownerReferences"] == objects.owned_by(app)
    assert evict(api, pod) == 429

    for state in ("Failed", "ScheduledToRestart", "Succeeded"):
        api.set_status(app, {"currentState": {"currentStateSummary": state}})
        assert not keeper.converge(MODULE)["changed"]
    api.set_status(app, {"currentState": {"currentStateSummary": "TerminatedWithoutReleaseResources"}})
    assert reasons(keeper.converge(MODULE)["changes"]) == {"etl-apache-driver": "application_ended"}
    assert evict(api, pod) == 201


def test_protect_all_max_protection_and_absent_hold_for_it_too(api, ns, keeper):
    api.create(apache_spark_application(ns, "young", "RunningHealthy"))
    api.create(apache_spark_application(ns, "old", "RunningHealthy", submitted=ago(days=3)))
    api.create(apache_spark_application(ns, "done", "Succeeded", "ResourceReleased"))

    result = keeper.converge(MODULE, protect="all", max_protection="2 days")

    assert result["reasons"] == {"protect_all": 1, "protection_expired": 1, "application_ended": 1}
    assert reasons(keeper.converge(MODULE, state="absent")["changes"]) == {"young-apache-driver": "state_absent"}


def test_without_the_right_to_list_them_the_task_fails_and_names_the_grant(cluster, keeper, ns):
    rules = [rule("get list", "namespaces", "pods"), rule("list", "poddisruptionbudgets.policy")]
    user = limited_user(cluster, [*rules, rule("list", "sparkapplications.sparkoperator.k8s.io")])

    assert "sparkapplications.spark.apache.org" in keeper.refusal(MODULE, kubeconfig=user)
