"""Runs requests on a bounded number of threads."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_LOOK_EVERY_SECONDS, _SHORT_ENOUGH_SECONDS = 0.1, 1.0


def parallel(work: Callable[[T], R], items: Sequence[T], threads: int, *, sparingly: bool = False) -> list[R]:
    """Like `map`, in order. After an exception or Ctrl-C no further item starts.

    `sparingly` adds threads one at a time, while at the pace so far the rest would take more than a second to begin.

    A ThreadPoolExecutor would hold a Future for each of 100,000 items, and finish them all before the process exits.
    """
    if len(items) <= 1 or threads == 1:
        return [work(item) for item in items]
    results: list[Any] = [None] * len(items)
    failures: list[BaseException] = []
    workers: list[threading.Thread] = []
    begun, start, lock, ending = 0, time.monotonic(), threading.Lock(), threading.Event()

    def worker() -> None:
        nonlocal begun
        try:
            while not failures:
                with lock:
                    index, begun = begun, begun + 1
                if index >= len(items):
                    return
                results[index] = work(items[index])
        except BaseException as error:
            failures.append(error)
        finally:
            ending.set()

    def falls_behind() -> bool:
        while not ending.wait(_LOOK_EVERY_SECONDS):
            if (time.monotonic() - start) * (len(items) - begun) > _SHORT_ENOUGH_SECONDS * begun:
                return True
        return False

    try:
        while len(workers) < min(threads, len(items)) and (not (sparingly and workers) or falls_behind()):
            workers.append(threading.Thread(target=worker, daemon=True))
            workers[-1].start()
        for thread in workers:
            thread.join()
    except BaseException as interruption:
        failures.append(interruption)
        raise
    if failures:
        raise failures[0]
    return results


def in_background(work: Callable[[], R]) -> Future[R]:
    """On a thread that does not keep the process from exiting."""
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
