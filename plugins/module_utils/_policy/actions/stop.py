"""Stopping, and waking."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from ..._common.fields import Json
from ..._common.times import format_time
from ..._model.amounts import Amounts
from ..._model.decisions import Cause, Change, Edit, Patch
from ..._model.marks import STOP_AFTER, STOPPED
from ..._model.objects import STOPPING_MANAGER, Obj
from ..notice_record import records_on, rewritten
from ..stop_state import StopMark, Workload
from .action import Action, Due

_MARK = "metadata", "annotations", STOPPED


@dataclass(slots=True, eq=False, kw_only=True)
class Stop(Patch):
    """Ends a workload's Pods. Its first edit does that, and the others are our marks."""

    verb: ClassVar[str] = "stop"
    past: ClassVar[str] = "stopped"
    manager: ClassVar[str] = STOPPING_MANAGER
    plural: ClassVar[str] = "stops"

    @property
    def cost(self) -> int:
        return 1

    def intent(self) -> Json:
        return {"stop": self.reason}

    def particulars(self) -> Json:
        share = {} if self.share_of_time is None else {"share_of_time": round(self.share_of_time, 4)}
        return {**Change.particulars(self), "to_start": self.to_start, **share}

    def for_its_owner(self) -> str | None:
        is_routine = self.share_of_time is not None
        return None if is_routine else f"it was stopped: {self.detail}. To start it again: {self.to_start}"

    def visible_edits(self) -> Sequence[Edit]:
        return self.edits[:1]


@dataclass(slots=True, eq=False, kw_only=True)
class Wake(Patch):
    verb: ClassVar[str] = "wake"
    past: ClassVar[str] = "woke"
    manager: ClassVar[str] = STOPPING_MANAGER
    despite_keep: ClassVar[bool] = True
    despite_limits: ClassVar[bool] = True

    def visible_edits(self) -> Sequence[Edit]:
        return self.edits[:1]


def _stop(due: Due, cause: Cause, now: datetime) -> Stop:
    obj, workload = due.obj, due.obj.facts
    mark = StopMark(str(cause.rule), due.reason, now, workload.value, Amounts.total(due.freed.values()))
    edits = [
        Edit(workload.switch.path, workload.value, workload.switch.off_at(now)),
        Edit(_MARK, obj.annotations.get(STOPPED), mark.text(obj.uid)),
        # Its notice has served. Left there, it would count for the next stop.
        *rewritten(obj, [one for one in records_on(obj) if one.mark != STOP_AFTER], STOP_AFTER, None),
    ]
    return Stop(
        obj,
        due.reason,
        due.detail,
        since=format_time(due.since),
        cause=cause,
        edits=edits,
        freed=due.freed,
        to_start=workload.switch.command(obj, workload.value),
        share_of_time=due.share_of_time,
    )


STOP = Action(Stop.verb, _stop, deletes=False)


def wake(obj: Obj[Workload], mark: StopMark, detail: str, cause: Cause | None, *, by_hand: bool = False) -> Wake:
    """By hand, the mark stays, as it does when a person starts the object. The next run then lets that stand."""
    edits: list[Edit] = [Edit(obj.facts.switch.path, obj.facts.value, mark.old)]
    edits += [] if by_hand else [Edit(_MARK, obj.annotations[STOPPED], None)]
    return Wake(obj, "woken", detail, cause=cause, edits=edits, despite_kept_namespace=True)
