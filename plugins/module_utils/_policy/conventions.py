"""Programs find their objects by labels, annotations and types, and so name them nowhere."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from .._common.fields import Json
from .._model.objects import Obj
from .._model.scope import matches_any
from .gitops import TOOLS

# These prefixes say nothing about use: Kubernetes' own, those of TTLs, and those that a tool puts on all it touches.
_NEUTRAL = re.compile(
    r"(.*\.)?(kubernetes\.io|k8s\.io|cattle\.io|helm\.sh|argocd\.argoproj\.io)|fleetkeep|janitor|cleanup\.kyverno\.io|"
    + "|".join(re.escape(key.partition("/")[0]) for tool in TOOLS for key in tool.keys)
)
_OF_BACKUPS = ("velero.io/backup-name", "velero.io/restore-name")
# A key, or a label as key=value, by which a program finds its objects although its prefix is neutral or missing.
_FOUND_BY = {
    "control-plane.alpha.kubernetes.io/leader": "a leader election",
    "argocd.argoproj.io/secret-type": "Argo CD",
    "app.kubernetes.io/part-of=argocd": "Argo CD",
    "sealedsecrets.bitnami.com/sealed-secrets-key": "Sealed Secrets",
    **dict.fromkeys(("grafana_dashboard", "grafana_datasource", "grafana_alert", "grafana_notifier"), "Grafana"),
    "helm.sh/release.v1": "Helm",
    "kubernetes.io/service-account-token": "whoever holds this service account's token",
    "bootstrap.kubernetes.io/token": "whatever joins the cluster with this token",
}
# The labels of the ConfigMaps and Secrets in which a deployment tool records what it has made.
_RECORDS = {
    "owner=helm": "Helm",
    "OWNER=TILLER": "Helm",
    "tfstate": "Terraform",
    "kapp.k14s.io/is-app": "kapp",
    "cli-utils.sigs.k8s.io/inventory-id": "kpt or Config Sync",
    "applyset.kubernetes.io/id": "kubectl's ApplySet",
    "app.kubernetes.io/created-by=timoni": "Timoni",
}
KEYS = frozenset(sign.partition("=")[0] for sign in _RECORDS)
"""The labels that must be read."""


class Signs(NamedTuple):
    """What one object has."""

    labels: Mapping[str, str]
    keys: tuple[str, ...]
    """Of its labels and annotations, and a Secret's type."""

    @classmethod
    def of(cls, raw: Json) -> Signs:
        labels, annotations = (raw["metadata"].get(place) or {} for place in ("labels", "annotations"))
        keys = (*labels, *annotations, str(raw.get("type") or ""))
        return cls(labels, tuple(key for key in keys if key in _FOUND_BY or _is_foreign(key)))

    def programs(self) -> list[str]:
        signs = (*self.keys, *_signs(self.labels))
        return list(dict.fromkeys(filter(None, (_FOUND_BY.get(sign) or _RECORDS.get(sign) for sign in signs))))

    def foreign_keys(self, released: tuple[str, ...]) -> list[str]:
        """Those under another tool's prefix. `released` are globs."""
        return sorted(key for key in set(self.keys) if _is_foreign(key) and not matches_any(key.lower(), released))


NO_SIGNS = Signs({}, ())


def keeper_of_record(obj: Obj[Any]) -> str | None:
    """The tool that would lose track of what it has deployed if this object went."""
    if obj.resource.name not in ("secrets", "configmaps"):
        return None
    is_a_release = obj.name.startswith("sh.helm.release.v1.")
    return "Helm" if is_a_release else next(filter(None, map(_RECORDS.get, _signs(obj.labels))), None)


def _signs(labels: Mapping[str, str]) -> Iterator[str]:
    for key, value in labels.items():
        yield from (key, f"{key}={value}")


@lru_cache(maxsize=4096)
def _is_foreign(key: str) -> bool:
    prefix, slash, _name = key.lower().partition("/")
    return bool(slash) and not _NEUTRAL.fullmatch(prefix) and key not in _OF_BACKUPS
