"""What a journal says that a run wrote."""

from __future__ import annotations

from typing import NamedTuple

from .decisions import Change
from .view import Cluster


class PastWrite(NamedTuple):
    change: Change
    outcome: str = "unknown"
    note: str = ""
    error: str = ""

    @property
    def certain(self) -> bool:
        return self.outcome == "done"

    @property
    def may_have_acted(self) -> bool:
        """An error counts: the journals of 1.0.0 do not tell a refusal from a lost answer."""
        return self.outcome in ("done", "unknown", "error")


class PastRun(NamedTuple):
    id: str
    module: str
    cluster: Cluster
    writes: list[PastWrite]


class History(NamedTuple):
    chosen: PastRun | None
    names: list[str]
    """Of every run in the journal."""
    standing: list[str]
    """The other runs with a patch or creation that nothing later in the journal took back, the oldest first."""
