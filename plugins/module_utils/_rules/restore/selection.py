"""Which of the deleted objects a task asks for, and the order in which they can come back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..._common.errors import Failure
from ..._model.decisions import Step
from ..._model.objects import NAMESPACES, Obj
from ..._model.scope import Scope, is_named, words
from ..._policy.kinds.patterns import is_kind, kind_patterns
from .saved import Saved

# Admission refuses a Pod without its ServiceAccount, and may refuse a RoleBinding without its Role.
_AFTER_THEIR_NEIGHBOURS = ("pods", "rolebindings.rbac.authorization.k8s.io")


class Wanted:
    def __init__(self, options: Mapping[str, Any]) -> None:
        if all(options[name] is None for name in ("names", "kinds", "namespaces")):
            raise Failure(
                'Say what to restore with `names`, `kinds` or `namespaces`. For everything, give `names: ["*"]`, '
                "or -e 'fleetkeep_restore_names=*'."
            )
        self._names = ("*",) if options["names"] is None else words(options["names"])
        self._kinds = ("*",) if options["kinds"] is None else kind_patterns(options["kinds"])

    def among(self, deleted: Sequence[Saved], scope: Scope) -> list[Saved]:
        """Those that match, and their dependents."""
        dependents = defaultdict(list)
        for one in deleted:
            dependents[one.goes_with].append(one)
        found = [one for one in deleted if self._matches(one.obj) and scope.labels.matches(one.obj.labels)]
        chosen = dict.fromkeys(found)
        while found:
            for one in dependents.pop(found.pop().obj.uid, ()):
                chosen[one] = None
                found.append(one)
        return list(chosen)

    def _matches(self, obj: Obj[Any]) -> bool:
        return is_named(obj.namespace, obj.name, self._names) and is_kind(obj.resource, self._kinds)


def in_steps(chosen: Sequence[Saved]) -> list[tuple[Saved, Step]]:
    """Each after its Namespace and its owners. What exists plays no part, so a step is the same in every round."""
    by_uid = {one.obj.uid: one for one in chosen}
    homes = {one.obj.name: one for one in chosen if one.obj.resource == NAMESPACES}
    parents = {
        one: [
            found
            for found in (homes.get(one.obj.namespace or ""), *(by_uid.get(o.uid) for o in one.obj.owners))
            if found
        ]
        for one in chosen
    }
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        names = ", ".join(str(one.obj) for one in error.args[1][1:])
        raise Failure(f"These objects own each other: {names}. Restore one of them first, by its name.") from None
    is_one_group = any(_group(parent) != _group(one) for one in chosen for parent in parents[one])
    steps: dict[Saved, Step] = {}
    for one in order:
        is_late = one.obj.resource.name in _AFTER_THEIR_NEIGHBOURS
        number = max((steps[parent].number + 1 for parent in parents[one]), default=0) + is_late
        # A controller makes the default ServiceAccount.
        settle = one.obj.resource.name == "pods" and one.obj.namespace in homes
        steps[one] = Step("" if is_one_group else _group(one), number, settle)
    return list(steps.items())


def _group(saved: Saved) -> str:
    return Scope.namespace_of(saved.obj) or ""
