"""The one request function. It owns retries, back-off, the request rate and renewing credentials."""

from __future__ import annotations

import copy
import json
import math
import random
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime

from .._common.errors import Failure
from .._common.fields import Json
from .errors import ApiCall, ApiError
from .transport import Answer, Credential, Endpoint, NoAnswer, Transport

JSON = "application/json"
# A request is given up when its failures cost this much. Failures that are slow or unlikely to pass cost more.
_PATIENCE = 12
_COST_OF_TIMEOUT = _COST_OF_WEBHOOK = _COST_OF_NO_CONTACT = 4
_FIRST_WAIT, _LONGEST_WAIT, _LONGEST_RETRY_AFTER = 0.05, 1.5, 60.0


class _Turns:
    """Spaces requests evenly."""

    def __init__(self, max_qps: float) -> None:
        self._interval, self._next, self._lock = 1 / max_qps, 0.0, threading.Lock()

    def take(self) -> float:
        """When the next request may be sent, by `time.monotonic`."""
        with self._lock:
            turn = max(time.monotonic(), self._next)
            self._next = turn + self._interval
        return turn


class Client:
    """Safe to share between threads."""

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        timeout: float,
        concurrency: int,
        max_qps: float | None = None,
        deadline: float = math.inf,
    ) -> None:
        """From `deadline` on, by `time.monotonic`, no request is tried again."""
        self.server = endpoint.server
        self.context = endpoint.context
        self.concurrency = concurrency
        self.halted = threading.Event()
        """Once set, failed requests are not tried again."""
        self._endpoint = endpoint
        self.timeout = timeout
        self._transport = Transport(endpoint, self._login(), timeout, concurrency)
        self._lock = threading.Lock()
        self._turns = _Turns(max_qps) if max_qps else None
        self._waits_for_its_turn = True
        self._deadline = deadline
        self._date: str | None = None
        self._date_came = datetime.now(timezone.utc)
        self._reached = False

    def out_of_turn(self) -> Client:
        """One whose requests count against `max_qps`, and do not queue behind those that wait for their turn."""
        client = copy.copy(self)
        client._waits_for_its_turn = False  # noqa: SLF001
        return client

    def anew(self, max_qps: float | None, deadline: float) -> Client:
        """One for another module, with the same login and sockets."""
        client = copy.copy(self)
        client.halted, client._deadline = threading.Event(), deadline  # noqa: SLF001
        client._turns = _Turns(max_qps) if max_qps else None  # noqa: SLF001
        return client

    def close(self) -> None:
        self.halted.set()
        self._transport.close()

    def server_time(self) -> datetime:
        """The Date header of the latest answer."""
        try:
            moment = parsedate_to_datetime(self._date or "")
        except ValueError:
            raise Failure(f"{self.server} sends no Date header, and ages are judged by the server's clock.") from None
        return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)

    @property
    def clock_difference(self) -> timedelta:
        """By how much the server's clock is ahead of ours."""
        return self.server_time() - self._date_came

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def request(
        self,
        call: ApiCall,
        body: Json | None = None,
        *,
        accept: str = JSON,
        before_attempt: Callable[[bool], None] | None = None,
    ) -> Json:
        """Send a request until it gets a clear answer. Writes can be repeated because all of them are conditional.

        `before_attempt` is told whether an earlier attempt may have taken effect, and must raise once it is too late.
        """
        return self._request(call, body, accept, before_attempt, math.inf)[0]

    def request_within(self, call: ApiCall, most_bytes: float, *, accept: str) -> tuple[Json, int]:
        """The answer and its size. Raises TooLarge, without reading a larger one to its end."""
        return self._request(call, None, accept, None, most_bytes)

    def get_once(self, path: str, most_bytes: float) -> Answer:
        """For what the API server only passes on, whose errors and clock are not its own. Raises NoAnswer."""
        self._wait_for_turn(self._deadline)
        return self._transport.send("GET", path, {"Accept": JSON}, None, most_bytes)

    def _request(
        self,
        call: ApiCall,
        body: Json | None,
        accept: str,
        before_attempt: Callable[[bool], None] | None,
        most_bytes: float,
    ) -> tuple[Json, int]:
        headers = {"Accept": accept}
        if body is not None:
            headers["Content-Type"] = "application/merge-patch+json" if call.verb == "patch" else JSON
        data = None if body is None else json.dumps(body).encode()
        spent, unclear, just_renewed = 0, False, False
        while True:
            self._wait_for_turn(self._deadline if before_attempt else math.inf)
            if before_attempt:
                before_attempt(unclear)
            transport = self._transport
            try:
                answer = transport.send(call.method, call.path, headers, data, most_bytes)
                document = self._read(answer)
            except NoAnswer as silence:
                error, cost, wait = (
                    ApiError(call, self.server, 0, {}, str(silence), silence.reason),
                    self._cost(silence),
                    0.0,
                )
                unclear = unclear or silence.sent
            else:
                if answer.status < 300:
                    return document, len(answer.body)
                error = ApiError(call, self.server, answer.status, document, _excerpt(answer.body))
                cost, wait = _cost_of_refusal(error), _retry_after(answer)
                unclear = unclear or (answer.status >= 500 and not error.from_admission)
            just_renewed = error.code == 401 and not just_renewed and self._renew(transport)
            if just_renewed:
                continue
            spent += cost
            back_off = min(_FIRST_WAIT * 2**spent, _LONGEST_WAIT) * random.uniform(0.5, 1)
            error.may_have_acted = unclear
            if spent >= _PATIENCE or self.halted.wait(min(max(wait, back_off), self._deadline - time.monotonic())):
                raise error
            if self.out_of_time and not before_attempt:
                raise error.past_deadline()

    def _read(self, answer: Answer) -> Json:
        self._reached = True
        try:
            document = json.loads(answer.body)
        except ValueError:
            document = None
        if answer.status >= 300:
            return document if isinstance(document, dict) else {}
        if not isinstance(document, dict):
            raise NoAnswer("the answer is not JSON. Is this a Kubernetes API server?", final=self._date is None)
        if date := answer.headers.get("Date"):
            self._date, self._date_came = date, datetime.now(timezone.utc)
        return document

    def _cost(self, silence: NoAnswer) -> int:
        if silence.final:
            return _PATIENCE
        if silence.timed_out:
            return _COST_OF_TIMEOUT
        return 1 if silence.sent or self._reached else _COST_OF_NO_CONTACT

    def _login(self) -> Credential:
        try:
            return self._endpoint.login()
        except Failure as failure:
            failure.reason = "unauthorized"
            raise

    def _renew(self, refused: Transport) -> bool:
        """Log in again, once for all the threads that were refused. False if that gives nothing new."""
        with self._lock:
            if self._transport is refused:
                credential = self._login()
                if credential == refused.credential:
                    return False
                self._transport = Transport(self._endpoint, credential, self.timeout, self.concurrency)
        return True

    def _wait_for_turn(self, until: float) -> None:
        if self._turns and (turn := self._turns.take()) and self._waits_for_its_turn:
            self.halted.wait(min(turn, until) - time.monotonic())


def _cost_of_refusal(error: ApiError) -> int:
    if error.code in (408, 429) or error.code >= 500:
        return _COST_OF_WEBHOOK if error.from_admission else 1
    return _PATIENCE


def _retry_after(answer: Answer) -> float:
    seconds = answer.headers.get("Retry-After", "").strip()
    return min(float(seconds), _LONGEST_RETRY_AFTER) if seconds.isdecimal() else 0.0


def _excerpt(body: bytes) -> str:
    return " ".join(body[:200].decode(errors="replace").split()) or "no reason given"
