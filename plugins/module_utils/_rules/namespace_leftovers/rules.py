"""What deleted namespaces leave behind, and what may be done about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from ..._model.decisions import Decision, Kept, Note, Output
from ..._model.view import View
from . import stranded, stuck
from .must_stay import what_must_stay
from .options import LeftoverOptions
from .scan import Scan
from .webhooks import Webhooks


class NamespaceLeftovers:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._task = LeftoverOptions(options)

    def decide(self, view: View) -> Iterator[Decision]:
        scan = Scan(view, self._task)
        found = [obj for objects in scan.objects.values() for obj in objects if scan.covers(obj)]
        finalizers = Counter(name for obj in (*found, *scan.stuck.values()) for name in obj.finalizers)
        yield Output("finalizers", lambda _took_effect: dict(sorted(finalizers.items())))
        yield Output("scan_complete", lambda _took_effect: scan.complete)
        yield from scan.gaps()
        for namespace in scan.terminating:
            if namespace.name not in scan.stuck:
                detail = f"it has been Terminating only since {namespace.deleted} (see `min_age`)"
                yield Kept(namespace, "terminating", detail)
        if not (scan.stuck or scan.gone or scan.recreated):
            where = "" if scan.complete else " among the kinds that could be listed"
            yield Note(f"no namespace is stuck, and nothing is stranded{where}")
            return
        must_stay, webhooks = what_must_stay(scan), Webhooks(view)
        yield from stuck.decide(scan, must_stay, webhooks)
        yield from stranded.decide(scan, must_stay, webhooks)
        yield from webhooks.findings()
