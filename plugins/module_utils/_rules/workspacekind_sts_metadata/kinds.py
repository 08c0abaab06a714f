"""The keys that a WorkspaceKind gives its StatefulSets: those of the whole kind, and those of each podConfig."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..._common.fields import Json, field, lookup
from .metadata import Metadata, read_metadata

API_VERSIONS = ("kubeflow.org/v1", "kubeflow.org/v1beta1")
FIELD = ("spec", "podTemplate", "statefulSetMetadata")
POD_CONFIGS = ("spec", "podTemplate", "options", "podConfig", "values")
IN_POD_CONFIG = ("spec", "statefulSetMetadata")


class KindSpec(NamedTuple):
    metadata: Metadata
    pod_configs: dict[str, Metadata]
    """By id. A podConfig's key wins over the kind's."""
    entries: list[Json]
    """The podConfigs, whole."""

    @classmethod
    def of(cls, raw: Json) -> KindSpec:
        entries = field(list, raw, *POD_CONFIGS) or []
        return cls(read_metadata(raw, *FIELD), by_id(entries), entries)


def by_id(entries: Sequence[Json]) -> dict[str, Metadata]:
    return {str(field(str, entry, "id")): read_metadata(entry, *IN_POD_CONFIG) for entry in entries}


def entries_with(kind: KindSpec, wanted: Mapping[str, Metadata]) -> list[Json]:
    """The podConfigs, with these keys."""

    def changed(entry: Json) -> Json:
        spec = {key: value for key, value in (entry.get("spec") or {}).items() if key != IN_POD_CONFIG[1]}
        keys = {name: values for name, values in wanted[entry["id"]].items() if values}
        return {**entry, "spec": {**spec, IN_POD_CONFIG[1]: keys} if keys else spec}

    same = {name for name, metadata in kind.pod_configs.items() if metadata == wanted[name]}
    return [entry if str(entry.get("id")) in same else changed(entry) for entry in kind.entries]


def has_field(schema: Json, *path: str) -> bool:
    for key in path:
        schema = schema.get("items") or schema
        inner = lookup(schema, ("properties", key))
        if inner is None:
            return bool(schema.get("x-kubernetes-preserve-unknown-fields"))
        schema = inner
    return True
