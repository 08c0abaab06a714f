"""What a run frees, and what an assessment found held, at the report's prices."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ...module_utils._common.fields import Json
from ...module_utils._model.amounts import Amounts
from ...module_utils._model.assessment import IDLE_TIMES
from ...module_utils._model.prices import Prices


class Priced(NamedTuple):
    amounts: Amounts
    monthly: float

    @classmethod
    def total(cls, parts: Iterable[Priced]) -> Priced:
        listed = list(parts)
        return cls(Amounts.total(one.amounts for one in listed), sum(one.monthly for one in listed))


class Freed(NamedTuple):
    """One Pod or claim."""

    cluster: str
    owner: str
    priced: Priced
    is_done: bool


class Holder(NamedTuple):
    cluster: str
    row: Json
    priced: Priced


class Costs:
    def __init__(self, results: Iterable[tuple[str, Json]], prices: Prices) -> None:
        """`results` are each with their host's name."""
        self.prices = prices
        by_uid: dict[tuple[object, str], Freed] = {}
        holders: dict[tuple[object, ...], Holder] = {}
        self._idle: list[list[Json] | None] = []
        for host, result in results:
            cluster, assessment = (result.get("cluster") or {}).get("uid") or host, result.get("assessment") or {}
            for row in () if assessment else result.get("freed") or ():
                share = 1 if row.get("share_of_time") is None else row["share_of_time"]
                one = Freed(host, row.get("owner") or "", self._priced(row, share), not result["check_mode"])
                # Of a stop for the night and a deletion, the deletion counts.
                known = by_uid.get((cluster, row["uid"]), one)
                by_uid[cluster, row["uid"]] = max(known, one, key=lambda one: (one.is_done, one.priced.monthly))
            for row in assessment.get("holders") or ():
                holders[cluster, row["uid"], row["finding"]] = Holder(host, row, self._priced(row["holds"]))
            self._idle += [assessment["idle"]] if "idle" in assessment else []
        self.freed = list(by_uid.values())
        self.frees = Priced.total(one.priced for one in self.freed)
        self.holders = sorted(holders.values(), key=lambda one: (-one.priced.monthly, one.cluster, one.row["name"]))

    @property
    def by_owner(self) -> dict[str, Priced]:
        """The costliest first."""
        return _sums((one.owner, one.priced) for one in self.freed)

    @property
    def to_look_at(self) -> list[Holder]:
        return [one for one in self.holders if one.row["finding"] != "kept"]

    @property
    def kept(self) -> list[Holder]:
        """By owner, the costliest first."""
        kept = [one for one in self.holders if one.row["finding"] == "kept"]
        owners = list(_sums((one.row["owner"] or "", one.priced) for one in kept))
        return sorted(kept, key=lambda one: owners.index(one.row["owner"] or ""))

    @property
    def lacks_prometheus(self) -> bool:
        return None in self._idle

    @property
    def idle_times(self) -> dict[str, tuple[int, Priced]]:
        """For each, the workloads that it would stop, and what that frees."""
        columns = zip(*filter(None, self._idle), strict=True)
        return {
            text: (sum(one["workloads"] for one in column), Priced.total(self._priced(one["frees"]) for one in column))
            for text, column in zip(IDLE_TIMES, columns, strict=False)
        }

    def _priced(self, saved: Json, share: float = 1) -> Priced:
        return Priced(amounts := Amounts.of(saved), share * self.prices.monthly(amounts))


def _sums(parts: Iterable[tuple[str, Priced]]) -> dict[str, Priced]:
    grouped: dict[str, list[Priced]] = defaultdict(list)
    for name, priced in parts:
        grouped[name].append(priced)
    sums = {name: Priced.total(each) for name, each in grouped.items()}
    return dict(sorted(sums.items(), key=lambda pair: (-pair[1].monthly, pair[0])))
