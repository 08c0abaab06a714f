"""Which kinds a task is about: `kinds`, `extra_kinds`, and the `kinds` of its rules."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..._common.errors import Failure
from ..._model.objects import Resource
from ..._model.scope import matches_any, words
from ..._model.view import View
from ..shared.entries import Entry, read_entries
from ..shared.kinds import kind_patterns
from ..shared.rulebook import Rule
from .statuses import by_conditions
from .table import KINDS, Kind

_KEYS = ("api_version", "kind", "succeeded", "failed")


class Choice:
    def __init__(self, options: Mapping[str, Any], rules: Iterable[Rule]) -> None:
        self.extra = read_entries(options["extra_kinds"] or (), "`extra_kinds`", "kind", _extra_kind)
        self.known = {(kind.group, kind.kind.lower()): kind for kind in (*KINDS, *self.extra)}
        if len(self.known) < len(KINDS) + len(self.extra):
            raise Failure("`extra_kinds` has a kind twice, or one that workload_reaper already knows.")
        patterns = ("*",) if options["kinds"] is None else kind_patterns(options["kinds"])
        self._check(patterns, "`kinds`")
        for rule in rules:
            self._check(rule.kinds or (), f"In `rules`, {rule.name[:80]!r}: `kinds`")
        self.chosen = [*(kind for kind in KINDS if matches_any(kind.name, patterns)), *self.extra]

    def _check(self, patterns: Iterable[str], place: str) -> None:
        """A pattern that matches nothing may have been meant to keep something."""
        names = [kind.name for kind in self.known.values()]
        for pattern in patterns:
            # Only the cluster knows the plural of an extra kind.
            of_extra = any(pattern.endswith(f".{kind.group}") for kind in self.extra)
            if not of_extra and not any(matches_any(name, [pattern]) for name in names):
                near = [name for name in names if name.startswith(pattern)] or difflib.get_close_matches(pattern, names)
                advice = f"Did you mean {near[0]}?" if near else "Kinds are written as plural.group."
                advice = "Jobs are job_reaper's." if pattern in ("job", "jobs", "jobs.batch") else advice
                raise Failure(f"{place} holds {pattern[:80]!r}, which is no kind of workload_reaper. {advice}")


def served(view: View, kind: Kind) -> Resource | None:
    resource = view.find(kind.kind, *kind.api_versions)
    if resource and not resource.namespaced:
        raise Failure(f"In `extra_kinds`, {kind.kind!r}: it is cluster-scoped. Use resource_reaper for it.")
    return resource


def _extra_kind(given: Mapping[Any, Any]) -> Kind:
    entry = Entry(given, _KEYS, required=_KEYS[:3])
    kind, api_version = str(entry.text("kind")), str(entry.text("api_version")).lower()
    if not (parts := re.fullmatch(r"([-a-z0-9]+(?:\.[-a-z0-9]+)+)/([a-z0-9]+)", api_version)):
        raise Failure(f"`api_version` must be a CRD's, such as example.org/v1, not {api_version[:80]!r}.")
    succeeded, failed = (words(entry.texts(key) or ()) for key in ("succeeded", "failed"))
    if set(succeeded) & set(failed):
        raise Failure("`succeeded` and `failed` name the same condition.")
    return Kind(kind, f"{kind.lower()}s.{parts[1]}", (parts[2],), by_conditions(succeeded, failed))
