"""Carries out changes, and says truthfully what became of each."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from typing import NamedTuple

from ..._common.errors import Failure
from ..._common.fields import Json
from ..._common.json_files import timestamp
from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.parallel import in_background, parallel
from ..._kube.reads import form_of_answers, get_object
from ..._model.decisions import Change, Create, Notice, Patch
from ..._model.view import View
from ..journal.write_ahead import WriteAhead
from ..plan import DEFERRED, DONE, ERROR, PLANNED, SUPERSEDED, UNKNOWN, Entry
from .dependencies import Dependencies
from .events import Events
from .messages import Messages, NotTold
from .polls import Polls
from .rechecks import Rechecks
from .requests import request_for

# After this many writes in a row have used up their retries, the server is taken to be down.
_FAILURES_UNTIL_SERVER_IS_DOWN = 3
_SECONDS_FOR_LAST_ANSWERS = 1.0


class _Stale(Exception):
    """What was judged is no longer so."""


class _TooLate(Exception):
    """The run must stop, and the write was waiting for its turn or for another attempt."""


class _Attempts:
    """What is known about one change's requests so far."""

    started = False
    may_have_acted = False


class _Outcome(NamedTuple):
    outcome: str
    note: str = ""
    error: str = ""


class Writer:
    """An entry that is still `planned` afterwards must be judged again."""

    def __init__(
        self,
        client: Client,
        ahead: WriteAhead | None,
        events: Events,
        rechecks: Rechecks,
        polls: Polls,
        messages: Messages | None,
    ) -> None:
        self.failure: Failure | None = None
        """Why no further write starts."""
        self._client = client
        self._ahead = ahead
        self._events = events
        self._rechecks = rechecks
        self._polls = polls
        self._messages = messages
        self._dependencies = Dependencies(client)
        self._failures_in_a_row = 0
        self._under_way: dict[Entry, _Attempts] = {}
        self._abandoned = False
        self._lock = threading.Lock()

    def stop_reason(self) -> str | None:
        if self.failure:
            return "the run stopped early"
        return "the `deadline` passed" if self._client.out_of_time else None

    def write_all(self, entries: Sequence[Entry], view: View) -> None:
        """Other threads do the work, so that an interruption, which comes to this one, cannot cut a step in two."""
        work = []
        try:
            work.append(in_background(lambda: self._write_all(entries, view)))
            work[0].result()
        except BaseException:
            self._stop(Failure("The task was interrupted.", reason="interrupted"))
            wait(work, timeout=_SECONDS_FOR_LAST_ANSWERS)
            with self._lock:
                self._abandoned = True
                for entry in (entry for entry, attempts in self._under_way.items() if attempts.started):
                    entry.settle(UNKNOWN, "The task was interrupted before the answer came.", "unavailable")
            raise

    def _write_all(self, entries: Sequence[Entry], view: View) -> None:
        if self._ahead and not self.stop_reason():
            self._ahead.expect(entries, view)
        if self._messages:
            self._messages.expect([entry.change for entry in entries])
        parallel(lambda entry: self._write(entry, view), entries, self._client.concurrency)
        try:
            if self._ahead:
                self._ahead.finish_round()
        except Failure as failure:
            self._stop(failure)

    def _write(self, entry: Entry, view: View) -> None:
        attempts = _Attempts()
        with self._lock:
            self._under_way[entry] = attempts
        outcome = self._outcome(entry.change, attempts, lambda unclear: self._clear(entry, attempts, unclear, view))
        with self._lock:
            del self._under_way[entry]
            if self._abandoned:  # the result has been made
                return
            entry.settle(*outcome)
            entry.time = timestamp() if attempts.started and entry.outcome != PLANNED else None
        if self._ahead:
            self._ahead.conclude(entry)
        if entry.outcome == DONE:
            self._events.record(entry.change)

    def _outcome(self, change: Change, attempts: _Attempts, before_attempt: Callable[[bool], None]) -> _Outcome:
        if reason := self.stop_reason():
            return _Outcome(DEFERRED, reason)
        try:
            return self._accepted(change, self._send(change, attempts, before_attempt))
        except _Stale:
            return _Outcome(PLANNED)
        except NotTold as why:
            if why.refusal:
                return _Outcome(ERROR, why.refusal.text, why.refusal.reason)
            return _Outcome(DEFERRED, "it was not in this run's message to its owner")
        except ApiError as error:
            self._count_failure(error)
            if not attempts.may_have_acted:
                return _refused(change, error)
            doubt, reason = str(error), error.reason_of_a_write
        except _TooLate as late:
            if not attempts.may_have_acted:
                return _Outcome(DEFERRED, str(late))
            doubt, reason = f"It was not tried again, because {late}.", "unavailable"
        except Failure as failure:  # of the journal or the login
            self._stop(failure)
            if not attempts.may_have_acted:
                return _Outcome(PLANNED)
            doubt, reason = str(failure), "unavailable"
        return _Outcome(UNKNOWN, f"{doubt} The write may have taken effect.", reason)

    def _send(self, change: Change, attempts: _Attempts, before_attempt: Callable[[bool], None]) -> Json:
        call, body = request_for(change)
        try:
            return self._client.request(
                call, body, accept=form_of_answers(change.obj.resource), before_attempt=before_attempt
            )
        except (ApiError, _Stale) as error:
            attempts.may_have_acted |= isinstance(error, ApiError) and error.call is call and error.may_have_acted
            if not attempts.may_have_acted or (isinstance(error, ApiError) and error.server_is_unusable):
                raise
            found = get_object(self._client, change.obj.resource, change.obj.namespace, change.obj.name)
            attempts.may_have_acted = False
            if not change.holds_in(found):
                raise
            return found or {}

    def _clear(self, entry: Entry, attempts: _Attempts, unclear: bool, view: View) -> None:
        """What must hold before each attempt."""
        change, attempts.may_have_acted = entry.change, unclear
        if not self.stop_reason():
            if self._ahead and not attempts.started and not self._ahead.record(entry):
                raise _Stale
            if self._messages and isinstance(change, Notice):
                self._messages.tell(change)
            if change.recheck and not self._rechecks.still_holds(change):
                raise _Stale
            if change.depends_on and not self._dependencies.still_holds(change.depends_on):
                raise _Stale
            if change.last_check and not change.last_check(view):
                raise _Stale
            if change.poll and not self._polls.still_holds(change.poll, change.obj):
                raise _Stale
        # Last, because each of those can take long.
        if reason := self.stop_reason():
            raise _TooLate(reason)
        attempts.started = True

    def _accepted(self, change: Change, answer: Json) -> _Outcome:
        self._failures_in_a_row = 0
        if isinstance(change, Create):
            change.obj.uid = answer["metadata"]["uid"]
        if isinstance(change, Patch) and not change.holds_in(answer or None):
            fields = ", ".join(".".join(edit.path) for edit in change.edits)
            cause = "its CRD lacks the field, or an admission webhook or policy sets it"
            return _Outcome(ERROR, f"The server accepted the patch and did not keep {fields}: {cause}.", "dropped")
        return _Outcome(DONE)

    def _count_failure(self, error: ApiError) -> None:
        with self._lock:
            self._failures_in_a_row = self._failures_in_a_row + 1 if error.server_is_unusable else 0
            if self._failures_in_a_row == _FAILURES_UNTIL_SERVER_IS_DOWN:
                stopped = f"Stopped after {_FAILURES_UNTIL_SERVER_IS_DOWN} writes in a row failed. {error}"
                self._stop(Failure(stopped, reason=error.reason))

    def _stop(self, failure: Failure) -> None:
        self.failure = self.failure or failure
        self._client.halted.set()


def _refused(change: Change, error: ApiError) -> _Outcome:
    if error.code == 409:
        return _Outcome(PLANNED)
    if error.object_is_missing:
        return _Outcome(SUPERSEDED, "it was already gone")
    if error.namespace_is_going and isinstance(change, Create):
        return _Outcome(SUPERSEDED, "its namespace was deleted meanwhile")
    reason = error.reason_of_a_write
    advice = f" This change also needs {change.also_needs}." if reason == "forbidden" and change.also_needs else ""
    return _Outcome(ERROR, f"{error}{advice}", reason)
