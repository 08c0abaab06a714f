"""kube-janitor's rules files, and the forms in which it takes durations and dates."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import TYPE_CHECKING, Any

from .._common import durations
from .._common.durations import BadTtl, Duration, Ttl
from .._common.errors import Failure, Malformed
from .._common.fields import Json
from .._common.times import parse_time
from .._model.objects import CLAIMS, NAMESPACES, Obj, Resource
from .._options.entries import Entry, read_entries
from .._options.option import Option
from .near_misses import Look
from .rules import Passed, Rule, expression
from .usage import Mounting

if TYPE_CHECKING:
    from .expressions import Expression

TTL, USUAL_DEPLOYMENT_TIME = "janitor/ttl", "deployment-time"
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
        raise Failure(
            f"`janitor_rules_file` {path} must have a list named `rules` at its top.", option="janitor_rules_file"
        )
    # kube-janitor passes over other keys, so files have them: a description, or an anchor.
    known = [key.name for key in _KEYS]
    entries = [{key: one[key] for key in known if key in one} if isinstance(one, dict) else one for one in entries]
    rules, seen = read_entries(entries, "janitor_rules_file", "id", _KEYS, _rule), Counter[str]()
    for number, rule in enumerate(rules):  # it takes one id twice, and ours name a rule in results and notices
        seen[rule.name] += 1
        rules[number] = replace(rule, name=f"{rule.name}#{seen[rule.name]}") if seen[rule.name] > 1 else rule
    return rules


def deployment_time(obj: Obj[Any], annotation: str) -> datetime:
    """Or its creation, if that is later. Raises BadTtl."""
    created, text = parse_time(obj.created), obj.annotations.get(annotation, "").strip()
    try:
        return max(created, parse_time(text)) if text else created
    except Malformed as error:
        raise BadTtl(f"In the {annotation} annotation, {error}") from None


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
    kinds = entry.as_written("resources", _resources)
    return JanitorRule(
        name, kinds, ttl=Ttl(ttl, f"rule {name}'s ttl") if ttl else None, where=entry.one("jmespath", _where)
    )


def _resources(key: str, value: object) -> tuple[str, ...]:
    """Any other spelling matches nothing in kube-janitor, so the rule has never deleted anything."""
    for item in value if isinstance(value, list) else [value]:
        if not (value == "*" or (isinstance(value, list) and re.fullmatch(r"\*|[^A-Z,\s]+", str(item)))):
            raise Failure(
                f"`{key}` holds {str(item)[:80]!r}, which matches nothing in kube-janitor. It takes a list of plurals "
                "in lower case, such as [deployments, services]."
            )
    return tuple(map(str, value)) if isinstance(value, list) else ("*",)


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
