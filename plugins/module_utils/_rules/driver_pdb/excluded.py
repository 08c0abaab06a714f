"""Drivers that ask for protection in a namespace that `exclude_namespaces` leaves out.

People exclude a namespace to keep it safe, and do not expect that to expose its drivers to drains.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..._common.errors import Malformed, Unreadable
from ..._model.decisions import Attention
from ..._model.objects import Obj, Resource
from ..._model.view import Query, View, read_all
from .facts import ENDED, PDBS, Application, Budget, opinion


def read(view: View, kind: Resource) -> list[list[Obj[Any]]]:
    """Four lists: the applications and PDBs of the task's namespaces, and then those of the excluded ones."""
    scope = view.scope

    def wanted(name: str) -> bool:
        return name in scope.selected or scope.only_excluded(name)

    found = read_all(view, Query(kind, Application.of, where=wanted), Query(PDBS, Budget.of, where=wanted))
    ours = [[obj for obj in objects if obj.namespace in scope.selected] for objects in found]
    if scope.selection.plain_names is not None and any(map(scope.only_excluded, scope.selection.include or ())):
        # Only the named namespaces that are not excluded were read. The account may have no rights beyond them.
        with suppress(Unreadable):
            found = read_all(
                view, Query(kind, Application.of, everywhere=True), Query(PDBS, Budget.of, everywhere=True)
            )
    return ours + [[obj for obj in objects if scope.only_excluded(str(obj.namespace))] for objects in found]


def unprotected(view: View, apps: list[Obj[Application]], pdbs: list[Obj[Budget]]) -> Iterator[Attention]:
    selectors = defaultdict(list)
    for pdb in pdbs:
        if pdb.facts.selector is not None:
            selectors[pdb.namespace].append(pdb.facts.selector)
    for app in apps:
        with suppress(Malformed):
            asks = opinion(app) and app.facts.state not in ENDED and view.scope.labels.matches(app.labels)
            if asks and not any(selector.matches(app.facts.pod_labels) for selector in selectors[app.namespace]):
                yield Attention(
                    app,
                    "excluded_driver",
                    f"it asks for a PDB and gets none, because {app.namespace} is in `exclude_namespaces`. List it in "
                    "`fleetkeep_protected_namespaces` instead: nothing is deleted there, and drivers are protected.",
                )
