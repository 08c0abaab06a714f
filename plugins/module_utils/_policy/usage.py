"""What uses a ConfigMap, a Secret or a claim. In doubt, it is in use."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from .._common.fields import Json, lookup
from .._model.objects import CLAIMS, Obj, Resource
from .._model.scope import matches_any
from .._model.selectors import Selector
from .._model.view import Query, View
from . import references
from .conventions import Signs
from .kinds.patterns import EVENTS
from .unseen import Unseen

USABLE = ("configmaps", "secrets", CLAIMS.name)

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
    key: str | None = None
    """The label, annotation or type that is the only sign of that program."""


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
        self._selecting: dict[_Place, dict[Selector, User]] = defaultdict(dict)
        """By namespace, or None for all, and by a key that the selector requires."""
        self._claim_prefixes: dict[_Place, User] = {}
        self._mounted: set[_Place] = set()
        self._referenced: set[_Place] = set()
        catalog = view.catalog()
        unseen = Unseen(catalog.unavailable)
        kinds = (*catalog.resources, *catalog.cluster_scoped)
        unseen.read(view, [self._query(kind) for kind in kinds if not matches_any(kind.name, (*EVENTS, *ignoring))])
        self.gap = unseen.described(ignoring)
        """Why nothing can be called unused, if so."""

    def users(self, obj: Obj[Any], signs: Signs, released: tuple[str, ...]) -> list[User]:
        """`released` are globs of the keys that do not count."""
        place, is_claim = (obj.namespace, obj.name), obj.resource.name == CLAIMS.name
        own_volumes = self._not_of_claim.get(place, ()) if is_claim else ()
        found = [user for user in self._users.get(place, ()) if user.uid != obj.uid and user.uid not in own_volumes]
        other = self._of_template(obj) if is_claim else self._in_any_namespace.get(obj.name)
        found += filter(None, [other])
        found += (
            user
            for key in signs.labels
            for where in (obj.namespace, None)
            for selector, user in self._selecting.get((where, key), {}).items()
            if selector.matches(signs.labels)
        )
        return [
            *(User(None, name) for name in signs.programs()),
            *sorted(set(found), key=lambda user: user.name),
            *(User(None, f"the tool that reads {key}", key) for key in signs.foreign_keys(released)),
        ]

    def mounting(self, claim: Obj[Any]) -> Mounting:
        if (claim.namespace, claim.name) in self._mounted:
            return Mounting.MOUNTED
        is_referenced = (claim.namespace, claim.name) in self._referenced or self._of_template(claim)
        return Mounting.REFERENCED if is_referenced else Mounting.NEITHER

    def _of_template(self, claim: Obj[Any]) -> User | None:
        prefix, _dash, ordinal = claim.name.rpartition("-")
        return self._claim_prefixes.get((claim.namespace, prefix)) if ordinal.isdigit() else None

    def _query(self, resource: Resource) -> Query[bool]:
        # A CRD's schema is megabytes of prose, and a Secret's data is not ours to read.
        is_brief = resource.name in ("customresourcedefinitions.apiextensions.k8s.io", "secrets")
        return Query(resource, bool, everywhere=True, metadata_only=is_brief, only=partial(self._note, resource))

    def _note(self, resource: Resource, raw: Json) -> bool:
        meta = raw["metadata"]
        namespace = meta.get("namespace")
        user = User(meta.get("uid") or "", str(Obj(resource, namespace, meta["name"])))
        said = references.without_records(raw)
        words = references.words_in(said)
        for place in {namespace, *words} & self._names.keys():
            for name in words & self._names[place]:
                self._users[place, name].append(user)
        # These name a Secret that lies wherever their controller runs.
        if not resource.namespaced or resource.name == "gateways.networking.istio.io":
            self._in_any_namespace.update(dict.fromkeys(references.secret_names(said), user))
        selectors = [(selector, False) for selector in references.selectors_in(said)] if resource.is_custom else []
        for selector, reaches_all in (*selectors, *references.labels_named_in(said)):
            if (where := None if reaches_all else namespace) is None or where in self._names:
                self._selecting[where, selector.required_keys[0]].setdefault(selector, user)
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


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
