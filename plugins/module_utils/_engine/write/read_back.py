"""Checks, a moment after the writes, that no controller has reverted them."""

from __future__ import annotations

import time
from collections import defaultdict

from ..._common.fields import Json
from ..._model.decisions import Patch
from ..._model.objects import Resource
from ..._model.view import Query, View, read
from ..plan import DONE, ERROR, Entry, Plan
from .rounds import SETTLE_SECONDS

_Watched = dict[str | None, tuple[Entry, Patch]]


def read_back(plan: Plan, view: View) -> None:
    kinds: dict[Resource, _Watched] = defaultdict(dict)
    for entry in plan.with_outcome(DONE):
        if isinstance(patch := entry.change, Patch) and patch.if_reverted:
            kinds[patch.obj.resource][patch.obj.uid] = entry, patch
    if kinds:
        time.sleep(SETTLE_SECONDS)
    for resource, watched in kinds.items():
        _check(view, resource, watched)


def _check(view: View, resource: Resource, watched: _Watched) -> None:
    def reverted(raw: Json) -> bool:
        uid = raw["metadata"]["uid"]
        return uid in watched and not watched[uid][1].holds_in(raw)

    for obj in read(view, Query(resource, reverted, keys=frozenset())):
        if obj.facts:
            entry, patch = watched[obj.uid]
            entry.settle(ERROR, patch.if_reverted, "reverted")
