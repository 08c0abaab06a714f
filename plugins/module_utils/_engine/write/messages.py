"""Tells each owner, before the first of their objects is marked, what will go."""

from __future__ import annotations

import shlex
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence

from ..._common.errors import Failure
from ..._common.text import printable
from ..._model.decisions import Change, Notice, Stop
from ..._model.marks import KEEP, not_before
from ..._model.objects import counted
from .. import webhook

_ATTEMPTS_WHILE_BUSY = 5
_FAILURES_UNTIL_WEBHOOK_IS_DOWN = 3
_AS_PLAIN_TEXT = {"parse": "none", "link_names": False, "unfurl_links": False, "unfurl_media": False}


class NotTold(Exception):
    """Its text is the error of the notice."""


class Messages:
    """Safe to share between threads. One message is sent at a time."""

    def __init__(self, url: str, cluster: str, halted: threading.Event) -> None:
        self._url, self._cluster, self._halted = url, cluster, halted
        self._lock = threading.Lock()
        self._untold: dict[str | None, list[Notice]] = defaultdict(list)
        self._outcomes: dict[str | None, str | None] = {}
        """By UID: why its owner was not told, or None."""
        self._failures: list[str] = []

    def expect(self, changes: Sequence[Change]) -> None:
        """These are about to be written."""
        self._untold.clear()
        for change in changes:
            if isinstance(change, Notice) and change.obj.uid not in self._outcomes:
                self._untold[change.cause.owner].append(change)

    def tell(self, notice: Notice) -> None:
        with self._lock:
            if notice.obj.uid not in self._outcomes:
                notices = self._untold.pop(notice.cause.owner)
                failure = self._post(_message(notices, self._cluster))
                self._outcomes.update(dict.fromkeys((one.obj.uid for one in notices), failure))
        if failure := self._outcomes[notice.obj.uid]:
            raise NotTold(f"It was not marked, because `notice_webhook_url` did not take the message: {failure}.")

    def _post(self, text: str) -> str | None:
        if len(self._failures) == _FAILURES_UNTIL_WEBHOOK_IS_DOWN:
            return self._failures[-1]
        for _attempt in range(_ATTEMPTS_WHILE_BUSY):
            if self._halted.is_set():
                return "the run stopped"
            try:
                webhook.post(self._url, {"text": text, **_AS_PLAIN_TEXT})
            except Failure as failure:
                cause = str(failure)
                if not isinstance(failure, webhook.Busy):
                    break
                self._halted.wait(failure.seconds)
            else:
                self._failures.clear()
                return None
        self._failures.append(cause)
        return cause


def _message(notices: list[Notice], cluster: str) -> str:
    notices.sort(key=lambda notice: notice.obj.address)
    verb, blocks = notices[0].announces.verb, list[str]()
    room = webhook.MAX_BLOCK - 500
    for block in map(_block, notices):
        if blocks and len(block) > room:
            break
        blocks.append(block)
        room -= len(block)
    if rest := notices[len(blocks) :]:
        places = Counter(notice.obj.namespace or "no namespace" for notice in rest).most_common()
        named = ", ".join(f"{count:,} in {name}" for name, count in places[:5]) + (", ..." if places[5:] else "")
        blocks.append(f"and {len(rest):,} more ({named}). Each has the annotation {not_before(verb)}.")
    owner, what = notices[0].cause.owner, counted(Counter(notice.obj.resource for notice in notices))
    whose = f"of `{webhook.disarmed(owner)}`" if owner else "with no known owner"
    return (
        f"*fleetkeep* will {verb} `{webhook.disarmed(what)}` {whose} on `{webhook.escaped(printable(cluster))}` after "
        f"{min(notice.until for notice in notices)}. To keep an object, run the command below it.\n"
        "```\n" + "\n".join(blocks) + "\n```"
    )


def _block(notice: Notice) -> str:
    obj, counts = notice.obj, notice.announces.dependents.counts
    takes = f"; {sum(counts.values()):,} more go with it" if counts else ""
    place = ["-n", obj.namespace] if obj.namespace else []
    keep = shlex.join(["kubectl", "annotate", "--overwrite", *place, f"{obj.resource.name}/{obj.name}", f"{KEEP}=true"])
    lines: tuple[str, ...] = f"{obj}: {notice.announces.detail[:300]}{takes}", f"  {keep}"
    if isinstance(notice.announces, Stop):
        lines += (f"  To start it again afterwards: {notice.announces.to_start}",)
    return "\n".join(webhook.disarmed(printable(line)) for line in lines)
