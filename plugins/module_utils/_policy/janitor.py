"""kube-janitor's rules files, and the forms in which it takes durations and dates."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any

from .._common import durations
from .._common.durations import Duration, Ttl
from .._common.errors import Failure, Malformed
from .._common.fields import Json
from .._model.objects import CLAIMS, NAMESPACES, Resource
from .._options.option import Option
from .entries import Entry, read_entries
from .kinds.patterns import kind_patterns
from .near_misses import Look
from .rules import Passed, Rule, expression
from .usage import Mounting

if TYPE_CHECKING:
    from .expressions import Expression

_KEYS = [Option(key, "raw", "", required=True) for key in ("id", "resources", "jmespath", "ttl")]
_DATE_FORMS = ("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%dT%H:%M", "%Y-%m-%d")
_CONTEXTS = {
    mounting: {
        "pvc_is_not_mounted": mounting is not Mounting.MOUNTED,
        "pvc_is_not_referenced": mounting is Mounting.NEITHER,
    }
    for mounting in Mounting
}


@dataclass(frozen=True, eq=False)
class JanitorRule(Rule):
    """Its `kinds` are plurals, of any group."""

    def covers(self, resource: Resource) -> bool:
        return looks_at(resource) and ("*" in (self.kinds or ()) or self.names_exactly(resource))

    def names_exactly(self, resource: Resource) -> bool:
        return resource.plural in (self.kinds or ())

    def _test_where(self, document: Json, look: Look) -> Passed | None:
        if not (self.where and self.reads_context and document["kind"] == CLAIMS.kind):
            return super()._test_where({**document, "_context": {}}, look)
        # Which of these is so is known only once everything has been listed.
        holding = frozenset(
            one
            for one in Mounting
            if self.where.holds({**document, "_context": _CONTEXTS[one]}, look, keeps=self.says_forever)
        )
        return Passed(only_if=holding) if holding else None


def looks_at(resource: Resource) -> bool:
    """As kube-janitor does by default."""
    return (resource.namespaced or resource == NAMESPACES) and resource.plural not in ("events", "controllerrevisions")


def read_rules(document: Any, path: str) -> list[Rule]:
    entries = document.get("rules") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise Failure(f"`janitor_rules_file` {path} must have a list named `rules` at its top.")
    # kube-janitor passes over other keys, so files have them: a description, or an anchor.
    known = [key.name for key in _KEYS]
    entries = [{key: one[key] for key in known if key in one} if isinstance(one, dict) else one for one in entries]
    return read_entries(entries, f"`janitor_rules_file` {path}", "id", _KEYS, _rule)


def duration(text: str) -> Duration:
    if text.lower() == "forever" or re.fullmatch(r"0*[1-9][0-9]{0,8}[smhdw]", text):
        with suppress(durations.BadDuration):
            return durations.parse(text)
    raise Malformed("is one that kube-janitor ignores: write it like 30m, 8h, 7d, 2w or forever")


def date(text: str) -> datetime:
    for form in _DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(text, form).replace(tzinfo=timezone.utc)
    raise Malformed(
        "is one that kube-janitor ignores: write it like 2026-12-25, 2026-12-25T10:00 or 2026-12-25T10:00:00Z"
    )


def _rule(entry: Entry) -> Rule:
    name, ttl = str(entry.text("id")), entry.one("ttl", _ttl)
    kinds = entry.many("resources", lambda _key, texts: kind_patterns(texts))
    return JanitorRule(
        name, kinds, ttl=Ttl(ttl, f"rule {name}'s ttl") if ttl else None, where=entry.one("jmespath", _where)
    )


def _ttl(key: str, text: str) -> Duration:
    try:
        # With a TTL of zero it deletes nothing, and later rules get no say.
        return Duration(text, forever=True) if re.fullmatch(r"0+[smhdw]", text) else duration(text)
    except Malformed as error:
        raise Failure(f"`{key}` {text[:80]!r} {error}.") from None


def _where(key: str, text: str) -> Expression:
    for name in re.findall(r'_context"?\s*\.\s*"?(\w+)', text):
        if name not in _CONTEXTS[Mounting.NEITHER]:
            raise Failure(f"`{key}` reads _context.{name}, which only a hook of kube-janitor could provide.")
    return expression(key, text)
