"""Carries out changes, and says truthfully what became of each."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.parallel import parallel
from ..._kube.reads import get_object
from ..._model.decisions import Create, Patch
from ..._model.view import View
from ..journal.write_ahead import WriteAhead
from ..journal.writing import Journal
from ..plan import DEFERRED, DONE, ERROR, SUPERSEDED, Entry
from .dependencies import Dependencies
from .events import Events
from .requests import request_for

# After this many writes in a row have used up their retries, the server is taken to be down.
_FAILURES_UNTIL_SERVER_IS_DOWN = 3


class _Stale(Exception):
    """What was judged is no longer so."""


class _TooLate(Exception):
    """The deadline passed while the write waited for its turn."""


class _Attempts:
    """What is known about one change's requests so far."""

    started = False
    may_have_acted = False


class Writer:
    """An entry that is still `planned` afterwards must be judged again."""

    def __init__(self, client: Client, journal: Journal | None, events: Events | None, deadline: float | None) -> None:
        self.failure: str | None = None
        """Why no further write starts."""
        self._client = client
        self._ahead = WriteAhead(journal, client) if journal else None
        self._events = events
        self._deadline = deadline
        self._dependencies = Dependencies(client)
        self._failures_in_a_row = 0
        self._lock = threading.Lock()

    def stop_reason(self) -> str | None:
        if self.failure:
            return "the run stopped early"
        if self._deadline is not None and time.monotonic() >= self._deadline:
            return "the `deadline` passed"
        return None

    def write_all(self, entries: Sequence[Entry], view: View) -> None:
        if self._ahead and not self.stop_reason():
            self._ahead.expect(entries, view)
        parallel(self._write, entries, self._client.concurrency)
        try:
            if self._ahead:
                self._ahead.finish_round()
        except Failure as failure:
            self._stop(str(failure))

    def _write(self, entry: Entry) -> None:
        attempts = _Attempts()
        try:
            if reason := self.stop_reason():
                entry.settle(DEFERRED, reason)
            else:
                self._send(entry, attempts)
        except Failure as failure:  # of the journal or the login
            self._stop(str(failure))
            if attempts.may_have_acted:
                entry.settle(ERROR, f"{failure} The write may have taken effect.", "unavailable")
        if self._ahead:
            self._ahead.conclude(entry)
        if self._events and entry.outcome == DONE:
            self._events.record(entry.change)

    def _send(self, entry: Entry, attempts: _Attempts) -> None:
        change = entry.change
        call, body = request_for(change)
        try:
            try:
                answer = self._client.request(
                    call, body, before_attempt=lambda unclear: self._clear(entry, attempts, unclear)
                )
            except (ApiError, _Stale) as error:
                hopeless = isinstance(error, ApiError) and error.server_is_unusable
                attempts.may_have_acted |= isinstance(error, ApiError) and error.call is call and error.may_have_acted
                if hopeless or not attempts.may_have_acted:
                    raise
                found = get_object(self._client, change.obj.resource, change.obj.namespace, change.obj.name)
                attempts.may_have_acted = False
                if not change.holds_in(found):
                    raise
                answer = found or {}
        except _TooLate as reason:
            entry.settle(DEFERRED, str(reason))
        except _Stale:
            pass
        except ApiError as error:
            self._refused(entry, error, attempts.may_have_acted)
        else:
            self._accepted(entry, answer)

    def _clear(self, entry: Entry, attempts: _Attempts, unclear: bool) -> None:
        """What must hold before each attempt."""
        attempts.may_have_acted = unclear
        if not attempts.started:
            if reason := self.stop_reason():
                raise _TooLate(reason)
            attempts.started = True
            if self._ahead and not self._ahead.record(entry):
                raise _Stale
        if entry.change.depends_on and not self._dependencies.still_holds(entry.change.depends_on):
            raise _Stale

    def _accepted(self, entry: Entry, answer: Json) -> None:
        change = entry.change
        self._failures_in_a_row = 0
        if isinstance(change, Create):
            change.obj.uid = answer["metadata"]["uid"]
        if isinstance(change, Patch) and not change.holds_in(answer or None):
            fields = ", ".join(".".join(edit.path) for edit in change.edits)
            cause = "its CRD lacks the field, or an admission webhook or policy sets it"
            entry.settle(ERROR, f"The server accepted the patch and did not keep {fields}: {cause}.", "dropped")
        else:
            entry.settle(DONE)

    def _refused(self, entry: Entry, error: ApiError, may_have_acted: bool) -> None:
        change = entry.change
        with self._lock:
            self._failures_in_a_row = self._failures_in_a_row + 1 if error.server_is_unusable else 0
            if self._failures_in_a_row == _FAILURES_UNTIL_SERVER_IS_DOWN:
                self._stop(f"Stopped after {_FAILURES_UNTIL_SERVER_IS_DOWN} writes in a row failed. {error}")
        if error.code == 409:
            return
        if error.object_is_missing:
            entry.settle(SUPERSEDED, "it was already gone")
        elif error.namespace_is_going and isinstance(change, Create):
            entry.settle(SUPERSEDED, "its namespace was deleted meanwhile")
        else:
            reason = _reason(error)
            advice = (
                f" This change also needs {change.also_needs}." if reason == "forbidden" and change.also_needs else ""
            )
            doubt = " The write may have taken effect." if may_have_acted else ""
            entry.settle(ERROR, f"{error}{advice}{doubt}", reason)

    def _stop(self, failure: str) -> None:
        self.failure = self.failure or failure
        self._client.halted.set()


def _reason(error: ApiError) -> str:
    if error.from_admission:
        return "blocked_by_admission"
    if error.namespace_is_going:
        return "namespace_gone"
    if error.code in (401, 403):
        return "unauthorized" if error.code == 401 else "forbidden"
    return "unavailable" if error.server_is_unusable else "rejected"
