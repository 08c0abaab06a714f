"""The step "exempt?": what stays whatever its age."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from .._common.times import parse_time
from .._model.decisions import Attention, Kept, Verdict
from .._model.objects import PODS, Obj
from .._model.scope import words
from .._model.view import View, spared
from .gitops import Recreators
from .kinds.work import FAILED, Work, state_of
from .preset import Preset
from .rules import Rule

_LONGEST_DELETION = timedelta(hours=1)
# These have put another pod in a failed one's place, and never look at it again.
_REPLACE_THEIR_PODS = {
    ("apps", "ReplicaSet"),
    ("apps", "DaemonSet"),
    ("apps", "StatefulSet"),
    ("", "ReplicationController"),
}


class Exemptions:
    def __init__(self, preset: Preset, options: Mapping[str, Any]) -> None:
        self.markers = words(options["gitops_markers"] or ())
        self._recreators = Recreators(self.markers, include_hooks=options["include_hooks"])
        self._preset, self._options = preset, options
        self.keys = self._recreators.keys

    def of(self, view: View, obj: Obj[Any], rule: Rule | None) -> Verdict | None:
        if verdict := spared(view, obj) or _being_deleted(obj, view.now) or self._preset.off_limits(view, obj):
            return verdict
        if isinstance(obj.facts, Work) and (not_yet := obj.facts.not_yet):
            return Kept(obj, not_yet.reason, not_yet.detail)
        if obj.owners and _was_replaced(obj):
            return None
        if obj.owners and (owned := self._owned(obj, rule)):
            return owned
        if not self._options["include_gitops"] and (tool := self._recreators.of(obj)):
            consequence = self._preset.recreating_means
            return Kept(obj, "gitops", f"{tool} would re-create it{consequence} (see `include_gitops`)")
        return None

    def _owned(self, obj: Obj[Any], rule: Rule | None) -> Kept | None:
        if self._options["include_owned"] if rule is None or rule.include_owned is None else rule.include_owned:
            return None
        # Only a CronJob's: k3s, for one, refers to the owner of its install Jobs in the same way.
        by_hand = all(owner.kind == "CronJob" and not owner.controller for owner in obj.owners)
        option = "include_manual_runs" if by_hand and "include_manual_runs" in self._options else "include_owned"
        if option == "include_manual_runs" and self._options[option]:
            return None
        return Kept(obj, "owned", f"{obj.owners[0]} owns it (see `{option}`)")


def _being_deleted(obj: Obj[Any], now: datetime) -> Verdict | None:
    if not obj.deleted:
        return None
    if obj.finalizers and now - parse_time(obj.deleted) > _LONGEST_DELETION:
        held = f"it was deleted at {obj.deleted}, and the finalizer {', '.join(obj.finalizers)} still holds it"
        return Attention(obj, "held_by_finalizer", f"{held}. Repair that controller, or remove the finalizer.")
    return Kept(obj, "being_deleted", f"Kubernetes has been deleting it since {obj.deleted}")


def _was_replaced(obj: Obj[Any]) -> bool:
    is_failed_pod = obj.resource == PODS and state_of(obj) == FAILED
    return is_failed_pod and all(owner.group_kind in _REPLACE_THEIR_PODS for owner in obj.owners)
