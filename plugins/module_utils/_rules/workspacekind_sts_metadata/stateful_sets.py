"""Brings the StatefulSets of a kind's Workspaces in line with the kind."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.decisions import Attention, Decision, Kept, Note, Patch, Step, Verdict, map_edits
from ..._model.objections import spared
from ..._model.objects import Obj
from ..._model.view import View
from . import steps, workspaces
from .metadata import MAPS, WORKSPACE_NAME, Metadata, edited_keys, problem_with
from .target import Target
from .workspaces import Workspace

_REVERTED = (
    "Something reverted the StatefulSet's labels or annotations, probably a Workspace controller that predates "
    "statefulSetMetadata. Upgrade the controller together with its CRD."
)


def decide(view: View, target: Target, members: list[Workspace], *, sync: bool) -> Iterator[Decision]:
    reached = []
    for workspace in members:
        stays = spared(view, workspace.obj)
        if stays or any(spared(view, obj) for obj in workspace.stateful_sets):
            reached.append(workspace)
        if workspace.obj.namespace not in view.scope.selected:
            continue
        for obj in workspace.stateful_sets:
            because = Kept(obj, stays.reason, f"for its {workspace.obj}, {stays.detail}") if stays else None
            yield spared(view, obj) or because or _judge(target, workspace, obj, sync)
        for obj in workspace.strays:
            detail = f"it has the label of {workspace.obj} but no owner. Delete it if it is a spare."
            yield spared(view, obj) or Attention(obj, "statefulset_unowned", detail)
    if reached and target.changes:
        names = workspaces.named(reached)
        yield Note(
            f"Through {target.kind}, the change also reaches these kept or excluded Workspaces: {names}.",
            warning=True,
        )


def _judge(target: Target, workspace: Workspace, obj: Obj[bool], sync: bool) -> Verdict:
    before, after = target.keys_of(workspace)
    current = {"labels": dict(obj.labels), "annotations": dict(obj.annotations)}
    wanted: Metadata = {}
    for name in MAPS:
        removed = before[name].keys() - after[name].keys() - {WORKSPACE_NAME}
        wanted[name] = {key: value for key, value in current[name].items() if key not in removed}
        wanted[name].update((key, value) for key, value in after[name].items() if key != WORKSPACE_NAME)
    edits = [edit for name in MAPS for edit in map_edits(("metadata", name), current[name], wanted[name])]
    if not edits:
        return Kept(obj, "up_to_date", f"it has the keys of {target.kind}")
    detail = f"it differs from {target.kind} in {edited_keys(edits)}"
    if not sync:
        return Attention(obj, "out_of_sync", f"{detail}. Wait for the controller, or use `sync: true`.")
    if problem := problem_with(wanted):
        return Attention(obj, "malformed", f"with the keys of {target.kind}, {problem}. Remove some of its own.")
    # Under a policy they all go early, so that they directly follow the pause in which it takes effect.
    early = target.has_policy or any(edit.new is None for edit in edits)
    policy_changes = any(change.step and change.step.number < steps.EARLY for change in target.changes)
    step = Step(target.kind.name, steps.EARLY if early else steps.LATE, settle=policy_changes)
    return Patch(obj, "out_of_sync", detail, edits=edits, step=step, if_reverted=_REVERTED)
