"""What a journal says that a run wrote."""

from __future__ import annotations

from typing import NamedTuple

from .._common.errors import Failure
from .._common.fields import Json
from .decisions import Change
from .view import Cluster


class PastRun(NamedTuple):
    id: str
    module: str
    cluster: Cluster
    start: Json
    """Its first line."""

    def is_of(self, cluster: Cluster) -> bool:
        mine = self.cluster
        return mine.uid == cluster.uid if mine.uid and cluster.uid else mine.server == cluster.server

    def must_be_of(self, cluster: Cluster) -> None:
        mine = self.cluster
        if not self.is_of(cluster):
            raise Failure(
                f"Run {self.id} of the journal was on another cluster: {mine.server} (UID {mine.uid}), "
                f"not {cluster.server} (UID {cluster.uid}).",
                reason="wrong_cluster",
            )


class PastWrite(NamedTuple):
    run: PastRun
    line: int
    time: str
    change: Change
    manifest: Json | None
    """Of a deletion."""
    goes_with: str | None
    """The UID of the owner or Namespace with which it was deleted."""
    rule: str | None
    outcome: str = "unknown"
    note: str = ""
    error: str = ""
    may_have_acted: bool = True

    @property
    def certain(self) -> bool:
        return self.outcome == "done"


class History(NamedTuple):
    chosen: PastRun | None
    writes: list[PastWrite]
    """Of that run."""
    names: list[str]
    """Of every run in the journal."""
    in_effect: list[str]
    """The other runs with a patch or creation that nothing later in the journal took back, the oldest first."""
