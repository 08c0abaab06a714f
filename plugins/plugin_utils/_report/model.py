"""What a report holds, and the counts that every format shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from ...module_utils._common.fields import Json
from ...module_utils._common.times import parse_time
from ...module_utils._model.prices import Prices
from ...module_utils._model.view import Cluster
from .costs import Costs
from .holdings import Holdings

COUNTS = ("examined", "changes", "planned", "done", "kept", "attention", "superseded", "deferred", "errors", "unknown")
LISTS = ("changes", "attention", "errors", "kept")
STATUSES = ("interrupted", "failed", "running", "not_reached", "duplicate", "nothing_ran", "ok")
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


def total(results: Iterable[ModuleRun]) -> dict[str, int]:
    counts = [result.counts for result in results]
    return {name: sum(each[name] for each in counts) for name in COUNTS}


def mode(results: Iterable[ModuleRun]) -> str:
    previews = {result.preview for result in results}
    return "none" if not previews else "mixed" if len(previews) == 2 else "preview" if True in previews else "applied"


@dataclass
class Host:
    """One Ansible host. `failure` is one outside any module."""

    name: str
    results: list[ModuleRun] = field(default_factory=list)
    failure: str | None = None
    not_reached: bool = False
    duplicate_of: str | None = None
    failure_reason: str = ""
    unfinished: str | None = None
    """`interrupted` or `running`."""
    identified: list[Json] = field(default_factory=list)
    """The clusters that a playbook found for its modules, whether or not they then ran."""
    left_out: list[str] = field(default_factory=list)
    """The modules that its policy asks for, and that tags left out."""
    folder: str = ""
    """Of its run."""
    inventory: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.unfinished == "interrupted":
            return self.unfinished
        if self.failure is not None or any(result.failure for result in self.results):
            return "failed"
        if self.unfinished:
            return self.unfinished
        if self.not_reached:
            return "not_reached"
        if self.duplicate_of:
            return "duplicate"
        return "ok" if self.results else "nothing_ran"

    @property
    def counts(self) -> dict[str, int]:
        return total(self.results)

    @property
    def clusters(self) -> list[Cluster]:
        """Usually one, but each module can name its own."""
        by_address: dict[tuple[str | None, ...], Cluster] = {}
        for cluster in (*(result.cluster for result in self.results), *map(Cluster.of, self.identified)):
            if cluster.server and not by_address.get((cluster.server, cluster.context), Cluster()).uid:
                by_address[cluster.server, cluster.context] = cluster
        return list(by_address.values())

    @property
    def identity(self) -> Cluster:
        return next(iter(self.clusters), Cluster())

    def result(self, module: str) -> ModuleRun | None:
        return next((result for result in self.results if result.module == module), None)


@dataclass(frozen=True)
class Report:
    generated: datetime
    clusters: list[Host]
    prices: Prices = field(default_factory=Prices)

    @property
    def results(self) -> list[ModuleRun]:
        return [result for cluster in self.clusters for result in cluster.results]

    @property
    def mode(self) -> str:
        return mode(self.results)

    @property
    def counts(self) -> dict[str, int]:
        return total(self.results)

    @cached_property
    def modules(self) -> dict[str, dict[str, int]]:
        """Each module's counts over the fleet, in the order in which they ran."""
        results = sorted(self.results, key=lambda result: (result.started, result.module))
        names = dict.fromkeys(result.module for result in results)
        return {name: total(result for result in results if result.module == name) for name in names}

    @property
    def worst_first(self) -> list[Host]:
        return sorted(self.clusters, key=lambda cluster: cluster.status not in ("interrupted", "failed", "not_reached"))

    @property
    def twins(self) -> list[list[str]]:
        """Hosts whose results carry one cluster UID, and that are not known as duplicates."""
        by_uid: dict[str, list[str]] = {}
        for cluster in self.clusters:
            uids = (result.cluster.uid for result in cluster.results if not cluster.duplicate_of)
            for uid in dict.fromkeys(filter(None, uids)):
                by_uid.setdefault(uid, []).append(cluster.name)
        return [names for names in by_uid.values() if len(names) > 1]

    @property
    def is_assessment(self) -> bool:
        """Every module that got to its end ran with the starter policy."""
        ended = [result for result in self.results if not result.failure]
        return bool(ended) and all(result.document.get("assessment") for result in ended)

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings(self.clusters)

    @cached_property
    def costs(self) -> Costs:
        return Costs(((host.name, one.document) for host in self.clusters for one in host.results), self.prices)

    @property
    def is_still_running(self) -> bool:
        return any(cluster.unfinished == "running" for cluster in self.clusters)

    def named(self, *statuses: str) -> list[str]:
        return [cluster.name for cluster in self.clusters if cluster.status in statuses]

    def by_host(self) -> dict[str, Json]:
        """A summary with no text from any cluster: AWX hands it to later jobs as variables, which can be templates."""
        return {
            cluster.name: {
                "status": cluster.status,
                "mode": mode(cluster.results),
                **cluster.counts,
                "modules": {result.module: result.counts["changes"] for result in cluster.results},
            }
            for cluster in self.clusters
        }
