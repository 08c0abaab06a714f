"""The memory of a playbook with all of its workers. Pages that they share count once."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def watched(command: str) -> Iterator[list[float]]:
    """Megabytes, once a second, of those descendants of this process that run the command."""
    samples: list[float] = []
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(1):
            samples.append(_megabytes(os.getpid(), command))

    (thread := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        ended.set()
        thread.join()


def _megabytes(pid: int, command: str) -> float:
    total, process = 0.0, Path(f"/proc/{pid}")
    with suppress(OSError):  # it has ended meanwhile
        for child in (process / f"task/{pid}/children").read_text().split():
            total += _megabytes(int(child), command)
        if command in (process / "cmdline").read_text():
            total += sum(map(int, re.findall(r"^Pss: *(\d+)", (process / "smaps_rollup").read_text(), re.M))) / 1024
    return total
