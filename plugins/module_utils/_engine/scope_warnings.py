"""Warns of exclusions and protections that match no namespace."""

from __future__ import annotations

from .._common.errors import Unreadable
from .._model.objects import NAMESPACES
from .._model.view import Query, View, read
from .caller import Caller
from .plan import Plan


def add(plan: Plan, view: View, caller: Caller) -> None:
    plan.unmatched_namespaces = _unmatched(view)
    if not caller.judges_unmatched:
        plan.warnings += [
            f"In `{option}`, {', '.join(patterns)} matches no namespace on this cluster. Check its spelling."
            for option, patterns in plan.unmatched_namespaces.items()
        ]


def _unmatched(view: View) -> dict[str, list[str]]:
    selection = view.scope.selection
    unmatched = selection.unmatched(view.scope.existing)
    if not unmatched or selection.plain_names is None:
        return unmatched
    try:  # only the task's own namespaces have been read
        return selection.unmatched([namespace.name for namespace in read(view, Query[None](NAMESPACES))])
    except Unreadable:
        return {}
