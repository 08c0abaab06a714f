"""What goes along with a deletion. The garbage collector knows nothing of `fleetkeep/keep`, so the plan must."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from typing import Any

from ..._common.errors import Malformed
from ..._common.fields import Json
from ..._model.decisions import Along, Expiry
from ..._model.marks import EXPIRES, MAX_AGE, TTL, TTL_FAILED, promised_until
from ..._model.objects import DATA, NAMESPACES, Obj
from ..._model.view import View, beyond_scope, spared, unknown_mark
from . import durations
from .durations import BadDuration
from .rulebook import Rule

NOTHING = Along({}, ())
_OUR_TTLS = (TTL, TTL_FAILED, MAX_AGE)
TTL_KEYS = frozenset((*_OUR_TTLS, EXPIRES, "ttl", "janitor/ttl"))
"""The annotations in which an object can say `forever`."""


class Dependents:
    """Who owns or holds what, among some objects."""

    def __init__(self, objects: Iterable[Obj[Any]]) -> None:
        self._by_owner: dict[str | None, list[Obj[Any]]] = defaultdict(list)
        self._by_namespace: dict[str | None, list[Obj[Any]]] = defaultdict(list)
        for obj in {obj.uid or obj: obj for obj in objects}.values():  # some are served as two kinds
            self._by_namespace[obj.namespace].append(obj)
            for owner in obj.owners:
                self._by_owner[owner.uid].append(obj)

    def of(self, doomed: Obj[Any]) -> list[Obj[Any]]:
        """All that would go with it, directly or not. One with a second owner counts, though that may save it."""
        if doomed.uid not in self._by_owner and doomed.resource != NAMESPACES:
            return []
        found, waiting = {doomed.uid or doomed: doomed}, [doomed]
        while waiting:
            parent = waiting.pop()
            contents = self._by_namespace.get(parent.name, ()) if parent.resource == NAMESPACES else ()
            for obj in (*self._by_owner.get(parent.uid, ()), *contents):
                if (obj.uid or obj) not in found:
                    found[obj.uid or obj] = obj
                    waiting.append(obj)
        return sorted((obj for obj in found.values() if obj is not doomed and not obj.deleted), key=lambda o: o.address)


def why_it_must_stay(view: View, obj: Obj[Any], rule: Rule | None, expiry: Expiry) -> str | None:
    """Of something that would go along with `expiry`. `rule` is the one that it matches."""
    if verdict := spared(view, obj) or beyond_scope(view, obj) or unknown_mark(view, obj):
        return verdict.detail.partition(". ")[0]
    if rule and rule.is_forever and rule.name != expiry.rule:  # or else an annotation has outranked that rule
        return f"the rule {rule.name} keeps it for ever"
    try:
        promised_until(obj.annotations)
    except Malformed as error:
        return str(error)
    return says_forever(obj)


def wait_for(expiry: Expiry, going: Iterable[Obj[Any]]) -> None:
    """Nothing goes before the time that it was promised, not even along with something else."""
    for obj in going:
        if (promised := promised_until(obj.annotations)) and promised > expiry.due:
            expiry.due, expiry.waits_for = promised, obj


def says_forever(obj: Obj[Any]) -> str | None:
    for key in sorted(TTL_KEYS & obj.annotations.keys()) if obj.annotations else ():
        try:
            if durations.parse(obj.annotations[key]).forever:
                return f"its {key} annotation says {obj.annotations[key].strip()}"
        except BadDuration:
            if key in _OUR_TTLS:  # other tools' keys have values of their own
                return f"its {key} annotation cannot be read, and may mean forever"
    return None


def summed_up(going: Iterable[Obj[Any]], built_ins: Container[Obj[Any]] = ()) -> Along:
    objects = list(going)
    counts = Counter(obj.resource.name for obj in objects)
    own = [obj for obj in objects if not _is_made_by_a_controller(obj) and obj not in built_ins]
    return Along(dict(sorted(counts.items())), own) if objects else NOTHING


def _is_made_by_a_controller(obj: Obj[Any]) -> bool:
    """Endpoints have no owner. A StatefulSet's claims have none either, but what is in them is not the controller's."""
    return bool(obj.controller) or (obj.managers == ("kube-controller-manager",) and obj.resource.name not in DATA)


def has_an_owner(raw: Json) -> bool:
    return bool(raw["metadata"].get("ownerReferences"))
