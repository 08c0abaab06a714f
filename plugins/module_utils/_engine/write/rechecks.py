"""Runs the rules again just before a write that rests on many objects, such as "nothing uses it"."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from ..._common.errors import Failure
from ..._model.decisions import Change
from ..plan import Plan

_FRESH_SECONDS = 1.0


class Rechecks:
    """A judgement serves for as long as it took to make. So half of the time is left for writes, on any cluster."""

    def __init__(self, judge_anew: Callable[[], Plan]) -> None:
        self._judge_anew = judge_anew
        self._lock = threading.Lock()
        self._good_until = 0.0
        self._changes: dict[tuple[object, ...], Change] = {}
        self._failure: Failure | None = None

    def still_holds(self, change: Change) -> bool:
        with self._lock:
            if not self._failure and (start := time.monotonic()) >= self._good_until:
                try:
                    self._changes = {entry.change.key: entry.change for entry in self._judge_anew().entries}
                except Failure as failure:
                    self._failure = Failure(
                        f"The last check before a deletion failed. {failure}", reason=failure.reason
                    )
                end = time.monotonic()
                self._good_until = end + max(end - start, _FRESH_SECONDS)
            if self._failure:
                raise self._failure
            fresh = self._changes.get(change.key)
        return fresh is not None and fresh.obj.uid == change.obj.uid and fresh.dependents.within(change.dependents)
