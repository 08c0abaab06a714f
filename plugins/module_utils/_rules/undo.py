"""Reverts a run's patches and creations, where the objects still hold what was written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._common.fields import Json
from .._common.text import first_of
from .._model.decisions import Attention, Change, Decision, Delete, Kept, Note, Patch, Step, Verdict
from .._model.history import History, PastWrite
from .._model.marks import STOPPED
from .._model.objects import Obj
from .._model.view import View

Guard = Callable[[View, Sequence[Change]], None]


class Undo:
    def __init__(self, history: History, guards: Mapping[str, Guard]) -> None:
        """`guards` are the checks that modules make of their changes, by name. A reversal must pass them too."""
        self._history = history
        self._guards = guards

    def decide(self, view: View) -> Iterator[Decision]:
        run, in_effect = self._history.chosen, self._history.in_effect
        if run is None:
            yield Note("the journal holds no run to undo")
            return
        run.must_be_of(view.cluster)
        yield Note(f"run {run.id} of {run.module}")
        if in_effect:
            names = first_of(in_effect[::-1], 5)
            yield Note(
                f"This undoes only run {run.id}. What these runs in the same journal wrote still stands: {names}. To "
                f"undo them, the newest first, give `run: {in_effect[-1]}`, or -e fleetkeep_undo_run={in_effect[-1]}.",
                warning=True,
            )
        written = [write for write in self._history.writes if write.may_have_acted]
        yield from (_final(write) for write in written if not _can_undo(write))
        writes = _one_for_each_object([write for write in written if _can_undo(write)])
        current = view.get([write.change.obj for write in writes], lambda raw: raw)
        verdicts = [
            _reverse(write, now)
            for write, now in zip(writes, current, strict=True)
            if now is None or view.scope.labels.matches(now.labels)
        ]
        changes = [verdict for verdict in verdicts if isinstance(verdict, Change)]
        if guard := self._guards.get(run.module):
            guard(view, changes)
        yield from verdicts


def _can_undo(write: PastWrite) -> bool:
    return write.change.undoable and not isinstance(write.change, Delete)


def _final(write: PastWrite) -> Attention:
    change, was = write.change, "was" if write.certain else "may have been"
    if isinstance(change, Delete):
        detail = (
            f"it {was} deleted ({change.reason}), which is not undone. Its manifest is in the journal, for `restore`."
        )
    else:
        detail = f"a {change.action} ({change.reason}) {was} done that cannot be taken back."
    return Attention(change.obj, "not_undoable", detail)


def _one_for_each_object(writes: list[PastWrite]) -> list[PastWrite]:
    """Join patches of one object: each field's first old value, and its last new one."""
    joined: dict[object, PastWrite] = {}
    for write in writes:
        change, earlier = write.change, joined.get(write.change.obj.address)
        if earlier and isinstance(change, Patch) and isinstance(earlier.change, Patch):
            edits = {edit.path: edit for edit in earlier.change.edits}
            edits.update({edit.path: edit._replace(old=edits.get(edit.path, edit).old) for edit in change.edits})
            write = write._replace(change=replace(change, edits=list(edits.values())))
        joined[change.obj.address] = write
    return list(joined.values())


def _reverse(write: PastWrite, now: Obj[Json] | None) -> Verdict:
    change = write.change
    if now is None or now.deleted or change.obj.uid not in (None, now.uid):
        return Kept(change.obj, "gone", "the object that was written no longer exists")
    if isinstance(change, Patch) and any(edit.path[-1] == STOPPED and edit.new for edit in change.edits):
        # A stop's mark stays, as when a person starts the object. Otherwise the next run would stop it again at once.
        change = replace(change, edits=change.edits[:1])
    if isinstance(change, Patch) and change.reversed_on(now).holds_in(now.facts):
        return Kept(now, "already_undone", "it holds its old values")
    if not change.holds_in(now.facts):
        return Attention(now, "changed_since", "it no longer holds what was written, so it is left alone.")
    # What is cluster-scoped governs the rest, and would write its values back. So it goes first.
    step = (
        Step(change.step.group, int(now.resource.namespaced), settle=now.resource.namespaced) if change.step else None
    )
    common: dict[str, Any] = {"step": step, "despite_kept_namespace": change.despite_kept_namespace}
    detail = f"reverts the {change.action} for {change.reason}"
    if isinstance(change, Patch):
        return Patch(now, "undone", detail, edits=change.reversed_on(now).edits, exact=change.exact, **common)
    return Delete(now, "undone", detail, irreversible=False, **common)
