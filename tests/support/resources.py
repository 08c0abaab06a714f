"""Manifests for the tests of resource_reaper."""

import string

from tools.lab.objects import manifest

CONTAINERS = [{"name": "main", "image": "registry.invalid/pause:3"}]
KEEP = {"fleetkeep/keep": "true"}


def secret(ns, name, type_="Opaque", **meta):
    return manifest("v1", "Secret", ns, name, {"type": type_, "stringData": {"password": "hunter2"}}, **meta)


def template(volumes=(), **spec):
    return {
        "metadata": {"labels": {"role": "main"}},
        "spec": {"containers": CONTAINERS, "volumes": list(volumes), **spec},
    }


def mounts(claim):
    return [{"name": "volume", "persistentVolumeClaim": {"claimName": claim}}]


def pod_with(ns, name, volumes, **meta):
    return manifest("v1", "Pod", ns, name, {"spec": template(volumes)["spec"]}, **meta)


def deployment(ns, name, volumes=(), **meta):
    spec = {"replicas": 0, "selector": {"matchLabels": {"role": "main"}}, "template": template(volumes)}
    return manifest("apps/v1", "Deployment", ns, name, {"spec": spec}, **meta)


def cron_job(ns, name, volumes=(), **meta):
    spec = {"schedule": "@daily", "jobTemplate": {"spec": {"template": template(volumes, restartPolicy="Never")}}}
    return manifest("batch/v1", "CronJob", ns, name, {"spec": spec}, **meta)


def stateful_set_with(ns, name, claim_template):
    storage = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    spec = {
        **deployment(ns, name)["spec"],
        "volumeClaimTemplates": [{"metadata": {"name": claim_template}, "spec": storage}],
    }
    return manifest("apps/v1", "StatefulSet", ns, name, {"spec": spec})


def cluster_role(name, **meta):
    return manifest("rbac.authorization.k8s.io/v1", "ClusterRole", None, name, **meta)


EVERY_NAME = [f"{letter}*" for letter in string.ascii_lowercase]
"""An `unused` rule for Secrets must choose them."""
