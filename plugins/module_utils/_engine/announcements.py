"""Tells owners what will happen to their objects: one message for each owner and destination."""

from __future__ import annotations

import re
import threading
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from .._common import apprise_urls
from .._common.errors import Failure
from .._common.text import IN_A_DOMAIN, disarmed
from .._model.decisions import Notice
from .._model.marks import not_before
from .._model.objects import Resource, counted
from .._model.scope import Scope
from .._model.view import Cluster
from .._options.routes import Destination
from . import webhook

_ATTEMPTS_WHILE_BUSY = 5
_SLOW_SECONDS, _SLOW_FAILURES_UNTIL_IT_IS_DOWN = 3, 3
_QUOTED_DOT = '"."'
_AS_PLAIN_TEXT = {"parse": "none", "link_names": False, "unfurl_links": False, "unfurl_media": False}


class Announcement(NamedTuple):
    """Of one notice. It holds only JSON, because those of several modules meet on the controller."""

    uid: str
    owner: str | None
    namespace: str | None
    resource: Sequence[str]
    verb: str
    until: str
    text: str

    @classmethod
    def of(cls, notice: Notice) -> Announcement:
        obj, verb = notice.obj, notice.announces.verb
        return cls(
            str(obj.uid),
            notice.cause.owner,
            Scope.namespace_of(obj),
            obj.resource[:3],
            verb,
            notice.until,
            _text(notice),
        )


class Refusal(NamedTuple):
    """Why an object is not marked."""

    reason: str
    text: str


class Sender:
    def __init__(self, host: str, cluster: Cluster, halted: threading.Event) -> None:
        # A name by which owners know the cluster.
        self._cluster = host if host not in ("", "localhost") else cluster.context or str(cluster.server)
        self._halted = halted
        self._slow_failures: dict[str, list[str]] = {}

    def send(self, destination: Destination, announcements: Sequence[Announcement]) -> Refusal | None:
        """A refusal is about one owner. Only a destination that keeps us waiting is given up for the others."""
        slow, start = self._slow_failures.setdefault(destination.url, []), time.monotonic()
        try:
            if self._halted.is_set() or len(slow) == _SLOW_FAILURES_UNTIL_IT_IS_DOWN:
                return _not_told(destination, slow[-1] if slow else "the run stopped")
            self._send(destination, sorted(announcements, key=lambda one: (one.until[:16], one.text)))
        except Failure as error:
            cause = str(error).rstrip(".")
            slow += [cause] * (time.monotonic() - start > _SLOW_SECONDS)
            return _not_told(destination, cause)
        slow.clear()
        return None

    def _send(self, destination: Destination, announcements: Sequence[Announcement]) -> None:
        kinds: dict[str, Counter[Resource]] = {}
        for one in announcements:
            kinds.setdefault(one.verb, Counter())[Resource(one.resource[0], one.resource[1], one.resource[2])] += 1
        what = " and ".join(f"{verb} {counted(kinds[verb])}" for verb in sorted(kinds))
        whose = f"of {owner}" if (owner := announcements[0].owner) else "with no known owner"
        title = disarmed(f"fleetkeep will {what} on {self._cluster}")
        compose = partial(_body, disarmed(f"For the objects {whose}:"), announcements)
        if destination.is_webhook:
            self._post(destination.url, f"{title}\n```\n{compose(webhook.MAX_BLOCK)}\n```")
        else:
            apprise_urls.send("url", destination.url, title, compose, destination.address)

    def _post(self, url: str, text: str) -> None:
        for attempts_left in reversed(range(_ATTEMPTS_WHILE_BUSY)):
            try:
                webhook.post(url, {"text": text, **_AS_PLAIN_TEXT}, "notice_routes")
                return
            except webhook.Busy as busy:
                if not attempts_left or self._halted.wait(busy.seconds):
                    raise


def _not_told(destination: Destination, cause: str) -> Refusal:
    return Refusal(
        "owner_not_told", f"It was not marked, because {destination.name} did not take the message: {cause}."
    )


def _body(heading: str, announcements: Sequence[Announcement], room: int) -> str:
    blocks, room = [heading], room - len(heading) - 250
    for one in announcements:
        if blocks[1:] and len(one.text) > room:
            break
        blocks.append(one.text)
        room -= len(one.text) + 2
    if rest := announcements[len(blocks) - 1 :]:
        places = Counter(one.namespace or "no namespace" for one in rest).most_common()
        named = ", ".join(f"{count:,} in {name}" for name, count in places[:5]) + (", ..." if places[5:] else "")
        marks = " or ".join(sorted({not_before(one.verb) for one in rest}))
        blocks.append(f"and {len(rest):,} more ({named}). Each has the annotation {marks}.")
    return "\n\n".join(blocks)


def _text(notice: Notice) -> str:
    obj, change = notice.obj, notice.announces
    said = f"{obj} will be {change.past} after {notice.until}: {change.detail[:300].rstrip('.')}."
    said += f" {count:,} more go with it." if (count := sum(change.dependents.counts.values())) else ""
    said += f" That frees {change.frees}." if change.freed else ""
    place = f"-n {obj.namespace} " if obj.namespace else ""
    command = f"kubectl annotate --overwrite {place}{obj.resource.name}/{obj.name}"
    offers = {label: f"{command} {mark}" for label, mark in notice.marks_that_keep().items()}
    offers.update({"To start it again afterwards": change.to_start} if change.to_start else {})
    if not re.fullmatch(r"[a-z0-9][-a-z0-9.:]*", obj.name):  # no command could be both harmless and right
        offers = {label: f"annotate it {mark}" for label, mark in notice.marks_that_keep().items()}
    # To a shell, this is the same name. To a reader it is no domain.
    unlinked = f"/{IN_A_DOMAIN.sub(_QUOTED_DOT, obj.name)} "
    lines = (f"  {label}: {text.replace(f'/{obj.name} ', unlinked)}" for label, text in offers.items())
    return "\n".join([disarmed(said), *lines])
