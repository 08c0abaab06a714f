"""Judges a few objects as a preview would, and reads only their namespaces where that gives the same verdicts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .._common.fields import Json, lookup
from .._kube.client import Client
from .._model.decisions import Create, Kept, Output, Rules, Verdict
from .._model.objections import beyond_scope, out_of_scope
from .._model.objects import NAMESPACES, Obj
from .._model.scope import Selection
from .._model.view import Cluster
from .plan import Plan
from .view import LiveView


@dataclass(frozen=True)
class Focus:
    objects: list[Json]
    """Each with its identity and its `labels`."""
    namespaces: list[str] | None
    """None where the objects are not within a few."""

    def plan(self, rules: Rules, client: Client, cluster: Cluster, selection: Selection) -> tuple[Plan, LiveView]:
        view = LiveView(client, cluster, selection, within=self.namespaces)
        plan = Plan.make(rules, view)
        # Whether a word is misspelt, and what a cluster-scoped object takes along, hangs on the other namespaces too.
        is_wide = any(not kind.namespaced and kind != NAMESPACES for kind in plan.examined)
        if self.namespaces and (is_wide or any(one.reason == "near_miss" for one in plan.attention)):
            view = LiveView(client, cluster, selection)
            plan = Plan.make(rules, view)
        if plan.fault:
            raise plan.fault
        uids = {obj["uid"] for obj in self.objects}
        narrow = Plan(
            [entry for entry in plan.entries if uids & _about(entry.change)],
            [one for one in plan.kept if uids & _about(one)],
            [one for one in plan.attention if uids & _about(one)],
        )
        judged = {one.obj.uid for one in (*narrow.kept, *narrow.attention, *(e.change for e in narrow.entries))}
        narrow.kept += (one for one in self._passed_over(view) if one.obj.uid not in judged)
        narrow.say_what_is_restorable(view, journaled=True)
        new = {
            f"{e.change.obj.namespace}/{e.change.obj.name}": e.change for e in narrow.entries if not e.change.obj.uid
        }
        owners = {name: list(filter(None, _about(change))) for name, change in new.items()}
        narrow.outputs.append(Output("owners_of_new", lambda _takes_effect: owners))
        return narrow, view

    def _passed_over(self, view: LiveView) -> Iterator[Kept]:
        """Of the kinds that the rules may delete, those that no list showed them."""
        for one in self.objects:
            if query := view.deletable.get((one["api_version"].rpartition("/")[0], one["kind"])):
                obj: Obj[None] = Obj(query.resource, one["namespace"], one["name"], one["uid"])
                if kept := out_of_scope(view, obj) or beyond_scope(view, obj):
                    yield kept
                elif not view.scope.labels.matches(one["labels"]):
                    yield Kept(obj, "out_of_scope", f"it does not match `label_selectors` {view.scope.labels}")
                elif query.field_selector:
                    yield Kept(obj, "unfinished", "it has not finished")


def _about(verdict: Verdict) -> set[str | None]:
    """Something new is about its owner."""
    owners = lookup(verdict.body, ("metadata", "ownerReferences")) if isinstance(verdict, Create) else None
    return {verdict.obj.uid, *(owner["uid"] for owner in owners or ())}
