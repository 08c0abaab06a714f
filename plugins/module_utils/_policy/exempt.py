"""The step "exempt?": what stays whatever its age."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from .._common.fields import lookup
from .._common.times import format_time, parse_time
from .._model.decisions import Attention, Kept, Verdict
from .._model.objections import spared
from .._model.objects import PODS, Obj
from .._model.scope import words
from .._model.view import Query, View, read
from .gitops import HELM, Recreators
from .kinds.work import AWAITED, FAILED, Work, state_of
from .preset import Preset
from .rules import Rule

_LONGEST_DELETION, _LONGEST_WAIT = timedelta(hours=1), timedelta(days=7)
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
        self._recreators = Recreators(self.markers, include_hooks=bool(options.get("include_hooks")))
        self._preset, self._options = preset, options
        self.keys = self._recreators.keys
        self._nodes: dict[str | None, dict[str | None, object]] = {}

    def of(self, view: View, obj: Obj[Any], rule: Rule | None) -> Verdict | None:
        if verdict := spared(view, obj) or self._being_deleted(view, obj) or self._preset.off_limits(view, obj):
            return verdict
        if isinstance(obj.facts, Work) and (waiting := _not_yet(obj, view.now)):
            return waiting
        if obj.owners and _was_replaced(obj):
            return None
        if obj.owners and (owned := self._owned(obj, rule)):
            return owned
        # Helm installs again what is missing, but it does not watch what it has installed.
        but_for = None if self._preset.action.deletes else HELM
        if not self._options["include_gitops"] and (tool := self._recreators.of(obj, but_for)):
            return Kept(obj, "gitops", f"{tool} would {self._preset.if_deployed} (see `include_gitops`)")
        return None

    def _being_deleted(self, view: View, obj: Obj[Any]) -> Verdict | None:
        if not obj.deleted:
            return None
        is_late, since = view.now - parse_time(obj.deleted) > _LONGEST_DELETION, f"it was deleted at {obj.deleted}"
        if is_late and obj.finalizers:
            held = f"{since}, and the finalizer {', '.join(obj.finalizers)} still holds it"
            return Attention(obj, "held_by_finalizer", f"{held}. Repair that controller, or remove the finalizer.")
        if is_late and obj.resource == PODS:
            held = f"{since}, and its node {self._node_of(view, obj)} has not confirmed that it has stopped"
            return Attention(obj, "held_by_node", f"{held}. Repair that node or, if it is gone for good, delete it.")
        return Kept(obj, "being_deleted", f"Kubernetes has been deleting it since {obj.deleted}")

    def _node_of(self, view: View, pod: Obj[Any]) -> object:
        if pod.uid not in self._nodes.get(pod.namespace, ()):
            going = Query(
                PODS,
                lambda raw: lookup(raw, ("spec", "nodeName")),
                keys=frozenset(),
                namespace=pod.namespace,
                only=lambda raw: "deletionTimestamp" in raw["metadata"],
            )
            self._nodes[pod.namespace] = {one.uid: one.facts for one in read(view, going)}
        return self._nodes[pod.namespace].get(pod.uid) or "(none)"

    def _owned(self, obj: Obj[Any], rule: Rule | None) -> Kept | None:
        if not self._preset.action.deletes:
            return obj.controller and Kept(
                obj, "owned", f"{obj.controller} controls it: {self._preset.action.verb} that"
            )
        if self._options["include_owned"] if rule is None or rule.include_owned is None else rule.include_owned:
            return None
        # Only a CronJob's: k3s, for one, refers to the owner of its install Jobs in the same way.
        by_hand = all(owner.kind == "CronJob" and not owner.controller for owner in obj.owners)
        option = "include_manual_runs" if by_hand and "include_manual_runs" in self._options else "include_owned"
        if option == "include_manual_runs" and self._options[option]:
            return None
        return Kept(obj, "owned", f"{obj.owners[0]} owns it (see `{option}`)")


def _not_yet(work: Obj[Work], now: datetime) -> Verdict | None:
    """No wait for another controller goes on for ever unseen."""
    not_yet, finished = work.facts.not_yet, work.facts.finished
    if not (not_yet and not_yet.reason == AWAITED and finished and now - finished > _LONGEST_WAIT):
        return not_yet and Kept(work, not_yet.reason, not_yet.detail)
    detail = (
        f"it finished at {format_time(finished)}, and {not_yet.detail}. Repair that controller, or delete it by hand."
    )
    return None if not_yet.lapses else Attention(work, AWAITED, detail)


def _was_replaced(obj: Obj[Any]) -> bool:
    is_failed_pod = obj.resource == PODS and state_of(obj) == FAILED
    return is_failed_pod and all(owner.group_kind in _REPLACE_THEIR_PODS for owner in obj.owners)
