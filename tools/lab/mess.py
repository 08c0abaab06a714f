"""Fills a cluster with a believable mess: something for every module, and much that must stay."""

from __future__ import annotations

import random

from . import crds, objects, prometheus, situations, stoppable, workloads
from .api import Api, Json, in_parallel
from .objects import ago, job

STUCK = "preview-1482"
CAMEL_FINALIZER = "camel.example.org/cleanup"
POLICY: Json = {
    "job_reaper": {"default_ttl": "3 days", "default_ttl_failed": "2 weeks"},
    "workload_reaper": {"default_ttl": "3 days", "default_ttl_failed": "1 day"},
    "resource_reaper": {
        "kinds": ["configmaps"],
        "rules": [{"name": "previews", "kinds": ["namespaces"], "names": ["pr-*"], "ttl": "0"}],
        "min_age": "0",
    },
    "workspacekind_sts_metadata": {"name": "jupyterlab", "labels": {"example.org/cost-centre": "research"}},
    "namespace_leftovers": {
        "namespaces": ["*"],
        "delete_stranded": True,
        "release_finalizers": [CAMEL_FINALIZER],
        "min_age": "0",
    },
}
"""The options that clean it up, by module."""


def make(api: Api, seed: int = 0, *, install_crds: bool = True) -> None:
    if install_crds:
        crds.install(api)
    api.create(objects.namespace(STUCK))
    api.create(objects.camel("Integration", STUCK, "orders", finalizers=[CAMEL_FINALIZER]))
    api.delete(objects.namespace(STUCK))
    _jobs(api, random.Random(seed))
    _kubeflow(api)
    _spark(api)
    _previews(api)
    situations.strand(api, "camel-trial", lambda ns: [objects.camel("IntegrationKit", ns, f"kit-{n}") for n in (1, 2)])
    situations.make_stuck(api, STUCK)


def hoard(api: Api) -> list[prometheus.Series]:
    """What holds resources, and is of no use. Returns four days of its metrics."""
    minutes, series = 4 * 24 * 60, []
    api.create(objects.namespace("nlp", annotations={"fleetkeep/owner": "nlp"}))
    api.create(objects.namespace("vision", annotations={"fleetkeep/owner": "vision"}))
    _notebook, idle = stoppable.notebook(api, "nlp", "llm-sandbox", stoppable.GPU)
    _notebook, busy = stoppable.notebook(
        api, "vision", "labelling", {"cpu": "4", "memory": "16Gi", "nvidia.com/gpu": "1"}
    )
    for pod, cards, level in ((idle, 4, 0.0), (busy, 1, 0.7)):
        series += [prometheus.cpu(pod, 0.004 + level, minutes)]
        series += [prometheus.gpu(pod, level, minutes, number) for number in range(cards)]
    hung = {"cpu": "16", "memory": "128Gi", "nvidia.com/gpu": "4"}
    pod = stoppable.chain(api, job("vision", "train-detector", None), requests=hung, started=ago(days=21))[1]
    series += [prometheus.cpu(pod, 4, minutes), *(prometheus.gpu(pod, 1, minutes, number) for number in range(4))]
    situations.released_volume(api, "dataset-2025", "2Ti", "vision")
    api.create(situations.bound_claim(api, "nlp", "old-corpus", "500Gi"))
    stoppable.notebook(
        api, "vision", "demo-day", {"cpu": "2", "nvidia.com/mig-3g.40gb": "1"}, annotations={"fleetkeep/keep": "true"}
    )
    crashing = objects.stateful_set("nlp", "tokenizer", {})
    pod = stoppable.chain(api, crashing, requests={"cpu": "4", "memory": "8Gi"})[1]
    waiting = {**workloads.container(None), "restartCount": 412, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}
    api.set_status(pod, {"containerStatuses": [waiting], "conditions": workloads.conditions("Ready=False")})
    return series


def _jobs(api: Api, dice: random.Random) -> None:
    for name in ("billing", "etl"):
        api.create(objects.namespace(name))
    nightly = [
        job("etl", f"nightly-load-{day:02}", finished=ago(days=day, hours=2)) for day in range(dice.randint(6, 8))
    ]
    special = [
        job("billing", "invoice-run", ttl="2 hours", finished=ago(hours=9)),
        job("billing", "year-end-export", ttl="forever", finished=ago(days=300)),
        job("billing", "refund-backfill", "Failed", finished=ago(days=dice.randint(15, 40))),
        job("billing", "tax-report", ttl="10ay", finished=ago(days=12)),
        job("billing", "db-migrate", finished=ago(days=30), annotations={"argocd.argoproj.io/tracking-id": "billing"}),
        job("etl", "train-model", None, spec={"suspend": True}),
    ]
    in_parallel(api.create, [*nightly, *special])
    training = api.create(job("etl", "fine-tune", finished=ago(days=9)))
    kept = {"annotations": {"fleetkeep/keep": "true"}, "ownerReferences": objects.owned_by(training)}
    api.create(objects.claim("etl", "checkpoints", **kept))


def _kubeflow(api: Api) -> None:
    api.create(objects.namespace("research", labels=objects.PROFILE))
    situations.restored_notebook(api, "research", "churn-model")
    healthy = api.create(objects.notebook("research", "forecast"))
    in_parallel(
        api.create, objects.notebook_children("research", "forecast", ownerReferences=objects.owned_by(healthy))
    )
    api.create(objects.workspace_kind("jupyterlab"))
    situations.running_workspace(api, "research", "embeddings", "jupyterlab")


def _spark(api: Api) -> None:
    api.create(objects.spark_application("etl", "clickstream"))
    api.create(
        workloads.spark("etl", "daily-rollup", "COMPLETED", at=ago(hours=3), spec={"driverPodDisruptionBudget": True})
    )
    api.create(workloads.spark("etl", "backfill-march", "COMPLETED", at=ago(days=9)))
    api.create(workloads.evicted_pod("etl", "ingest-7d9f8-x2k4q"))
    api.create(objects.spark_application("etl", "ad-hoc", spec={}))


def _previews(api: Api) -> None:
    for name in ("pr-2107", "pr-2113"):
        api.create(objects.namespace(name))
        api.create(objects.service(name, "web", {"app": "web"}))
    api.create(objects.claim("pr-2113", "test-database"))
    api.create(objects.config_map("etl", "load-test", annotations={"fleetkeep/expires": ago(days=3)}))
