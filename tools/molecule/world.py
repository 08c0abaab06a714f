"""What molecule's scenarios start from, and what they see afterwards.

Every scenario gets the same small mess, in namespaces of its own, so that all can share two clusters and each shows
both what its role did and what it left alone.
"""

from __future__ import annotations

import json
import sys

from ..collection import ROOT
from ..lab import crds, kind, objects, situations, workloads
from ..lab.api import Api, Json, in_parallel
from .clusters import NAMES, kubeconfig


def make(api: Api, scenario: str) -> None:
    name = scenario.replace("_", "-")
    ns = api.create(objects.namespace(f"{name}-main", labels=objects.PROFILE))["metadata"]["name"]
    api.create(objects.job(ns, "expired", ttl="1 day"))
    api.create(objects.job(ns, "fresh", ttl="1 week"))
    situations.restored_notebook(api, ns, "lab")
    api.create(objects.spark_application(ns, "running"))
    api.create(workloads.spark(ns, "done", "COMPLETED"))
    api.create(workloads.evicted_pod(ns, "evicted"))
    api.create(objects.config_map(ns, "trial", annotations={"fleetkeep/expires": "2020-01-01"}))
    api.create(objects.deployment(ns, "web", replicas=2))
    api.create(objects.workspace_kind(name))
    situations.running_workspace(api, ns, "studio", name)
    situations.strand(api, f"{name}-gone", lambda gone: [objects.camel("IntegrationKit", gone, "kit")])


def observe(api: Api, scenario: str) -> Json:
    name = scenario.replace("_", "-")
    ns = f"{name}-main"

    def names(found: list[Json]) -> list[str]:
        return sorted(obj["metadata"]["name"] for obj in found)

    children = [api.get(child) for child in objects.notebook_children(ns, "lab")]
    (workspace,) = (obj for obj in api.items("apps/v1", "StatefulSet", ns) if obj["metadata"]["name"] != "lab")
    template = (api.get(objects.workspace_kind(name)) or {})["spec"]["podTemplate"]
    return {
        "jobs": names(api.items("batch/v1", "Job", ns)),
        "applications": names(api.items("sparkoperator.k8s.io/v1beta2", "SparkApplication", ns)),
        "pods": names(api.items("v1", "Pod", ns)),
        "has_trial": bool(api.get(objects.config_map(ns, "trial"))),
        "adopted": sorted(child["kind"] for child in children if child and child["metadata"].get("ownerReferences")),
        "budgets": names(api.items("policy/v1", "PodDisruptionBudget", ns)),
        "team_of_kind": template.get("statefulSetMetadata", {}).get("labels", {}).get("team"),
        "team_of_workspace": workspace["metadata"]["labels"].get("team"),
        "stranded": names(api.items("camel.apache.org/v1", "IntegrationKit", f"{name}-gone")),
        "replicas": api.items("apps/v1", "Deployment", ns)[0]["spec"]["replicas"],
    }


def _fill(api: Api) -> None:
    crds.install(api)
    in_parallel(lambda path: make(api, path.parent.name), ROOT.glob("molecule/*/molecule.yml"))


if __name__ == "__main__":
    apis = {name: kind.api_of(kubeconfig(name)) for name in NAMES}
    if sys.argv[1] == "make":
        in_parallel(_fill, apis.values())
    else:
        print(json.dumps({name: observe(api, sys.argv[2]) for name, api in apis.items()}))
