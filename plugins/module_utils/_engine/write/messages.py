"""Sees to it that an owner has been told before the first of their objects is marked."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.parallel import parallel
from ..._kube.reads import form_of_answers
from ..._model.decisions import Change, Notice
from ..._model.scope import Scope
from ..._options.routes import Destination, Routes
from ..announcements import Announcement, Refusal, Sender
from .requests import request_for


class NotTold(Exception):
    def __init__(self, refusal: Refusal | None) -> None:
        """Without one, it only has to wait for the next run's message."""
        self.refusal = refusal


def unmarkable(client: Client, notices: Sequence[Notice]) -> dict[str, Refusal]:
    """By UID: those whose mark the server refuses in a dry run. Their owners would be told again by every run."""

    def refusal(notice: Notice) -> Refusal | None:
        call, body = request_for(notice)
        try:
            client.request(
                call._replace(path=f"{call.path}&dryRun=All"), body, accept=form_of_answers(notice.obj.resource)
            )
        except ApiError as error:
            return None if error.code == 409 else Refusal(error.reason_of_a_write, str(error))
        return None

    found = zip(notices, parallel(refusal, notices, client.concurrency), strict=True)
    return {str(notice.obj.uid): why for notice, why in found if why}


class Messages:
    """Safe to share between threads. One message is sent at a time."""

    def __init__(
        self, client: Client, routes: Routes, sender: Sender, told: Mapping[str, Sequence[str]] | None
    ) -> None:
        """With `told`, the messages have been sent already. It has the `Refusal`, or nothing, for each UID in them."""
        self._client, self._routes, self._sender, self._may_send = client, routes, sender, told is None
        self._lock = threading.Lock()
        self._untold: dict[tuple[Destination | None, str | None], list[Notice]] = defaultdict(list)
        self._outcomes = {uid: Refusal(*why) if why else None for uid, why in (told or {}).items()}

    def expect(self, changes: Sequence[Change]) -> None:
        """These are about to be written."""
        self._untold.clear()
        for change in changes:
            if self._may_send and isinstance(change, Notice) and change.obj.uid not in self._outcomes:
                self._untold[self._reader(change)].append(change)

    def tell(self, notice: Notice) -> None:
        uid, (destination, owner) = str(notice.obj.uid), self._reader(notice)
        with self._lock:
            if destination and (notices := self._untold.pop((destination, owner), None)):
                self._outcomes.update(refused := unmarkable(self._client, notices))
                if told := [Announcement.of(one) for one in notices if one.obj.uid not in refused]:
                    self._outcomes.update(
                        dict.fromkeys((one.uid for one in told), self._sender.send(destination, told))
                    )
        if uid not in self._outcomes or self._outcomes[uid]:
            raise NotTold(self._outcomes.get(uid))

    def _reader(self, notice: Notice) -> tuple[Destination | None, str | None]:
        return self._routes.destination(notice.cause.owner, Scope.namespace_of(notice.obj)), notice.cause.owner
