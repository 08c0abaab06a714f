"""What a report holds, and the counts that every format shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from ...module_utils._common.fields import Json
from ...module_utils._model.prices import Prices
from ...module_utils._model.view import Cluster
from .assessment import Assessment
from .costs import Costs
from .module_run import ModuleRun

COUNTS = ("examined", "changes", "planned", "done", "kept", "attention", "superseded", "deferred", "errors", "unknown")
STATUSES = ("interrupted", "failed", "running", "not_reached", "duplicate", "nothing_ran", "ok")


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
    def assessment(self) -> Assessment:
        return Assessment((host.name, one) for host in self.clusters for one in host.results)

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
