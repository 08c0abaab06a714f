"""What holds resources and is worth a look. Each Pod, claim and volume is in at most one row."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any, NamedTuple, cast

from ..._common.errors import Malformed
from ..._common.fields import Json, lookup
from ..._common.times import parse_time
from ..._model.amounts import Amounts, quantity
from ..._model.assessment import IDLE_TIMES
from ..._model.decisions import Decision, Delete, Output
from ..._model.objections import objection
from ..._model.objects import CLAIMS, VOLUMES, Obj
from ..._model.view import Query, View, read, read_all
from ..._policy.actions.stop import Stop
from ..._policy.ancestry import Ancestry
from ..._policy.contacts import owner_of
from ..._policy.frees import Claim
from ..._policy.kinds.stoppable import BY_NAME, MAX_RUNTIME
from ..._policy.pods import Pod, unfinished_pods

_LONG, _STUCK = timedelta(days=7), timedelta(days=1)


class _Volume(NamedTuple):
    holds: Amounts
    claim: Obj[None]

    @classmethod
    def read(cls, raw: Json) -> _Volume:
        claim, size = lookup(raw, ("spec", "claimRef")) or {}, lookup(raw, ("spec", "capacity", "storage")) or 0
        return cls(Amounts(storage=quantity(str(size))), Obj(CLAIMS, claim.get("namespace"), claim.get("name", "")))


def _row(finding: str, obj: Obj[Any], owner: str | None, holds: Amounts, detail: str, **rule: object) -> Json:
    """`rule` are the keys of one that would deal with it, beyond those that choose it."""
    named = {**obj.identity(), "resource": obj.resource.name, "owner": owner}
    return {"finding": finding, **named, "holds": holds.as_json(), "detail": detail, "rule": rule or None}


def unused_claims(view: View, decisions: Sequence[Decision], under_notice: Mapping[str | None, str]) -> Json:
    """Those that a rule would delete. Each one's size is added to its detail."""
    deletions = (one for one in decisions if isinstance(one, Delete) and one.obj.resource == CLAIMS)
    due = {one.obj.uid: one for one in deletions if one.cause and one.cause.rule and not objection(view, one)}
    sizes, rows = Counter[str | None](), []
    for claim in read(view, Query(CLAIMS, Claim.read, keys=frozenset())) if due else ():
        if deletion := due.get(claim.uid):
            notice = f", under notice until {under_notice[claim.uid][:40]}" if claim.uid in under_notice else ""
            deletion.detail += f"{notice}, size {claim.facts.asks_for}"
            sizes[claim.namespace] += round(claim.facts.holds.storage or quantity(claim.facts.asks_for))
            owner, detail = deletion.cause and deletion.cause.owner, f"nothing refers to it{notice}"
            rows.append(_row("unused_claim", claim, owner, claim.facts.holds, detail, unused=True, ttl="30 days"))
    return {"claim_bytes": dict(sizes), "holders": rows} if rows else {}


class Holders:
    def __init__(self, view: View, decisions: Sequence[Decision], owner_keys: Sequence[str]) -> None:
        """`decisions` are the stopper's."""
        self._view, self._owner_keys, keys = view, owner_keys, frozenset(owner_keys)
        self._stops = [one for one in decisions if isinstance(one, Stop) and one.reason == "idle"]
        times = [one.value(bool) for one in decisions if isinstance(one, Output) and one.key == "idle_times"]
        self._idle_times = cast(dict[str | None, list[bool]], times[0] if times else {})
        queries: list[Query[Any]] = [
            unfinished_pods(view.scope.selected, keys),
            Query(CLAIMS, Claim.read, keys=keys),
            Query(VOLUMES, _Volume.read, keys=keys, only=lambda raw: lookup(raw, ("status", "phase")) == "Released"),
        ]
        listed = read_all(view, *(replace(one, selector=str(view.scope.labels), deletable=True) for one in queries))
        self._pods, self._claims, self._volumes = ([obj for obj in one if not obj.deleted] for one in listed)
        self._ancestry = Ancestry(view, [*self._pods, *self._claims], keys=keys)

    def idle_times(self) -> list[Json]:
        """What each would stop."""
        stopped = ([one for one in self._stops if self._idle_times[one.obj.uid][at]] for at in range(len(IDLE_TIMES)))
        return [
            {"workloads": len(stops), "frees": Amounts.total(s.frees for s in stops).as_json()} for stops in stopped
        ]

    def rows(self) -> list[Json]:
        idle = {uid for stop in self._stops for uid in stop.freed}
        kept: dict[tuple[Obj[Any], str], list[Obj[Any]]] = defaultdict(list)
        by_top: dict[Obj[Any], list[Obj[Pod]]] = defaultdict(list)
        for part in (part for part in (*self._pods, *self._claims) if part.uid not in idle):
            chain = [part, *(one for one in self._ancestry.owners(part) if one.resource.kind != "CronJob")]
            if keeper := self._keeper(chain):
                kept[keeper].append(part)
            elif part.resource != CLAIMS:
                by_top[chain[-1]].append(part)
        try:
            return [
                *map(self._idle, self._stops),
                *(row for top, pods in by_top.items() for row in self._running(top, pods)),
                *self._released(),
                *(self._row("kept", marked, _sum(parts), why) for (marked, why), parts in kept.items()),
            ]
        except Malformed as error:
            raise Malformed(f"Cannot count what is held. {error}.") from None

    def _row(self, finding: str, obj: Obj[Any], holds: Amounts, detail: str, **rule: object) -> Json:
        return _row(finding, obj, owner_of(self._view, obj, self._owner_keys), holds, detail, **rule)

    def _idle(self, stop: Stop) -> Json:
        times = [text for text, is_idle in zip(IDLE_TIMES, self._idle_times[stop.obj.uid], strict=True) if is_idle]
        longest, suggested = (times or IDLE_TIMES[:1])[-1], (times or IDLE_TIMES[:1])[:2][-1]
        return self._row("idle", stop.obj, stop.frees, f"it has been idle for over {longest}", idle=suggested)

    def _keeper(self, chain: Sequence[Obj[Any]]) -> tuple[Obj[Any], str] | None:
        now, scope, name = self._view.now, self._view.scope, str(chain[0].namespace)
        holds = [(scope.existing[name], scope.hold(name, now)), *((one, one.hold(now)) for one in reversed(chain))]
        return next(
            ((one, f"it is {hold.why}{'' if hold.until else ', with no end'}") for one, hold in holds if hold), None
        )

    def _running(self, top: Obj[Any], pods: Sequence[Obj[Pod]]) -> Iterator[Json]:
        now = self._view.now
        stuck = {pod: one for pod in pods if (one := pod.facts.trouble) and now - parse_time(one[1]) > _STUCK}
        starts = [start for pod in pods if pod.facts.holds.gpu and (start := pod.facts.started) and now - start > _LONG]
        if stuck:
            why, since = min(stuck.values(), key=lambda trouble: trouble[1])
            who = "it has" if len(stuck) == len(pods) else f"{len(stuck):,} of its {len(pods):,} Pods have"
            # A rule takes the whole workload, so there is none for one that also does work.
            rule = _ending(top, pods, "1 day") if len(stuck) == len(pods) else {}
            yield self._row("stuck", top, _sum(list(stuck)), f"{who} been {why} since {since[:10]}", **rule)
        if starts and (working := [pod for pod in pods if pod not in stuck]) and _sum(working).gpu:
            detail = f"it has held a GPU since {min(starts):%Y-%m-%d}"
            yield self._row("long_gpu", top, _sum(working), detail, **_ending(top, pods, "7 days"))

    def _released(self) -> Iterator[Json]:
        view = self._view
        for volume in self._volumes:
            claim = volume.facts.claim
            if view.scope.allows(claim.namespace or ""):
                owner = owner_of(view, volume, self._owner_keys) or owner_of(view, claim, self._owner_keys)
                yield _row("released_volume", volume, owner, volume.facts.holds, f"its {claim} is gone")


def _sum(parts: Sequence[Obj[Any]]) -> Amounts:
    return Amounts.total(part.facts.holds for part in parts)


def _ending(top: Obj[Any], pods: Sequence[Obj[Pod]], length: str) -> Json:
    """A stop where one works, and else a deletion."""
    can_stop = top.resource.name in BY_NAME and not top.controller and any(pod.facts.started for pod in pods)
    return {MAX_RUNTIME: length} if can_stop else {"ttl": length, **({"include_owned": True} if top.owners else {})}
