"""The Kueue guard.

Kueue's webhook refuses some changes to a StatefulSet's queue and priority class, and a queue that is no DNS name.
Once a kind asks for such a change, every update that the controller makes to that Workspace fails, pausing included.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..._common.errors import Failure
from ..._common.fields import lookup
from ..._common.names import subdomain_problem
from ..._model.decisions import Attention, Change, Create, Delete, Patch
from ..._model.objects import STATEFUL_SETS, Obj, Resource
from ..._model.view import Query, View, read
from . import workspaces
from .policy import FOR_KIND, LEDGER, POLICY, read_ledger
from .workspaces import FIELD, Workspace

QUEUE = "kueue.x-k8s.io/queue-name"
PRIORITY = "kueue.x-k8s.io/priority-class"


def local_queues(view: View) -> Resource | None:
    return view.find("LocalQueue", "kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1", "kueue.x-k8s.io/v1")


def guard(view: View, changes: Sequence[Change]) -> None:
    """Refuse changes that would give any Workspace's StatefulSet a label that Kueue will not let it have."""
    refusals = [refusal for key in (QUEUE, PRIORITY) for refusal in _refusals(view, changes, key)]
    if refusals:
        raise Failure(
            f"{' '.join(refusals)} Otherwise the controller can no longer update them. `force: true` goes ahead."
        )


def _refusals(view: View, changes: Sequence[Change], key: str) -> Iterator[str]:
    direct = {
        change.obj.uid: edit.new
        for change in changes
        if isinstance(change, Patch) and change.obj.resource == STATEFUL_SETS
        for edit in change.edits
        if edit.path == ("metadata", "labels", key)
    }
    through_kind = {kind: value for change in changes for kind, value in _label_of_kind(change, key)}
    if not (direct or through_kind) or not local_queues(view):
        return
    for value in dict.fromkeys((*direct.values(), *through_kind.values())):
        if key == QUEUE and value is not None and (problem := subdomain_problem(value)):
            yield f"Kueue refuses StatefulSets with the queue {value!r}, as a queue's name {problem}. Choose another."
    running, stripped = [], []
    for kind, members in workspaces.by_kind(view, everywhere=bool(through_kind)).items():
        for workspace, obj in ((member, child) for member in members for child in member.stateful_sets):
            old = obj.labels.get(key)
            new = direct.get(obj.uid, through_kind.get(kind, old))
            # A running StatefulSet may change its priority class, but not gain one.
            if old and not new:
                stripped.append(workspace)
            elif obj.facts and new and new != old and (key == QUEUE or not old):
                running.append(workspace)
    if running:
        yield f"Kueue refuses to set {key} on running Workspaces. Pause these first: {workspaces.named(running)}."
    if stripped:
        yield (
            f"Kueue never lets {key} be removed, even from a paused Workspace. Keep the label, or delete these "
            f"first: {workspaces.named(stripped)}."
        )


def missing_queues(view: View, wanted: Sequence[tuple[Workspace, str]]) -> Iterator[Attention]:
    resource = local_queues(view) if wanted else None
    if resource is None:
        return
    present = {(queue.namespace, queue.name) for queue in read(view, Query[None](resource, keys=frozenset()))}
    lacking: dict[tuple[str, str], list[Obj[str]]] = defaultdict(list)
    for workspace, queue in wanted:
        if workspace.obj.namespace in view.scope.selected and (workspace.obj.namespace, queue) not in present:
            lacking[str(workspace.obj.namespace), queue].append(workspace.obj)
    for (namespace, queue), affected in lacking.items():
        detail = f"it has no LocalQueue {queue}, so its Workspaces would never start. Create that LocalQueue."
        yield Attention(view.scope.existing[namespace], "local_queue_missing", detail, affected)


def _label_of_kind(change: Change, key: str) -> Iterator[tuple[str, str | None]]:
    """The kind to which a change gives another value of this label, and that value."""
    obj = change.obj
    edits = {edit.path: edit for edit in change.edits} if isinstance(change, Patch) else {}
    if edit := edits.get((*FIELD, "labels", key)):
        yield obj.name, edit.new
    if obj.resource.kind != POLICY:
        return
    annotations = lookup(change.body, ("metadata", "annotations")) if isinstance(change, Create) else obj.annotations
    old = new = annotations.get(LEDGER)
    if isinstance(change, (Create, Delete)):
        old, new = (None, new) if isinstance(change, Create) else (old, None)
    elif edit := edits.get(("metadata", "annotations", LEDGER)):
        old, new = edit.old, edit.new
    before, after = (read_ledger(text)["labels"].get(key) for text in (old, new))
    if before != after:
        yield annotations.get(FOR_KIND, ""), after
