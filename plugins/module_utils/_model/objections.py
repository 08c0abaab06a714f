"""Why a change may not be made, whichever module wants it: the task's scope, and the marks on the object."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from .._common.errors import Malformed
from .._common.times import format_time
from . import marks
from .decisions import Attention, Change, Delete, Kept, Verdict
from .objects import NAMESPACES, Obj
from .view import View


def out_of_scope(view: View, obj: Obj[Any]) -> Kept | None:
    name = view.scope.namespace_of(obj)
    if name is not None and not view.scope.allows(name):
        return Kept(obj, "out_of_scope", f"namespace {name} is not among the task's namespaces")
    return None


def spared(view: View, obj: Obj[Any], *, despite_kept_namespace: bool = False) -> Kept | Attention | None:
    """Why no module may write to this object, if so."""
    name = view.scope.namespace_of(obj)
    if kept := out_of_scope(view, obj):
        return kept
    if hold := obj.hold(view.now):
        return _held(obj, "it", hold)
    if name is not None and not despite_kept_namespace and (hold := view.scope.hold(name, view.now)):
        return _held(obj, f"namespace {name}", hold)
    return None


def _held(obj: Obj[Any], subject: str, hold: marks.Hold) -> Kept | Attention:
    if hold.is_unreadable:
        return Attention(obj, "malformed", f"{subject} is {hold.why}. It stays until that is corrected.")
    return Kept(obj, "marked_keep", f"{subject} is {hold.why}", hold.until)


def beyond_scope(view: View, obj: Obj[Any]) -> Kept | None:
    """A task that chooses namespaces removes nothing that is in none."""
    if view.scope.namespace_of(obj) is None and view.scope.selection.chooses_namespaces:
        return Kept(obj, "out_of_scope", "it is cluster-scoped, and the task has `namespaces` or `namespace_selector`")
    return None


def unknown_mark(view: View, obj: Obj[Any], *, despite_kept_namespace: bool = False) -> Attention | None:
    """A misspelt mark or protection may have been meant to keep the object."""
    if not despite_kept_namespace and (slip := view.scope.misspelt.get(view.scope.namespace_of(obj) or "")):
        return Attention(obj, "near_miss", f"{slip}. It stays until that is corrected.")
    namespace = None if despite_kept_namespace else view.scope.existing.get(obj.namespace or "")
    for marked in filter(None, (obj, namespace)):
        can_freeze = (marked.resource, marked.name) == (NAMESPACES, "kube-system")
        own = (*view.scope.selection.own_marks, *[marks.FREEZE_UNTIL] * can_freeze)
        if mark := marks.unknown(marked.labels, marked.annotations, own):
            detail = f"{'it' if marked is obj else marked} has {mark}, which fleetkeep does not know"
            return Attention(obj, "unknown_mark", f"{detail}. It stays until that is corrected or removed.")
    return None


def postponement(obj: Obj[Any], moment: datetime, key: str = marks.DELETE_AFTER) -> Verdict | None:
    """Why the object may not go at that moment, if so."""
    try:
        promised = marks.promised_until(obj.annotations, key)
    except Malformed as error:
        return Attention(obj, "invalid_ttl", f"{error}. It stays until that is corrected.")
    if promised and moment < promised:
        return Kept(obj, "postponed", f"its {key} annotation says {format_time(promised)}", promised)
    return None


def objection(view: View, change: Change) -> Verdict | None:
    """What takes the place of a change that may not be made. The engine applies this to every change."""
    if change.despite_keep:
        return out_of_scope(view, change.obj)
    despite = change.despite_kept_namespace
    if kept := spared(view, change.obj, despite_kept_namespace=despite):
        return kept
    if change.irreversible and not change.despite_chosen_namespaces and (kept := beyond_scope(view, change.obj)):
        return kept
    removes = change.irreversible or isinstance(change, Delete)
    if removes and (attention := unknown_mark(view, change.obj, despite_kept_namespace=despite)):
        return attention
    return postponement(change.obj, view.now) if change.irreversible else None
