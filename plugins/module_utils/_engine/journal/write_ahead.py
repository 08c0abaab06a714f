"""Gets each write into the journal before it is sent."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Sequence

from ..._kube.client import Client
from ..._model.decisions import CascadedDelete, Change, Delete
from ..._model.view import View
from ..plan import PLANNED, Entry
from .manifests import Manifests
from .writing import Journal


class WriteAhead:
    """Safe to share between threads.

    Syncing the disk for each write would cost more than the write. So writes are recorded in batches, a little
    ahead of those in flight, by whichever thread notices that few are left.
    """

    def __init__(self, journal: Journal, client: Client) -> None:
        self.journal = journal
        self.manifests = Manifests(client)
        self._batch_size = max(2 * client.concurrency - 1, journal.least_batch)
        self._lock = threading.Lock()
        self._upcoming: deque[Entry] = deque()
        self._numbers: dict[Entry, list[tuple[int, Change]]] = {}
        self._claimed: set[Entry] = set()

    def expect(self, entries: Sequence[Entry], view: View) -> None:
        """These are about to be written, in this order."""
        self._upcoming, self._claimed = deque(entries), set()
        self.manifests.prefetch(view, [entry.change.obj for entry in entries if isinstance(entry.change, Delete)])

    def record(self, entry: Entry) -> bool:
        """False if the object to delete has changed or gone, so that its manifest is not the one that was judged."""
        if entry not in self._numbers:
            change = entry.change
            if not (self._has_manifest(change) or entry in self._claimed or self.manifests.fetch(change.obj)):
                return False
            dependents = [
                (CascadedDelete(obj, "taken_along", f"it goes with {change.obj}", goes_with=change.obj.uid), manifest)
                for obj in change.dependents.journaled
                if (manifest := self.manifests.current(obj))
            ]
            with self._lock:
                if entry not in self._numbers:
                    self._record_batch([entry], dependents)
        elif len(self._numbers) < 2 * self._batch_size and self._upcoming and self._lock.acquire(blocking=False):
            try:
                self._record_batch([], [])
            finally:
                self._lock.release()
        return True

    def conclude(self, entry: Entry) -> None:
        for number, change in self._numbers.pop(entry, ()):
            self.journal.conclude(number, change, entry)

    def finish_round(self) -> None:
        for entry in list(self._numbers):  # recorded ahead while their threads were already giving them up
            self.conclude(entry)
        self.journal.flush()

    def _has_manifest(self, change: Change) -> bool:
        return not isinstance(change, Delete) or self.manifests.has(change.obj)

    def _record_batch(self, batch: list[Entry], dependents: Sequence[tuple[Change, bytes]]) -> None:
        """`dependents` are those of the first entry."""
        self.journal.check()  # a batch that failed has used up its manifests
        self._claimed.update(batch)
        while self._upcoming and len(batch) < self._batch_size:
            entry = self._upcoming.popleft()
            is_at_hand = self._has_manifest(entry.change) and not entry.change.dependents.journaled
            if entry not in self._claimed and entry.outcome == PLANNED and is_at_hand:
                self._claimed.add(entry)
                batch.append(entry)
        writes = [(entry, entry.change, self._manifest(entry.change)) for entry in batch]
        writes[1:1] = [(batch[0], change, manifest) for change, manifest in dependents]
        numbered: dict[Entry, list[tuple[int, Change]]] = {entry: [] for entry in batch}
        numbers = self.journal.intend([(change, manifest) for _entry, change, manifest in writes])
        for number, (entry, change, _manifest) in zip(numbers, writes, strict=True):
            numbered[entry].append((number, change))
        self._numbers.update(numbered)

    def _manifest(self, change: Change) -> bytes | None:
        return self.manifests.take(change.obj) if isinstance(change, Delete) else None
