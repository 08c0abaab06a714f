"""What uses a ConfigMap, a Secret or a claim. In doubt, it is in use."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from .._common.fields import Json, lookup
from .._model.marks import looks_like_ours
from .._model.objects import CLAIMS, LAST_APPLIED, Obj, Resource
from .._model.scope import matches_any
from .._model.view import Query, View
from .kinds.patterns import EVENTS
from .unseen import Unseen

USABLE = ("configmaps", "secrets", CLAIMS.name)

_WORDS = re.compile(r"[\w.-]+")
_NAMES_A_SECRET = re.compile(r"secret|credential|configmap", re.IGNORECASE)
_NOT_REFERENCES = frozenset(
    ("managedFields", "annotations", "namespace", "uid", "resourceVersion", "creationTimestamp")
)
# What programs find by a label or an annotation, or by a Secret's type.
_FOUND_BY_KEY = {
    "control-plane.alpha.kubernetes.io/leader": "a leader election",
    "argocd.argoproj.io/secret-type": "Argo CD",
    "sealedsecrets.bitnami.com/sealed-secrets-key": "Sealed Secrets",
    "tfstate": "Terraform",
    **dict.fromkeys(("grafana_dashboard", "grafana_datasource", "grafana_alert", "grafana_notifier"), "Grafana"),
}
_FOUND_BY_LABEL = {
    ("owner", "helm"): "Helm",
    ("OWNER", "TILLER"): "Helm",
    ("app.kubernetes.io/part-of", "argocd"): "Argo CD",
}
_FOUND_BY_TYPE = {
    "helm.sh/release.v1": "Helm",
    "kubernetes.io/service-account-token": "whoever holds this service account's token",
    "bootstrap.kubernetes.io/token": "whatever joins the cluster with this token",
}
KEYS = frozenset((*_FOUND_BY_KEY, *(key for key, _value in _FOUND_BY_LABEL)))
"""The labels and annotations that must be read."""
# Where kube-janitor looks for a claim's users.
_POD_SPECS = {
    "pods": ("spec",),
    "jobs.batch": ("spec", "template", "spec"),
    "deployments.apps": ("spec", "template", "spec"),
    "cronjobs.batch": ("spec", "jobTemplate", "spec", "template", "spec"),
}


class Mounting(Enum):
    """What kube-janitor would say of a claim."""

    MOUNTED = auto()
    REFERENCED = auto()
    NEITHER = auto()


class User(NamedTuple):
    uid: str | None
    """None is a program."""
    name: str


_Place = tuple[str | None, str]


class Usage:
    """One pass over every object of the cluster. Of each, only that it names a candidate is kept."""

    def __init__(self, view: View, candidates: Sequence[Obj[Any]], ignoring: Sequence[str]) -> None:
        self._names: dict[str | None, set[str]] = defaultdict(set)
        for obj in candidates:
            self._names[obj.namespace].add(obj.name)
        self._users: dict[_Place, list[User]] = defaultdict(list)
        self._not_of_claim: dict[_Place, set[str]] = defaultdict(set)
        self._in_any_namespace: dict[str, User] = {}
        self._claim_prefixes: dict[_Place, User] = {}
        self._mounted: set[_Place] = set()
        self._referenced: set[_Place] = set()
        catalog = view.catalog()
        unseen = Unseen(catalog.unavailable)
        kinds = (*catalog.resources, *catalog.cluster_scoped)
        unseen.read(
            view, [self._query(kind) for kind in kinds if not matches_any(kind.name, ("secrets", *EVENTS, *ignoring))]
        )
        self.gap = unseen.described(ignoring)
        """Why nothing can be called unused, if so."""

    def users(self, obj: Obj[Any], secret_type: str | None) -> list[User]:
        place, is_claim = (obj.namespace, obj.name), obj.resource.name == CLAIMS.name
        own_volumes = self._not_of_claim.get(place, ()) if is_claim else ()
        found = [user for user in self._users.get(place, ()) if user.uid != obj.uid and user.uid not in own_volumes]
        other = self._of_template(obj) if is_claim else self._in_any_namespace.get(obj.name)
        found = sorted([*found, *([other] if other else [])], key=lambda user: user.name)
        return [*([] if is_claim else _programs(obj, secret_type)), *found]

    def mounting(self, claim: Obj[Any]) -> Mounting:
        if (claim.namespace, claim.name) in self._mounted:
            return Mounting.MOUNTED
        is_referenced = (claim.namespace, claim.name) in self._referenced or self._of_template(claim)
        return Mounting.REFERENCED if is_referenced else Mounting.NEITHER

    def _of_template(self, claim: Obj[Any]) -> User | None:
        prefix, _dash, ordinal = claim.name.rpartition("-")
        return self._claim_prefixes.get((claim.namespace, prefix)) if ordinal.isdigit() else None

    def _query(self, resource: Resource) -> Query[bool]:
        # A CRD's schema is megabytes of prose.
        is_prose = resource.name == "customresourcedefinitions.apiextensions.k8s.io"
        return Query(resource, bool, everywhere=True, metadata_only=is_prose, only=partial(self._note, resource))

    def _note(self, resource: Resource, raw: Json) -> bool:
        meta = raw["metadata"]
        namespace = meta.get("namespace")
        user = User(meta.get("uid") or "", str(Obj(resource, namespace, meta["name"])))
        said = _without_records(raw)
        words = set(_WORDS.findall(" ".join(_texts(said))))
        for place in {namespace, *words} & self._names.keys():
            for name in words & self._names[place]:
                self._users[place, name].append(user)
        # These name a Secret that lies wherever their controller runs.
        if not resource.namespaced or resource.name == "gateways.networking.istio.io":
            self._in_any_namespace.update(dict.fromkeys(_secret_names(said), user))
        if resource.name == "persistentvolumes" and (claim := lookup(raw, ("spec", "claimRef"))):
            self._not_of_claim[claim.get("namespace"), claim.get("name")].add(meta["uid"])
        for template in _listed(lookup(raw, ("spec", "volumeClaimTemplates"))):
            self._claim_prefixes[namespace, f"{lookup(template, ('metadata', 'name'))}-{meta['name']}"] = user
        for volume in (
            _listed(lookup(raw, (*_POD_SPECS[resource.name], "volumes"))) if resource.name in _POD_SPECS else ()
        ):
            if name := lookup(volume, ("persistentVolumeClaim", "claimName")):
                (self._mounted if resource.name == "pods" else self._referenced).add((namespace, name))
        return False


def _programs(obj: Obj[Any], secret_type: str | None) -> list[User]:
    found = [_FOUND_BY_KEY.get(key) for key in (*obj.labels, *obj.annotations)]
    found += [*(_FOUND_BY_LABEL.get(label) for label in obj.labels.items()), _FOUND_BY_TYPE.get(secret_type or "")]
    return [User(None, name) for name in dict.fromkeys(found) if name]


def _without_records(raw: Json) -> Json:
    """An object less what Kubernetes, kubectl and we have noted on it."""
    meta = {key: value for key, value in raw["metadata"].items() if key not in _NOT_REFERENCES}
    annotations = (raw["metadata"].get("annotations") or {}).items()
    meta["annotations"] = {key: text for key, text in annotations if key != LAST_APPLIED and not looks_like_ours(key)}
    return {**raw, "apiVersion": None, "kind": None, "metadata": meta}


def _texts(document: Any) -> list[str]:
    texts, waiting = [], [document]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
    return texts


def _secret_names(document: Json) -> Iterator[str]:
    waiting: list[Any] = [document]
    while waiting:
        value = waiting.pop()
        for key, inner in value.items() if isinstance(value, dict) else ():
            if _NAMES_A_SECRET.search(key):
                yield from _texts(inner)
            else:
                waiting.append(inner)
        waiting += _listed(value)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
