"""Runs requests on a bounded number of threads."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def parallel(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Like `map`, in order. After an exception or Ctrl-C no further item starts.

    A ThreadPoolExecutor would hold a Future for each of 100,000 items, and finish them all before the process exits.
    """
    if len(items) <= 1 or threads == 1:
        return [work(item) for item in items]
    results: list[Any] = [None] * len(items)
    failures: list[BaseException] = []
    indexes, lock = iter(range(len(items))), threading.Lock()

    def worker() -> None:
        try:
            while not failures:
                with lock:
                    index = next(indexes, None)
                if index is None:
                    return
                results[index] = work(items[index])
        except BaseException as error:
            failures.append(error)

    workers = [threading.Thread(target=worker, daemon=True) for _thread in range(min(threads, len(items)))]
    try:
        for thread in workers:
            thread.start()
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
