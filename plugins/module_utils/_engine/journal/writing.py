"""Appends to a journal: each write before it is sent, and its outcome after."""

from __future__ import annotations

import itertools
import json
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._common.json_files import timestamp
from ..._model.decisions import Change, Create, Patch
from ..._model.view import Cluster
from ..plan import ERROR, PLANNED, SUPERSEDED, UNKNOWN, Entry, describe
from .files import FORMAT, VERSION, open_to_append


def new_run_name() -> str:
    return f"{timestamp().replace('-', '').replace(':', '')}-{os.urandom(4).hex()}"


class Journal:
    """Safe to share between threads. A run that writes nothing adds no line."""

    def __init__(self, path: str, module: str, cluster: Cluster, run: str | None = None) -> None:
        self.run = run or new_run_name()
        self.used = False
        self._path = path
        self.start: Json = {"event": "start", "module": module, "cluster": cluster._asdict()}
        """The run's first line, which is written with its first write."""
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._waiting: deque[bytes] = deque()
        self._failure: Failure | None = None
        with self._failing():
            self._file = open_to_append(path, self.run)
        self.least_batch = self._file.least_batch

    def close(self) -> None:
        """After an interruption, threads may still be at work. They add nothing more."""
        with suppress(Failure):
            self.flush()
        with self._lock:
            self._failure = self._failure or Failure(f"The journal {self._path} has been closed.")
            self._file.close()

    def check(self) -> None:
        if self._failure:
            raise self._failure

    def intend(self, writes: Sequence[tuple[Change, bytes | None]]) -> list[int]:
        """Record changes in the store, each deletion with its manifest as JSON, and return their numbers."""
        numbers = [next(self._numbers) for _write in writes]
        for number, (change, manifest) in zip(numbers, writes, strict=True):
            line = self._line({"event": "intent", "write": number, **_intent(change)})
            self._waiting.append(line[:-2] + b', "manifest": ' + manifest + b"}\n" if manifest else line)
        self.flush()
        return numbers

    def conclude(self, number: int, change: Change, entry: Entry) -> None:
        """Record an outcome, which reaches the store with the next flush."""
        outcome = SUPERSEDED if entry.outcome == PLANNED else entry.outcome
        record = {"event": "outcome", "write": number, "outcome": outcome, "uid": change.obj.uid}
        if outcome == UNKNOWN:  # to a reader of version 1, an error is a write that may have taken effect
            record.update(outcome=ERROR, unknown=True)
        record.update({key: text for key, text in (("detail", entry.note), ("reason", entry.error)) if text})
        self._waiting.append(self._line(record))

    def flush(self) -> None:
        with self._lock:
            self.check()
            data = b"".join(self._waiting.popleft() for _line in range(len(self._waiting)))
            if not data:
                return
            with self._failing():
                data = data if self.used else self._opening() + data
                self.used = True
                self._file.append(data)

    def _line(self, record: Json) -> bytes:
        header = {"format": FORMAT, "version": VERSION, "run": self.run, "time": timestamp()}
        return json.dumps({**header, **record}).encode() + b"\n"

    def _opening(self) -> bytes:
        if self._file.may_end_torn():
            return b"\n" + self._line({**self.start, "after_torn_line": True})
        return self._line(self.start)

    @contextmanager
    def _failing(self) -> Iterator[None]:
        """After one failure nothing more is added, so that the journal has no gap."""
        try:
            yield
        except Failure as failure:
            self._failure = failure
        except OSError as error:
            self._failure = Failure(f"Cannot write `journal` {self._path}: {error.strerror}.")
        self.check()


def _intent(change: Change) -> Json:
    record = {
        "action": change.action,
        **describe(change),
        **change.particulars(),
        "plural": change.obj.resource.plural,
        "resource_version": change.obj.version or None,
        "undoable": change.undoable and not change.irreversible,
    }
    if change.step:
        record["step"] = change.step._asdict()
    if change.despite_kept_namespace:
        record["despite_kept_namespace"] = True
    if isinstance(change, Patch):
        record["edits"] = [edit._asdict() for edit in change.edits]
        record.update({"exact": True} if change.exact else {})
    elif isinstance(change, Create):
        record["body"] = change.body
    return record
