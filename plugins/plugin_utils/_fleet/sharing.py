"""How runs keep out of each other's way in a folder, and tell which of them are alive."""

from __future__ import annotations

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TypeVar

from ...module_utils._common.errors import Failure
from ...module_utils._common.files import read_text
from ...module_utils._common.stores.s3 import S3
from . import this_run

T = TypeVar("T")
_RUN, _OWNER, _DONE = ".run-", ".owner", ".done-"
_BEAT_SECONDS, DEAD_AFTER_SECONDS = 10, 60


class Locks:
    """On a disk. A lock ends with its run, so none goes stale, and a later run may use the folder again."""

    def __init__(self, records: str) -> None:
        self._records = records

    def reserve(self) -> bool:
        """Make the folder, unless it is there."""
        with suppress(FileExistsError):
            os.mkdir(os.path.dirname(self._records))
            return True
        return False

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
        for name in os.listdir(self._records):
            if name.startswith(_RUN) and not self.is_alive(name.removeprefix(_RUN)):
                with suppress(OSError):
                    os.unlink(os.path.join(self._records, name))
        this_run.keep_open(self._lock(_RUN + this_run.ID))

    def at_work(self) -> AbstractContextManager[None]:
        """Around each task."""
        return nullcontext()

    def is_alive(self, run: str) -> bool:
        try:
            with open(os.path.join(self._records, _RUN + os.path.basename(run)), "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def keeps_its_hosts(self, run: str) -> bool:
        return self.is_alive(run)

    def any_alive(self) -> bool:
        names = os.listdir(self._records) if os.path.isdir(self._records) else ()
        return any(self.is_alive(name.removeprefix(_RUN)) for name in names if name.startswith(_RUN))

    def changed_during_this_run(self, path: str) -> bool:
        return os.path.getmtime(path) > os.path.getmtime(os.path.join(self._records, _RUN + this_run.ID))

    def report(self, write: Callable[[], T]) -> T:
        """So that of several runs, the last to look at the folder is the last to write its report."""
        with self.exclusive() if os.path.isdir(self._records) else nullcontext():
            return write()

    def _lock(self, name: str) -> int:
        try:
            descriptor = os.open(os.path.join(self._records, name), os.O_RDWR | os.O_CREAT, 0o666)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        except OSError as error:
            raise Failure(f"Cannot lock the folder {self._records}: {error.strerror}.") from None
        return descriptor


class Heartbeats:
    """In a bucket, where nothing is locked or removed. So a folder serves one run, or the slices of one AWX job."""

    def __init__(self, records: str, slice_of: int | None) -> None:
        self._records, self._folder, self._store = records, os.path.dirname(records), S3()
        self._owner = this_run.ID if slice_of is None else f"job {slice_of}"

    def reserve(self) -> bool:
        marker = os.path.join(self._records, _OWNER)
        # The folder is looked at first for what was copied here, and for a store that ignores conditions.
        is_ours = not self._store.has_folder(self._folder) and self._store.create(marker, self._owner.encode())
        if is_ours or (self._store.has_file(marker) and read_text(marker, "the folder's owner", 1000) == self._owner):
            this_run.remember("yes", "reserved", self._folder)
        return self._is_reserved

    def exclusive(self) -> AbstractContextManager[None]:
        return nullcontext()

    def announce(self) -> None:
        if not self._is_reserved:
            with this_run.exclusive():
                if not (self._is_reserved or self.reserve()):
                    raise Failure(
                        f"Another run has used {self._folder}, and a folder in a bucket serves one run. Nothing was "
                        "done. Set `fleetkeep_report_root`, which gives each run a folder of its own."
                    )
        self._beat()

    @contextmanager
    def at_work(self) -> Iterator[None]:
        done = threading.Event()

        def beat() -> None:
            while not done.wait(1):
                with suppress(Failure):  # the task's own requests will say so
                    self._beat()

        self._beat()
        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def is_alive(self, run: str) -> bool:
        age = 0 if run == this_run.ID else self._store.age(os.path.join(self._records, _RUN + os.path.basename(run)))
        return age is not None and age < DEAD_AFTER_SECONDS

    def keeps_its_hosts(self, run: str) -> bool:
        return bool(run)

    def changed_during_this_run(self, path: str) -> bool:
        return True

    def report(self, write: Callable[[], T]) -> T:
        """A slice that ends meanwhile may have written a newer report, which this one would replace. So it repeats."""
        self._store.write({os.path.join(self._records, _DONE + this_run.ID): []})
        done = self._done()
        while True:
            written, before, done = write(), done, self._done()
            if done == before:
                return written

    @property
    def _is_reserved(self) -> bool:
        return bool(this_run.recall("reserved", self._folder))

    def _beat(self) -> None:
        """Whichever of the run's tasks is first does it."""
        if self._is_reserved and this_run.remember("done", "beat", self._folder, time.time() // _BEAT_SECONDS):
            self._store.write({os.path.join(self._records, _RUN + this_run.ID): []})

    def _done(self) -> list[str]:
        return [name for name in self._store.listing(self._records).files if name.startswith(_DONE)]
