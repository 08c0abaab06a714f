"""What the rules decided, and what became of each change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._common.errors import Failure
from .._common.fields import Json
from .._model.decisions import (
    Attention,
    Change,
    Delete,
    Fault,
    Kept,
    Matched,
    NoMatch,
    Note,
    Output,
    Patch,
    Rules,
    Verdict,
)
from .._model.objections import objection
from .._model.objects import Resource
from .._model.view import View

PLANNED, DONE, SUPERSEDED, DEFERRED, ERROR = "planned", "done", "superseded", "deferred", "error"
UNKNOWN = "unknown"
"""The request was sent, and no answer says whether it took effect."""


@dataclass(slots=True, eq=False)
class Entry:
    change: Change
    outcome: str = PLANNED
    note: str = ""
    """Why it was superseded or deferred, or the error."""
    error: str = ""
    """The error's reason."""
    time: str | None = None
    """When the server answered the write."""
    restorable: bool | None = None
    """Of a deletion."""

    def settle(self, outcome: str, note: str = "", error: str = "") -> None:
        self.outcome, self.note, self.error = outcome, note, error

    @property
    def takes_effect(self) -> bool:
        return self.outcome in (PLANNED, DONE)

    def describe(self) -> Json:
        change = self.change
        described = {"action": change.action, **describe(change), **change.particulars(), "outcome": self.outcome}
        if self.note and not self.error:
            described["detail"] = f"{change.detail}; {self.outcome}: {self.note}"
        if isinstance(change, Patch):
            described["edits"] = [edit._asdict() | {"path": list(edit.path)} for edit in change.visible_edits()]
        if change.dependents.names:
            described["takes_along_names"] = list(change.dependents.names)
        if self.restorable is not None:
            described["restorable"] = self.restorable
        if self.time:
            described["time"] = self.time
        return described


def describe(verdict: Verdict) -> Json:
    return {**verdict.obj.identity(), "reason": verdict.reason, "detail": verdict.detail}


@dataclass
class Plan:
    entries: list[Entry] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)
    attention: list[Attention] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    matched: Mapping[str, int] | None = None
    examined: Counter[Resource] = field(default_factory=Counter)
    would_abort: bool = False
    at_cap: bool = False
    """More was due than `max_changes` allows."""
    lifts_cap: bool = False
    """Only the default cap is in the way, and a run that is given this plan has none."""
    approval: str | None = None
    """Why the approved plan allows nothing, if so."""
    standby: list[Entry] = field(default_factory=list)
    """Changes over the cap, oldest first, that may take the place of refused ones."""
    no_match: str | None = None
    """Says that the names that the task asks for match nothing."""
    freeze: str | None = None
    fault: Failure | None = None
    """Fails the task once the changes are made."""
    unmatched_namespaces: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def make(cls, rules: Rules, view: View) -> Plan:
        """Run the rules. Whatever they say, nothing outside the scope or marked keep becomes a change."""
        plan = cls()
        examined = set()
        for decision in rules.decide(view):
            if isinstance(decision, Note):
                plan.no_match = decision.text if isinstance(decision, NoMatch) else plan.no_match
                (plan.warnings if decision.warning else plan.notes).append(decision.text)
            elif isinstance(decision, Fault):
                plan.fault = decision.failure
            elif isinstance(decision, Output):
                plan.outputs.append(decision)
            elif isinstance(decision, Matched):
                plan.matched = decision.counts
            else:
                examined.add(decision.obj)
                plan._add(decision, view)
        plan.examined.update(obj.resource for obj in examined)
        plan.warnings += view.scope.warnings({view.scope.namespace_of(obj) for obj in examined})
        if not examined and not view.scope.selected:
            plan.notes.append("no namespace is selected")
        return plan

    def _add(self, verdict: Verdict, view: View) -> None:
        if isinstance(verdict, Change):
            verdict = objection(view, verdict) or verdict
        if isinstance(verdict, Change):
            self.entries.append(Entry(verdict))
        elif isinstance(verdict, Kept):
            self.kept.append(verdict)
        elif isinstance(verdict, Attention):
            self.attention.append(verdict)

    def say_what_is_restorable(self, view: View, *, journaled: bool) -> None:
        for entry in self.entries:
            if isinstance(change := entry.change, Delete):
                namespace = view.scope.existing.get(change.obj.namespace or "")
                has_a_home = change.obj.namespace is None or (namespace is not None and not namespace.deleted)
                entry.restorable = journaled and has_a_home and change.irreversible and change.leaves_whole_manifests

    def freed(self) -> dict[str | None, Change]:
        """For each Pod or claim that is freed, by UID, the change that does it."""
        return {uid: entry.change for entry in self.entries if entry.takes_effect for uid in entry.change.freed}

    def with_outcome(self, *outcomes: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.outcome in outcomes]

    def sorted_entries(self) -> list[Entry]:
        def place(entry: Entry) -> tuple[object, ...]:
            return *entry.change.obj.address, entry.change.step.number if entry.change.step else 0

        return sorted(self.entries, key=place)

    def defer_rest(self, note: str) -> None:
        for entry in self.with_outcome(PLANNED):
            entry.settle(DEFERRED, note)
