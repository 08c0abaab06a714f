"""Drivers that ask for protection in a namespace that `exclude_namespaces` leaves out.

People exclude a namespace to keep it safe, and do not expect that to expose its drivers to drains.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from ..._common.errors import Malformed, Unreadable
from ..._model.decisions import Attention
from ..._model.objects import Obj
from ..._model.view import Query, View
from .facts import Application, Budget, opinion


class Listed(NamedTuple):
    selected: list[Obj[Any]]
    excluded: list[Obj[Any]]


def read(view: View, *queries: Query[Any]) -> list[Listed | Unreadable]:
    """The objects of the task's namespaces, and of the excluded ones."""
    scope = view.scope

    def wanted(name: str) -> bool:
        return name in scope.selected or scope.only_excluded(name)

    near = far = view.survey([replace(query, where=wanted) for query in queries])
    if scope.selection.plain_names is not None and any(map(scope.only_excluded, scope.selection.include or ())):
        # Only the named namespaces that are not excluded were read. The account may have no rights beyond them.
        far = view.survey([replace(query, everywhere=True) for query in queries])
    return [
        ours
        if isinstance(ours, Unreadable)
        else Listed(
            [obj for obj in ours if obj.namespace in scope.selected],
            [] if isinstance(all_, Unreadable) else [obj for obj in all_ if scope.only_excluded(str(obj.namespace))],
        )
        for ours, all_ in zip(near, far, strict=True)
    ]


def unprotected(view: View, apps: list[Obj[Application]], pdbs: list[Obj[Budget]]) -> Iterator[Attention]:
    selectors = defaultdict(list)
    for pdb in pdbs:
        if pdb.facts.selector is not None:
            selectors[pdb.namespace].append(pdb.facts.selector)
    for app in apps:
        with suppress(Malformed):
            asks = opinion(app) and not app.facts.ended and view.scope.labels.matches(app.labels)
            if asks and not any(selector.matches(app.facts.pod_labels) for selector in selectors[app.namespace]):
                yield Attention(
                    app,
                    "excluded_driver",
                    f"it asks for a PDB and gets none, because {app.namespace} is in `exclude_namespaces`. List it in "
                    "`fleetkeep_protected_namespaces` instead: nothing is deleted there, and drivers are protected.",
                )
