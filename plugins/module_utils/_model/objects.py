"""Kinds, and the little that is kept of each object."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, TypeVar

from .._common.errors import Malformed
from .._common.fields import Json, lookup
from . import marks

Facts = TypeVar("Facts", covariant=True)

FIELD_MANAGER = "fleetkeep"
STOPPING_MANAGER = "fleetkeep-stopper"
"""A notice counts from its manager's last write, which a stop every night must not move."""
MANAGED_BY = "app.kubernetes.io/managed-by"
# It repeats the whole object, a Secret's data included.
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_MOST_KINDS_NAMED = 3
_NOTHING: Mapping[str, str] = MappingProxyType({})


class Resource(NamedTuple):
    api_version: str
    kind: str
    plural: str
    namespaced: bool = True

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def name(self) -> str:
        """As kubectl and RBAC name it: `jobs.batch`."""
        return f"{self.plural}.{self.group}" if self.group else self.plural

    @property
    def group_kind(self) -> tuple[str, str]:
        return self.group, self.kind

    @property
    def is_custom(self) -> bool:
        """Not of Kubernetes' own groups, nor of those that need its approval."""
        return "." in self.group and not self.group.endswith(".k8s.io")

    def counted(self, count: int) -> str:
        """`1 Job`, `9,310 Jobs`."""
        stem = self.kind[:-1]
        many = stem + self.plural[len(stem) :] if self.plural.startswith(stem.lower()) else self.plural
        return f"{count:,} {self.kind if count == 1 else many}"


def counted(kinds: Mapping[Resource, int]) -> str:
    """`2 Jobs, 1 Pod`."""
    if len(kinds) > _MOST_KINDS_NAMED:
        return f"{sum(kinds.values()):,} objects of {len(kinds)} kinds"
    return ", ".join(resource.counted(kinds[resource]) for resource in sorted(kinds, key=lambda one: one.kind))


NAMESPACES = Resource("v1", "Namespace", "namespaces", namespaced=False)
STATEFUL_SETS = Resource("apps/v1", "StatefulSet", "statefulsets")
PODS = Resource("v1", "Pod", "pods")
SERVICES = Resource("v1", "Service", "services")
CLAIMS = Resource("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
API_SERVICES = Resource("apiregistration.k8s.io/v1", "APIService", "apiservices", namespaced=False)
VOLUMES = Resource("v1", "PersistentVolume", "persistentvolumes", namespaced=False)
ADMISSION_CONFIGURATIONS = [
    Resource(
        "admissionregistration.k8s.io/v1", f"{kind}WebhookConfiguration", f"{kind.lower()}webhookconfigurations", False
    )
    for kind in ("Validating", "Mutating")
]
DATA = (
    CLAIMS.name,
    "volumesnapshots.snapshot.storage.k8s.io",
    "volumegroupsnapshots.groupsnapshot.storage.k8s.io",
)
NOT_RESTORABLE = ("secrets", *DATA)
"""What matters of these is in no journal."""


class Owner(NamedTuple):
    kind: str
    name: str
    uid: str
    controller: bool
    group: str

    @classmethod
    def read(cls, reference: Json) -> Owner:
        kind, group = _shared((reference["kind"], reference.get("apiVersion", "").rpartition("/")[0]))
        return cls(kind, reference["name"], reference["uid"], bool(reference.get("controller")), group)

    @property
    def group_kind(self) -> tuple[str, str]:
        return self.group, self.kind

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(slots=True, eq=False)
class Obj(Generic[Facts]):
    """An object's metadata, and the facts that a rule took from the rest. Without a `uid` it does not exist yet."""

    resource: Resource
    namespace: str | None
    name: str
    uid: str | None = None
    version: str = ""
    created: str = ""
    deleted: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    annotations: Mapping[str, str] = field(default_factory=dict)
    owners: Sequence[Owner] = ()
    finalizers: Sequence[str] = ()
    _facts: Any = None
    managers: tuple[str, ...] = ()
    """The field managers that have written to it, other than to its status."""
    notice_written: str | None = None
    """When, by the server's own record, its notice annotation was written at the latest."""

    @classmethod
    def read(
        cls, resource: Resource, raw: Json, facts: Callable[[Json], Facts] | None, keys: Container[str] | None = None
    ) -> Obj[Facts]:
        """Reduce an object from the API. With `keys`, only those labels and annotations, and ours, are kept."""
        meta = raw["metadata"]
        try:
            found: object = facts(raw) if facts else None
        except Malformed as error:
            found = Malformed(str(error))
        owners = meta.get("ownerReferences")
        return cls(
            resource,
            meta.get("namespace"),
            meta["name"],
            meta.get("uid"),
            meta.get("resourceVersion", ""),
            meta.get("creationTimestamp") or "",
            meta.get("deletionTimestamp"),
            _only(keys, meta.get("labels")),
            _only(keys, meta.get("annotations")),
            [Owner.read(owner) for owner in owners] if owners else (),
            meta.get("finalizers") or (),
            found,
            _shared(tuple(m.get("manager", "") for m in meta.get("managedFields") or () if "subresource" not in m)),
            _written(meta, marks.NOTICE) if marks.NOTICE in (meta.get("annotations") or ()) else None,
        )

    @property
    def facts(self) -> Facts:
        """Raises Malformed if they could not be read, so that no rule mistakes a broken object for an absent one."""
        if isinstance(self._facts, Malformed):
            raise Malformed(f"{self}: {self._facts}")
        found: Facts = self._facts
        return found

    @property
    def address(self) -> tuple[str, str, str, str]:
        """Tells objects apart by name, and sorts them."""
        return self.namespace or "", self.resource.kind, self.name, self.resource.group

    def hold(self, now: datetime) -> marks.Hold | None:
        """Why its own marks keep it, if they do."""
        return marks.hold(self.labels, self.annotations, now)

    @property
    def controller(self) -> Owner | None:
        return next((owner for owner in self.owners if owner.controller), None)

    def as_controller(self) -> Json:
        """An owner reference to this object."""
        return {
            "apiVersion": self.resource.api_version,
            "kind": self.resource.kind,
            "name": self.name,
            "uid": self.uid,
            "controller": True,
            "blockOwnerDeletion": True,
        }

    def identity(self) -> Json:
        """How results, plans and journals name an object."""
        return {
            "api_version": self.resource.api_version,
            "kind": self.resource.kind,
            "namespace": self.namespace,
            "name": self.name,
            "uid": self.uid,
        }

    def __str__(self) -> str:
        return f"{self.resource.kind} {self.namespace + '/' if self.namespace else ''}{self.name}"


def _written(meta: Json, annotation: str) -> str | None:
    path = "fieldsV1", "f:metadata", "f:annotations", f"f:{annotation}"
    entries = (entry for entry in meta.get("managedFields") or () if lookup(entry, path) is not None)
    return min(filter(None, (entry.get("time") for entry in entries)), default=None)


@lru_cache(maxsize=256)
def _shared(value: tuple[str, ...]) -> tuple[str, ...]:
    """One copy for all the objects that have it."""
    return value


def _only(keys: Container[str] | None, values: Mapping[str, str] | None) -> Mapping[str, str]:
    if not values:
        return _NOTHING
    if keys is None:
        return {key: value for key, value in values.items() if key != LAST_APPLIED}
    return {key: value for key, value in values.items() if key in keys or marks.looks_like_ours(key)} or _NOTHING
