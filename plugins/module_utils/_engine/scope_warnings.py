"""Warns where a task's choice of namespaces is probably not what was meant."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from .._common.errors import Failure, Unreadable
from .._common.text import first_of
from .._model.objects import NAMESPACES
from .._model.scope import Scope, Selection
from .._model.view import Query, View, read
from .caller import Caller
from .plan import Plan


def add(plan: Plan, view: View, options: Mapping[str, Any], caller: Caller) -> None:
    plan.warnings += _replaced(plan, view, options, caller)
    plan.unmatched_namespaces = _unmatched(view)
    if not caller.judges_unmatched:
        plan.warnings += [
            f"In `{option}`, {', '.join(patterns)} matches no namespace on this cluster. Check its spelling."
            for option, patterns in plan.unmatched_namespaces.items()
        ]


def _replaced(plan: Plan, view: View, options: Mapping[str, Any], caller: Caller) -> Iterator[str]:
    # What is done even in a protected namespace, protecting its drivers, is no loss to anyone.
    changes = (entry.change for entry in plan.entries if not entry.change.despite_kept_namespace)
    changed = {name for change in changes if (name := Scope.namespace_of(change.obj))}
    for replaced in caller.replaced if changed else ():
        option = replaced["option"]
        with suppress(Failure):  # a value that does not count need not be valid
            earlier = Scope(Selection.of({**options, option: replaced["value"]}), view.scope.existing.values())
            if exposed := sorted(name for name in changed if not earlier.allows(name)):
                changed -= set(exposed)
                names = first_of(exposed, 10)
                yield (
                    f"There are changes in {names}, which `{option}` from {replaced['source']} would have left out. "
                    f"The value from {caller.settings[option]['source']} replaces that one. To keep a namespace "
                    "safe whatever else is set, list it in `fleetkeep_protected_namespaces`."
                )


def _unmatched(view: View) -> dict[str, list[str]]:
    selection = view.scope.selection
    unmatched = selection.unmatched(view.scope.existing)
    if not unmatched or selection.plain_names is None:
        return unmatched
    try:  # only the task's own namespaces have been read
        return selection.unmatched([namespace.name for namespace in read(view, Query[None](NAMESPACES))])
    except Unreadable:
        return {}
