"""The last steps: what is due gets a notice, waits for its end, or gets its action."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import Any

from .._common.errors import Failure, Malformed
from .._common.fields import Json
from .._common.text import printable
from .._common.times import format_time, parse_time
from .._model.decisions import Attention, Cause, Change, Decision, Kept, Notice, Output, Verdict, Withdrawal
from .._model.marks import NOTICE, promised_until
from .._model.scope import words
from .._model.view import View
from .._options.routes import Routes
from .actions.action import Due
from .contacts import owner_of
from .kinds.effects import restarts_when_marked
from .lifetime import ANNOTATIONS, source_of
from .notice_record import NoticeRecord, records_on, rewritten
from .preset import Preset
from .rules import Rule, notice_length

# These verdicts do not say that the object is no longer due.
_NOTICE_STANDS = (
    "postponed",
    "goes_along",
    "use_unknown",
    "scan_incomplete",
    "being_deleted",
    "held_by_finalizer",
    "held_by_node",
    "cannot_be_marked",
    "no_data",
)
_FORGOTTEN_AFTER = timedelta(days=30)
_LAST_DAY = parse_time("9999-12-31")
_cause = lru_cache(maxsize=1024)(Cause)  # one copy for all the changes that have it


class Notices:
    def __init__(self, preset: Preset, options: Mapping[str, Any]) -> None:
        self._module, self._action, rules = preset.book.module, preset.action, preset.book.rules
        of_task = notice_length(options["notice"])
        self._routes = Routes(options)
        if self._routes and not of_task and self._action.deletes:
            option = "notice_routes" if options["notice_routes"] else "notice_webhook_url"
            raise Failure(
                f"{self._module} has `{option}` and no `notice`, so it would {self._action.verb} without a warning. "
                "Set `notice`. If you want no warning, set it to 0.",
                option=option,
            )
        self.asked_for = {rule: (rule and rule.notice) or of_task for rule in (None, *rules)}
        """None where no `notice` is set, not even 0."""
        self._lengths = {rule: one for rule, one in self.asked_for.items() if one and not one.is_zero}
        # Notices for other sources of TTLs are another task's.
        self._sources = {ANNOTATIONS, *preset.ttl_options, *map(source_of, rules)}
        self.owner_keys = words(options["owner_keys"])

    def end(self, start: datetime, rule: Rule | None) -> datetime:
        """Of a notice that is given then."""
        return (self._lengths[rule].after(start) or _LAST_DAY) if rule in self._lengths else start

    def conclude(self, view: View, decisions: Iterable[Decision]) -> Iterator[Decision]:
        notices = []
        for decision in decisions:
            if isinstance(decision, Due):
                decision = self._next_step(view, decision)
            if isinstance(decision, Notice):
                notices.append(decision)
            if withdrawal := self._lengths and self._withdrawal(decision):
                yield withdrawal
            if not (withdrawal and isinstance(decision, Kept)):
                yield decision
        if self._lengths:
            yield Output("notices", partial(_by_owner, notices))

    def _next_step(self, view: View, due: Due) -> Verdict:
        obj, now = due.obj, view.now
        cause = _cause(due.source, due.rule.name if due.rule else None, owner_of(view, obj, self.owner_keys))
        change = self._action.change(due, cause, now)
        if due.rule not in self._lengths or due.share_of_time is not None:
            return change
        records, mark = records_on(obj), self._action.mark
        running = next((one for one in records if (one.module, one.source) == (self._module, due.source)), None)
        if running and mark in obj.annotations:
            # The mark is written some time after `given`, and anyone can type one. The server records whole seconds.
            written = parse_time(obj.notice_written) + timedelta(seconds=1) if obj.notice_written else running.given
            ends = max(running.until, self.end(max(running.given, written), due.rule))
            ripe = max(due.at, ends)
            # Its rule may have been away, or the object out of the task's sight. Its owner has forgotten by now.
            if now - max(ends, promised_until(obj.annotations, mark) or ends) <= _FORGOTTEN_AFTER:
                change.detail += f", notice given {format_time(running.given)}"
                return Kept(obj, "notice_running", change.detail, ripe) if now < ripe else change
        if restarts_when_marked(obj):
            advice = f"To {change.verb} it without a warning, give its rule `notice: 0`."
            return Attention(
                obj, "cannot_be_marked", f"{change.detail}, but a notice's mark would restart it. {advice}"
            )
        if self._routes and not self._routes.destination(cause.owner, view.scope.namespace_of(obj)):
            whose = f"its owner {cause.owner!r}" if cause.owner else "what has no owner there"
            advice = "It stays until one does. A route with neither `owners` nor `namespaces` takes the rest."
            return Attention(obj, "no_route", f"{change.detail}, but no route takes {whose}. {advice}")
        new = NoticeRecord(self._module, due.source, now, self.end(now, due.rule), mark)
        until = format_time(new.until)
        edits = rewritten(obj, [*(one for one in records if not self._is_own(one)), new], mark, until)
        detail = f"{change.detail}; it will be {change.past} after {until}"
        return Notice(
            obj, "notice_given", detail, edits=edits, since=change.since, announces=change, until=until, cause=cause
        )

    def _withdrawal(self, verdict: Decision) -> Withdrawal | None:
        if not (isinstance(verdict, (Kept, Attention)) and NOTICE in verdict.obj.annotations):
            return None
        if restarts_when_marked(verdict.obj):
            return None
        obj, records, mark = verdict.obj, records_on(verdict.obj), self._action.mark
        others = [one for one in records if not self._is_own(one)]
        if len(others) == len(records) or verdict.reason in (*_NOTICE_STANDS, "notice_running"):
            return None
        until = obj.annotations.get(mark)
        with suppress(Malformed):  # what someone has moved or mistyped is theirs, and stays
            if (promised := promised_until(obj.annotations, mark)) and promised <= max(one.until for one in records):
                ends = [one.until for one in others if one.mark == mark]
                until = format_time(max(ends)) if ends else None
        detail = f"it is no longer due: {verdict.detail}"
        return Withdrawal(obj, "notice_withdrawn", detail, edits=rewritten(obj, others, mark, until))

    def _is_own(self, record: NoticeRecord) -> bool:
        return record.module == self._module and record.source in self._sources


def _by_owner(notices: Sequence[Notice], takes_effect: Callable[[Change], bool]) -> dict[str, list[Json]]:
    found: dict[str, list[Json]] = {}
    for notice in sorted(filter(takes_effect, notices), key=lambda one: (one.cause.owner or "", one.obj.address)):
        obj, change = notice.obj, notice.announces
        entry = {"kind": obj.resource.kind, "namespace": obj.namespace, "name": printable(obj.name)}
        found.setdefault(notice.cause.owner or "", []).append(
            {**entry, f"{change.verb}_after": notice.until, "detail": printable(change.detail)}
        )
    return found
