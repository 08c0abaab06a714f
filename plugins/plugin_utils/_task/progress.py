"""Shows that a long task is alive."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ansible.utils.display import Display

INTERVAL_SECONDS = 10


@contextmanager
def showing_progress(label: str, describe: Callable[[], str]) -> Iterator[None]:
    finished, start = threading.Event(), time.monotonic()

    def tick() -> None:
        while not finished.wait(INTERVAL_SECONDS):
            Display().display(f"{label}: {describe()} ({time.monotonic() - start:.0f} s)")

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
