"""The last step of every reaper: what is due gets a notice, waits for its end, or goes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from ..._common.errors import Failure, Malformed
from ..._common.fields import Json
from ..._common.text import printable
from ..._common.times import format_time, parse_time
from ..._model.decisions import Attention, Change, Decision, Expiry, Kept, Notice, Output, Verdict, Withdrawal
from ..._model.marks import DELETE_AFTER, NOTICE, promised_until
from ..._model.objects import Obj
from ..._model.scope import words
from ..._model.view import View, lasting_objection
from . import durations
from .bindings import Binding, bindings_of, rewritten
from .entries import metadata_key

# These verdicts do not say that the object is no longer due.
_NOTICE_STANDS = ("postponed", "goes_along", "use_unknown", "scan_incomplete", "being_deleted", "held_by_finalizer")
_LONGEST_OWNER = 200
_NEVER = parse_time("9999-12-31")


class Notices:
    def __init__(self, options: Mapping[str, Any], module: str, bases: Collection[str]) -> None:
        """`bases` are all that can give an object its TTL in this task. Notices for others are another task's."""
        length = durations.option("notice", options["notice"])
        if length and length.forever:
            raise Failure("`notice` must be a length of time, such as 3 days, or 0 for none.")
        if options["notice_webhook_url"] and not length:
            raise Failure(
                f"{module} has `notice_webhook_url` and no `notice`, so it would delete without a warning. "
                "Set `notice`: to 0 if that is what you want."
            )
        self._length = length if length and (length.months or length.seconds) else None
        self._module, self._bases = module, bases
        self.owner_keys = [metadata_key("owner_keys", key) for key in words(options["owner_keys"])]

    @property
    def are_given(self) -> bool:
        return self._length is not None

    def end(self, start: datetime) -> datetime:
        """Of a notice that is given then."""
        return (self._length.after(start) or _NEVER) if self._length else start

    def conclude(self, view: View, decisions: Iterable[Decision]) -> Iterator[Decision]:
        notices = []
        for decision in decisions:
            if isinstance(decision, Expiry):
                decision.owner = self._owner(view, decision.obj)
                if self._length or view.now < decision.due:
                    decision = lasting_objection(view, decision) or self._next_step(decision, view.now)
            if isinstance(decision, Notice):
                notices.append(decision)
            if withdrawal := self._withdrawal(decision):
                yield withdrawal
            if not (withdrawal and isinstance(decision, Kept)):
                yield decision
        if self._length:
            yield Output("notices", partial(_by_owner, notices))

    def _owner(self, view: View, obj: Obj[Any]) -> str | None:
        for marked in filter(None, (obj, view.scope.existing.get(obj.namespace or ""))):
            for key in self.owner_keys if marked.annotations or marked.labels else ():
                if name := marked.annotations.get(key, "").strip() or marked.labels.get(key):
                    return printable(name[:_LONGEST_OWNER])
        return None

    def _next_step(self, expiry: Expiry, now: datetime) -> Verdict:
        obj = expiry.obj
        if self.end(now) < expiry.due:
            promise = f"its {DELETE_AFTER} annotation says {format_time(expiry.due)}"
            return Kept(obj, "postponed", f"{expiry.waits_for} would go with it, and {promise}", expiry.due)
        bindings = bindings_of(obj)
        running = next((one for one in bindings if (one.module, one.basis) == (self._module, expiry.basis)), None)
        if running is None or DELETE_AFTER not in obj.annotations:
            return self._notice(expiry, [one for one in bindings if not self._is_own(one)], now)
        # The mark is written some time after `given`, and anyone can type one. The server's record is in whole seconds.
        written = parse_time(obj.notice_written) + timedelta(seconds=1) if obj.notice_written else running.given
        ripe = max(expiry.due, running.until, self.end(max(running.given, written)))
        expiry.detail += f", notice given {format_time(running.given)}"
        return Kept(obj, "notice_running", expiry.detail, ripe) if now < ripe else expiry

    def _notice(self, expiry: Expiry, others: Sequence[Binding], now: datetime) -> Notice:
        binding = Binding(self._module, expiry.basis, now, self.end(now))
        until = format_time(binding.until)
        edits = rewritten(expiry.obj, [*others, binding], until)
        detail = f"{expiry.detail}; it will be deleted after {until}"
        return Notice(
            expiry.obj, "notice_given", detail, edits=edits, since=expiry.since, announces=expiry, until=until
        )

    def _withdrawal(self, verdict: Decision) -> Withdrawal | None:
        if not (self._length and isinstance(verdict, (Kept, Attention)) and NOTICE in verdict.obj.annotations):
            return None
        obj, bindings = verdict.obj, bindings_of(verdict.obj)
        others = [one for one in bindings if not self._is_own(one)]
        if len(others) == len(bindings) or verdict.reason in (*_NOTICE_STANDS, "notice_running"):
            return None
        delete_after = obj.annotations.get(DELETE_AFTER)
        with suppress(Malformed):  # what someone has moved or mistyped is theirs, and stays
            if (promised := promised_until(obj.annotations)) and promised <= max(one.until for one in bindings):
                delete_after = format_time(max(one.until for one in others)) if others else None
        detail = f"it is no longer due: {verdict.detail}"
        return Withdrawal(obj, "notice_withdrawn", detail, edits=rewritten(obj, others, delete_after))

    def _is_own(self, binding: Binding) -> bool:
        return binding.module == self._module and binding.basis in self._bases


def _by_owner(notices: Sequence[Notice], takes_effect: Callable[[Change], bool]) -> dict[str, list[Json]]:
    found: dict[str, list[Json]] = {}
    for notice in sorted(filter(takes_effect, notices), key=lambda one: (one.announces.owner or "", one.obj.address)):
        obj = notice.obj
        entry = {"kind": obj.resource.kind, "namespace": obj.namespace, "name": printable(obj.name)}
        found.setdefault(notice.announces.owner or "", []).append(
            {**entry, "delete_after": notice.until, "detail": printable(notice.announces.detail)}
        )
    return found
