"""The task's options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._common import durations
from ..._common.errors import Failure
from ..._model.objects import DATA, Obj, Resource
from ..._model.scope import is_glob, matches_any, words
from ..._policy.kinds.patterns import EVENTS, kind_patterns


class LeftoverOptions:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self.kinds = None if options["kinds"] is None else kind_patterns(options["kinds"])
        self.min_age = durations.option("min_age", options["min_age"]) or durations.parse("1 hour")
        self.finalizers = frozenset(words(options["release_finalizers"] or ()))
        self.delete_stranded: bool = options["delete_stranded"]
        self.recreate: bool = options["recreate_namespace"]
        self.writes = bool(self.finalizers or self.delete_stranded or self.recreate)
        if wildcards := sorted(filter(is_glob, self.finalizers)):
            raise Failure(
                f"`release_finalizers` takes exact names, not {wildcards[0]!r}. A run without it returns the names "
                "that it finds, as `finalizers`.",
                option="release_finalizers",
            )
        if self.writes and options["namespaces"] is None and not (options["namespace_selector"] or "").strip():
            raise Failure(
                "`release_finalizers`, `delete_stranded` and `recreate_namespace` need `namespaces` or "
                '`namespace_selector`. For the whole cluster, give `namespaces: ["*"]`.'
            )

    def covers(self, resource: Resource) -> bool:
        if self.kinds is None:
            return resource.name not in ("secrets", *EVENTS)
        return matches_any(resource.name, self.kinds)

    def is_unnamed_data(self, resource: Resource) -> bool:
        return resource.name in DATA and resource.name not in (self.kinds or ())

    def to_release(self, obj: Obj[Any]) -> list[str]:
        return [finalizer for finalizer in obj.finalizers if finalizer in self.finalizers]
