"""Keeps the poll that many writes share less than five seconds old, without a request for each write."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..._common.errors import Failure
from ..._model.decisions import Poll
from ..._model.objects import Obj
from ..._model.view import View

# Ages count from the start of a read. The fifth second is for the write to reach the server.
_RENEW_AFTER_SECONDS, _TOO_OLD_SECONDS = 2.0, 4.0
_ATTEMPTS = 4


@dataclass(slots=True)
class _Answer:
    lock: threading.Lock = field(default_factory=threading.Lock)
    started: float = -math.inf
    is_affected: Callable[[Obj[Any]], bool] = bool


class Polls:
    """Safe to share between threads. One of them renews an answer, and the others go on writing until it is too old."""

    def __init__(self, view: View, clock: Callable[[], float] = time.monotonic) -> None:
        self._view, self._clock = view, clock
        self._answers: dict[tuple[Poll, str | None], _Answer] = {}
        self._by_namespace = False

    def still_holds(self, poll: Poll, obj: Obj[Any]) -> bool:
        for _attempt in range(_ATTEMPTS):
            namespace = obj.namespace if self._by_namespace else None
            answer = self._answers.get((poll, namespace)) or self._answers.setdefault((poll, namespace), _Answer())
            age = self._clock() - answer.started
            if age > _RENEW_AFTER_SECONDS and answer.lock.acquire(blocking=age > _TOO_OLD_SECONDS):
                try:
                    self._renew(answer, poll, obj, namespace)
                finally:
                    answer.lock.release()
            if self._clock() - answer.started <= _TOO_OLD_SECONDS:
                return not answer.is_affected(obj)
        raise Failure(
            f"The last check before a deletion took over {_TOO_OLD_SECONDS:g} seconds {_ATTEMPTS} times, so it could "
            "miss a new claim. Run again when the API server is less busy.",
            reason="unavailable",
        )

    def _renew(self, answer: _Answer, poll: Poll, obj: Obj[Any], namespace: str | None) -> None:
        start = self._clock()
        if start - answer.started <= _RENEW_AFTER_SECONDS or (self._by_namespace and obj.namespace != namespace):
            return  # another thread has just read it, or has found that a read of the whole cluster is too slow
        try:
            answer.is_affected = poll(self._view, namespace)
        except Failure as failure:
            raise Failure(f"The last check before a deletion failed. {failure}", reason=failure.reason) from None
        answer.started = start
        self._by_namespace |= self._clock() - start > _RENEW_AFTER_SECONDS
