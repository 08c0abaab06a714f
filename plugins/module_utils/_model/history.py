"""What a journal says that a run wrote."""

from __future__ import annotations

from typing import NamedTuple

from .decisions import Change
from .view import Cluster


class PastWrite(NamedTuple):
    change: Change
    certain: bool
    """False if the run ended, or gave up, without learning whether the write took effect."""


class PastRun(NamedTuple):
    id: str
    module: str
    cluster: Cluster
    writes: list[PastWrite]
