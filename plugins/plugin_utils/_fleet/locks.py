"""Tells which of the runs that have used a folder are still alive. A lock ends with its run, so none goes stale."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ...module_utils._common.errors import Failure
from . import this_run

_PREFIX = ".run-"


class Locks:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """For a moment, against every other run and task."""
        descriptor = self._lock(".lock")
        try:
            yield
        finally:
            os.close(descriptor)

    def announce(self) -> None:
        """Make this run count as alive here until it ends. Call it within `exclusive`."""
        if self.is_alive(this_run.ID):
            return
        for name in os.listdir(self._folder):
            if name.startswith(_PREFIX) and not self.is_alive(name.removeprefix(_PREFIX)):
                with suppress(OSError):
                    os.unlink(os.path.join(self._folder, name))
        this_run.keep_open(self._lock(_PREFIX + this_run.ID))

    def announced_at(self) -> float:
        """By the file system's clock."""
        return os.path.getmtime(os.path.join(self._folder, _PREFIX + this_run.ID))

    def is_alive(self, run: str) -> bool:
        try:
            with open(os.path.join(self._folder, _PREFIX + os.path.basename(run)), "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def any_alive(self) -> bool:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else ()
        return any(self.is_alive(name.removeprefix(_PREFIX)) for name in names if name.startswith(_PREFIX))

    def _lock(self, name: str) -> int:
        try:
            descriptor = os.open(os.path.join(self._folder, name), os.O_RDWR | os.O_CREAT, 0o666)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            raise Failure(f"Cannot lock the folder {self._folder}: {error.strerror}.") from None
        return descriptor
