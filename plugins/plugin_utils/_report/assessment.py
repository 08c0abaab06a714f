"""What an assessment found, summed up by kind, by cluster and by namespace."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...module_utils._model.assessment import DAYS
from .module_run import ModuleRun


class Topic(NamedTuple):
    """Something to clean or repair, other than finished work. Its entries are those that `filters` find in the page."""

    title: str
    list_name: str
    filters: tuple[tuple[str, str], ...]


def _topic(title: str, module: str, list_name: str = "changes", **fields: str) -> Topic:
    return Topic(title, list_name, (("module", module), *fields.items()))


UNUSED_CLAIMS = _topic("Unused claims", "resource_reaper", rule="unused-claims")
TOPICS = (
    UNUSED_CLAIMS,
    _topic("Unused ConfigMaps", "resource_reaper", rule="unused-configmaps"),
    _topic("Notebooks stopped for over 30 days", "resource_reaper", rule="stopped-notebooks"),
    _topic("Notebook children without owners", "notebook_ownerref"),
    _topic("Spark drivers without protection", "driver_pdb", action="create"),
    _topic("Stuck namespaces and leftovers", "namespace_leftovers", "attention"),
)


@dataclass
class Counts:
    ages: list[int] = field(default_factory=lambda: [0] * (len(DAYS) + 1))
    """Finished work that is younger than each of DAYS and no younger than the one before, and then the rest."""
    takes: list[int] = field(default_factory=lambda: [0] * len(DAYS))
    topics: Counter[Topic] = field(default_factory=Counter)
    claim_bytes: int = 0

    @property
    def finished(self) -> int:
        return sum(self.ages)

    @property
    def size(self) -> int:
        return self.finished + self.topics.total()

    def said(self, topic: Topic) -> str:
        count = f"{self.topics[topic]:,}"
        return (
            f"{count} ({self.claim_bytes / 2**30:,.1f} GiB)" if topic is UNUSED_CLAIMS and self.claim_bytes else count
        )

    def add(self, other: Counts) -> None:
        self.ages = list(map(sum, zip(self.ages, other.ages, strict=True)))
        self.takes = list(map(sum, zip(self.takes, other.takes, strict=True)))
        self.topics.update(other.topics)
        self.claim_bytes += other.claim_bytes


class Place(NamedTuple):
    cluster: str
    namespace: str
    kind: str
    """As plural.group, and only for finished work."""


class Assessment:
    """Each mapping has the largest first."""

    def __init__(self, results: Iterable[tuple[str, ModuleRun]]) -> None:
        """`results` are each with their host's name."""
        self._parts = [part for host, result in results for part in _parts(host, result)]
        self.total = self._by(lambda _place: ()).get((), Counts())
        self.by_kind = {kind: counts for (kind,), counts in self._by(lambda place: (place.kind,)).items() if kind}
        self.by_cluster = self._by(lambda place: (place.cluster,))
        self.by_namespace = self._by(lambda place: (place.cluster, place.namespace))
        self.topics = [topic for topic in TOPICS if self.total.topics[topic]]

    def _by(self, key: Callable[[Place], tuple[str, ...]]) -> dict[tuple[str, ...], Counts]:
        sums: dict[tuple[str, ...], Counts] = defaultdict(Counts)
        for place, counts in self._parts:
            sums[key(place)].add(counts)
        return dict(sorted(sums.items(), key=lambda pair: (-pair[1].size, pair[0])))


def _parts(cluster: str, result: ModuleRun) -> Iterator[tuple[Place, Counts]]:
    assessment = result.document.get("assessment") or {"finished": [], "claim_bytes": {}}
    for row in assessment["finished"]:
        yield Place(cluster, row["namespace"], row["resource"]), Counts(row["ages"], row["takes"])
    for namespace, size in assessment["claim_bytes"].items():
        yield Place(cluster, namespace, ""), Counts(claim_bytes=size)
    for topic in (topic for topic in TOPICS if ("module", result.module) in topic.filters):
        entries = result.effective if topic.list_name == "changes" else result.entries(topic.list_name)
        found = (one for one in entries if all(one.get(key) == value for key, value in topic.filters[1:]))
        for namespace, count in Counter(one.get("namespace") or one.get("name") or "" for one in found).items():
            yield Place(cluster, namespace, ""), Counts(topics=Counter({topic: count}))
