"""What a journal says that a run wrote."""

from __future__ import annotations

from typing import NamedTuple

from .._common.errors import Failure
from .._common.fields import Json
from .decisions import Change
from .view import Cluster

MAY_HAVE_ACTED = ("done", "unknown", "error")
"""An error counts: the journals of 1.0.0 do not tell a refusal from a lost answer."""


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
        return self.outcome in MAY_HAVE_ACTED


class PastRun(NamedTuple):
    id: str
    module: str
    cluster: Cluster
    writes: list[PastWrite]

    def is_of(self, cluster: Cluster) -> bool:
        mine = self.cluster
        return mine.uid == cluster.uid if mine.uid and cluster.uid else mine.server == cluster.server

    def must_be_of(self, cluster: Cluster) -> None:
        mine = self.cluster
        if not self.is_of(cluster):
            raise Failure(
                f"Run {self.id} of the journal was on another cluster: {mine.server} (UID {mine.uid}), "
                f"not {cluster.server} (UID {cluster.uid})."
            )


class PastDeletion(NamedTuple):
    run: PastRun
    """Without its writes."""
    change: Change
    time: str
    manifest: Json
    goes_with: str | None
    """The UID of the object that took it along."""


class History(NamedTuple):
    chosen: PastRun | None
    names: list[str]
    """Of every run in the journal."""
    standing: list[str]
    """The other runs with a patch or creation that nothing later in the journal took back, the oldest first."""
