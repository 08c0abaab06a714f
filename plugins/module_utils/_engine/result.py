"""A run's result, for Ansible and for `result_file`."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from .._common.fields import Json
from .._common.json_files import timestamp, write_json
from .._common.text import printable
from .._common.times import format_time
from .._model.amounts import Amounts, by_owner
from .._model.decisions import Attention, Change, Kept
from .._model.view import Cluster
from . import diff
from .caller import Caller
from .message import message
from .plan import DEFERRED, DONE, ERROR, PLANNED, SUPERSEDED, UNKNOWN, Plan, describe

FORMAT, VERSION = "fleetkeep.result", 1
_EXAMPLES = 5
_ATTENTION_WARNINGS = 3


@dataclass
class Result:
    module: str
    check_mode: bool
    caller: Caller
    explain: bool = False
    cluster: Cluster = field(default_factory=Cluster)
    plan: Plan = field(default_factory=Plan)
    failure: str | None = None
    failure_reason: str | None = None
    run: str | None = None
    """The run's name in the journal."""
    responsible: Json = field(default_factory=dict)
    """The `actor` and the `approved_plan_sha256`, as far as they are known."""
    started: str = field(default_factory=timestamp)
    clock: float = field(default_factory=time.monotonic)

    def for_ansible(self, limit: int) -> Json:
        result, host = self._head(), f"[{self.caller.host}] " if self.caller.host else ""
        sizes = []
        for key, (size, entries) in self._lists().items():
            # Ansible escapes only some control characters when it prints a result.
            result[key] = list(map(_printable, islice(entries, limit)))
            sizes.append(size)
        result["truncated"] = max(sizes) > limit
        if self._failed:
            result["failed"] = True
        if warnings := self._warnings():
            result["warnings"] = [printable(host + warning) for warning in warnings]
        if self.caller.with_diff and (changes := [e.change for e in self.plan.sorted_entries() if e.takes_effect]):
            result["diff"] = {"prepared": diff.render(f"{host}{self.cluster}: {result['msg']}", changes, limit)}
        return result

    def save(self, path: str) -> None:
        write_json(path, "result_file", self.document())

    def document(self) -> Json:
        """The result file's content. Its lists are iterators, so that no copy of them is held."""
        head = self._head()
        return {
            "format": FORMAT,
            "version": VERSION,
            "module": self.module,
            **self.caller.record_keys,
            "check_mode": self.check_mode,
            "started": self.started,
            "seconds": round(time.monotonic() - self.clock, 3),
            "failure": head["msg"] if self._failed else None,
            "warnings": [*self.caller.warnings, *self.plan.warnings],
            **head,
            "truncated": False,
            "freed": (
                {
                    "uid": uid,
                    "owner": _owner(change),
                    "share_of_time": change.share_of_time,
                    **change.freed[uid].as_json(),
                }
                for uid, change in self.plan.freed().items()
            ),
            **{key: entries for key, (_size, entries) in self._lists().items()},
        }

    @property
    def _failed(self) -> bool:
        return bool(self.failure or self.plan.with_outcome(ERROR, UNKNOWN))

    def _head(self) -> Json:
        plan = self.plan
        outcomes = Counter(entry.outcome for entry in plan.entries)
        reasons = Counter(verdict.reason for verdict in (*plan.kept, *plan.attention))
        reasons.update(entry.change.reason for entry in plan.entries)
        frees = by_owner((_owner(change), change.freed[uid]) for uid, change in plan.freed().items())
        head: Json = {
            "changed": bool(outcomes[PLANNED] or outcomes[DONE] or outcomes[UNKNOWN])
            or any(e.error == "reverted" for e in plan.entries),
            "msg": message(plan, self.check_mode, self.failure),
            "cluster": self.cluster._asdict(),
            "summary": {
                "examined": plan.examined.total(),
                "changes": outcomes[PLANNED] + outcomes[DONE],
                "kept": len(plan.kept),
                "attention": len(plan.attention),
                "superseded": outcomes[SUPERSEDED],
                "deferred": outcomes[DEFERRED],
                "errors": sum(bool(entry.error) for entry in plan.entries),
                "unknown": outcomes[UNKNOWN],
            },
            "reasons": dict(sorted(reasons.items())),
            "frees": Amounts.total(frees.values()).as_json(),
            "frees_by_owner": {owner: amounts.as_json() for owner, amounts in frees.items()},
            "would_abort": plan.would_abort,
            "settings": self.caller.settings,
        }
        optional = {
            "run": self.run,
            **self.responsible,
            "failure_reason": self.failure_reason or next((entry.error for entry in plan.entries if entry.error), None),
            "matched_nothing": bool(plan.no_match),
            "approval": plan.approval,
            "freeze": plan.freeze,
            "at_cap": plan.at_cap,
            "plan_lifts_cap": plan.lifts_cap,
            "unmatched_namespaces": plan.unmatched_namespaces,
        }
        head.update({key: value for key, value in optional.items() if value})
        if plan.matched is not None:
            changes = Counter(entry.change.particulars().get("rule") for entry in plan.entries if entry.takes_effect)
            head["rules"] = {name: {"matched": count, "changes": changes[name]} for name, count in plan.matched.items()}
        if plan.outputs:
            missed = {entry.change.key for entry in plan.with_outcome(DEFERRED, ERROR, SUPERSEDED, UNKNOWN)}
            head.update({output.key: output.value(lambda change: change.key not in missed) for output in plan.outputs})
        return head

    def _lists(self) -> dict[str, tuple[int, Iterator[Json]]]:
        plan = self.plan
        entries = plan.sorted_entries()
        errors = [entry for entry in entries if entry.error]
        lists: dict[str, tuple[int, Iterator[Json]]] = {
            "changes": (len(entries), (entry.describe() for entry in entries)),
            "attention": (len(plan.attention), map(_attention, sorted(plan.attention, key=_place))),
            "errors": (len(errors), ({**e.change.obj.identity(), "reason": e.error, "detail": e.note} for e in errors)),
        }
        if self.explain:
            lists["kept"] = len(plan.kept), map(_kept, sorted(plan.kept, key=_place))
        return lists

    def _warnings(self) -> list[str]:
        attention = sorted(self.plan.attention, key=_place)
        lines = [f"{item.obj} needs attention: {item.detail}" for item in attention[:_ATTENTION_WARNINGS]]
        if len(attention) > _ATTENTION_WARNINGS:
            lines.append(f"{len(attention) - _ATTENTION_WARNINGS:,} more need attention: see the result's `attention`.")
        return [*self.caller.warnings, *self.plan.warnings, *lines]


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {printable(key): _printable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_printable, value))
    return printable(value) if isinstance(value, str) else value


def _owner(change: Change) -> str | None:
    return change.cause and change.cause.owner


def _place(verdict: Kept | Attention) -> tuple[str, ...]:
    return *verdict.obj.address, verdict.reason, verdict.detail


def _kept(item: Kept) -> Json:
    return {**describe(item), "expires": format_time(item.expires) if item.expires else None}


def _attention(item: Attention) -> Json:
    if not item.affected:
        return describe(item)
    examples = sorted(item.affected, key=lambda obj: obj.address)[:_EXAMPLES]
    return {**describe(item), "count": len(item.affected), "examples": [str(obj) for obj in examples]}
