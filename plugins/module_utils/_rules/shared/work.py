"""What the reapers know of any work that runs to its end, whatever its kind."""

from __future__ import annotations

from datetime import datetime
from typing import Protocol

COMPLETED, FAILED = "completed", "failed"


class Work(Protocol):
    @property
    def state(self) -> str | None:
        """COMPLETED, FAILED, or None if it has not finished."""

    @property
    def finished(self) -> datetime | None: ...

    @property
    def own_ttl(self) -> str | None:
        """The field that makes its own controller remove it."""

    @property
    def generate_name(self) -> str | None: ...
