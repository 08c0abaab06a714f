"""A result, as a report reads it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from ...module_utils._common.fields import Json
from ...module_utils._common.times import parse_time
from ...module_utils._model.view import Cluster

LISTS = ("changes", "attention", "errors", "kept")
_COMMON_KEYS = {
    *LISTS,
    *("format", "version", "module", "check_mode", "failure", "warnings", "started", "seconds", "diff"),
    *("changed", "msg", "cluster", "summary", "reasons", "truncated", "would_abort"),
    *("call", "settings", "approval", "plan_lifts_cap", "unmatched_namespaces"),
    *("run", "rules", "notices", "actor", "approved_plan_sha256", "assessment", "at_cap", "unseen_kinds"),
    *("failure_reason", "matched_nothing", "frees", "frees_by_owner", "freed", "stopped_by_owner", "freeze"),
}


@dataclass(frozen=True)
class ModuleRun:
    """One module's run on one cluster. `document` has been checked, and is never changed."""

    document: Json

    @property
    def module(self) -> str:
        """With the number of the call, where a role ran more than once."""
        call = self.document.get("call")
        return f"{self.document['module']}.{call}" if call else str(self.document["module"])

    @property
    def cluster(self) -> Cluster:
        return Cluster.of(self.document.get("cluster") or {})

    @property
    def settings(self) -> dict[str, Json]:
        return self.document.get("settings") or {}

    @property
    def preview(self) -> bool:
        return bool(self.document["check_mode"])

    @property
    def started(self) -> datetime:
        return parse_time(self.document["started"])

    @property
    def seconds(self) -> float:
        return float(self.document["seconds"])

    @property
    def msg(self) -> str:
        return self.document.get("msg") or ""

    @property
    def warnings(self) -> list[str]:
        return self.document.get("warnings") or []

    @property
    def would_abort(self) -> bool:
        return bool(self.document.get("would_abort"))

    @property
    def plan_lifts_cap(self) -> bool:
        """It would abort, unless its plan is approved."""
        return self.would_abort and bool(self.document.get("plan_lifts_cap"))

    @property
    def failure(self) -> str | None:
        if self.document.get("failure") is None and not self.entries("errors"):
            return None
        return self.document.get("failure") or self.msg or "The task failed."

    @property
    def failure_reason(self) -> str:
        """Empty in a result of 1.1.0, unless it has errors."""
        return str(self.document.get("failure_reason") or next((one["reason"] for one in self.entries("errors")), ""))

    @property
    def extras(self) -> Json:
        """The keys that only this module returns."""
        return {key: value for key, value in self.document.items() if key not in _COMMON_KEYS}

    def entries(self, name: str) -> list[Json]:
        return self.document.get(name) or []

    @cached_property
    def effective(self) -> list[Json]:
        """The changes that were made or, in a preview, would be. A run that aborted has plans but no effect."""
        return [change for change in self.entries("changes") if change["outcome"] in self._outcomes_with_effect]

    @cached_property
    def not_done(self) -> list[Json]:
        """The other changes, with those whose outcome is unknown."""
        return [change for change in self.entries("changes") if change["outcome"] not in self._outcomes_with_effect]

    @cached_property
    def _outcomes_with_effect(self) -> tuple[str, ...]:
        return ("planned", "done") if self.preview else ("done",)

    @cached_property
    def counts(self) -> dict[str, int]:
        summary = self.document.get("summary") or {}
        outcomes = Counter(change["outcome"] for change in self.entries("changes"))
        return {
            "examined": summary.get("examined", 0),
            "changes": len(self.effective),
            "planned": len(self.effective) - outcomes["done"],
            "done": outcomes["done"],
            "kept": summary.get("kept", 0),
            "attention": len(self.entries("attention")),
            "superseded": outcomes["superseded"],
            "deferred": outcomes["deferred"],
            "errors": len(self.entries("errors")),
            "unknown": outcomes["unknown"],
        }

    @property
    def reasons(self) -> dict[str, int]:
        return self.document.get("reasons") or {}

    @property
    def kept_reasons(self) -> dict[str, int]:
        """`reasons` counts every decision: these are the ones that left an object alone."""
        listed = {entry["reason"] for name in ("attention", "errors") for entry in self.entries(name)}
        rest = Counter(self.reasons) - Counter(change["reason"] for change in self.entries("changes"))
        return {reason: count for reason, count in rest.items() if reason not in listed}
