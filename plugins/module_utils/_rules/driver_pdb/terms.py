"""`protect: all` and `protect_for`. A PDB records them, so that they hold in later runs, whatever those ask for."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common import durations
from ..._common.durations import BadDuration, Duration
from ..._common.errors import Malformed
from ..._common.times import format_time, parse_time
from ..._model.marks import MADE_UNDER, PROTECT_FOR, PROTECT_FROM
from ..._model.objects import Obj
from .facts import Budget

KEYS = (MADE_UNDER, PROTECT_FOR, PROTECT_FROM)


class Terms(NamedTuple):
    protect: str
    duration: Duration | None = None

    def for_new_pdb(self) -> dict[str, str]:
        """With no time in them, an approved plan covers the PDB whenever it is applied. It counts from its creation."""
        return {MADE_UNDER: self.protect, **({PROTECT_FOR: self.duration.text} if self.duration else {})}

    def for_existing(self, pdb: Obj[Budget], now: datetime) -> dict[str, str]:
        """A run with `protect: all` puts its own terms in place of earlier ones."""
        current = {key: pdb.annotations[key] for key in KEYS if key in pdb.annotations}
        if self.protect != "all" or (not self.duration and current.get(MADE_UNDER) != "all"):
            return current
        wanted, end = self.duration and self.duration.after(now), end_of(pdb)
        # A task that is repeated soon changes nothing.
        if wanted and end and abs(wanted - end) <= max((wanted - now) / 10, timedelta(seconds=5)):
            return current
        return {**self.for_new_pdb(), **({PROTECT_FROM: format_time(now)} if self.duration else {})}


def of_pdb(pdb: Obj[Budget]) -> Terms:
    with suppress(KeyError, BadDuration):
        return Terms(pdb.annotations[MADE_UNDER], durations.parse(pdb.annotations[PROTECT_FOR]))
    return Terms(pdb.annotations.get(MADE_UNDER, ""))


def end_of(pdb: Obj[Budget]) -> datetime | None:
    """None is never, also where the record cannot be read."""
    with suppress(Malformed):
        duration = of_pdb(pdb).duration
        return duration and duration.after(parse_time(pdb.annotations.get(PROTECT_FROM, pdb.created)))
    return None
