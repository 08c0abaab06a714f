"""Deleting."""

from __future__ import annotations

from datetime import datetime

from ..._common.times import format_time
from ..._model.decisions import Cause, Delete
from ..kinds.effects import orphans
from .action import Action, Due


def delete(propagation: str) -> Action:
    def change(due: Due, cause: Cause, _now: datetime) -> Delete:
        return Delete(
            due.obj,
            due.reason,
            due.detail,
            since=format_time(due.since),
            cause=cause,
            propagation="Orphan" if orphans(due.obj) else propagation,
            dependents=due.dependents,
            freed=due.freed,
            recheck=due.recheck or due.rests_on_use,
            last_check=due.last_check,
            poll=due.poll,
        )

    return Action(Delete.verb, change, deletes=True)
