"""Gets each write into the journal before it is sent."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Sequence

from ..._kube.client import Client
from ..._model.decisions import Delete
from ..._model.view import View
from ..plan import PLANNED, SUPERSEDED, Entry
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
        self._batch_size = 2 * client.concurrency - 1
        self._lock = threading.Lock()
        self._upcoming: deque[Entry] = deque()
        self._numbers: dict[Entry, int] = {}
        self._claimed: set[Entry] = set()

    def expect(self, entries: Sequence[Entry], view: View) -> None:
        """These are about to be written, in this order."""
        self._upcoming, self._claimed = deque(entries), set()
        self.manifests.prefetch(view, [entry.change.obj for entry in entries if isinstance(entry.change, Delete)])

    def record(self, entry: Entry) -> bool:
        """False if the object to delete has changed or gone, so that its manifest is not the one that was judged."""
        if entry not in self._numbers:
            if not (self._is_at_hand(entry) or entry in self._claimed or self.manifests.fetch(entry.change.obj)):
                return False
            with self._lock:
                if entry not in self._numbers:
                    self._record_batch([entry])
        elif len(self._numbers) < 2 * self._batch_size and self._upcoming and self._lock.acquire(blocking=False):
            try:
                self._record_batch([])
            finally:
                self._lock.release()
        return True

    def conclude(self, entry: Entry) -> None:
        if number := self._numbers.pop(entry, None):
            self.journal.conclude(number, entry, SUPERSEDED if entry.outcome == PLANNED else entry.outcome)

    def finish_round(self) -> None:
        for entry in list(self._numbers):  # recorded ahead while their threads were already giving them up
            self.conclude(entry)
        self.journal.flush()

    def _is_at_hand(self, entry: Entry) -> bool:
        return not isinstance(entry.change, Delete) or self.manifests.has(entry.change.obj)

    def _record_batch(self, batch: list[Entry]) -> None:
        self.journal.check()  # a batch that failed has used up its manifests
        self._claimed.update(batch)
        while self._upcoming and len(batch) < self._batch_size:
            entry = self._upcoming.popleft()
            if entry not in self._claimed and entry.outcome == PLANNED and self._is_at_hand(entry):
                self._claimed.add(entry)
                batch.append(entry)
        changes = [entry.change for entry in batch]
        manifests = [self.manifests.take(change.obj) if isinstance(change, Delete) else None for change in changes]
        self._numbers.update(zip(batch, self.journal.intend(list(zip(changes, manifests, strict=True))), strict=True))
