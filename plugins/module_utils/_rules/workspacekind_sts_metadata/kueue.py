"""The Kueue guard.

Kueue's webhook refuses some changes to a StatefulSet's queue and priority class, and a queue that is no DNS name.
Once a kind asks for such a change, every update that the controller makes to that Workspace fails, pausing included.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from ..._common.errors import Failure, Malformed, Unreadable
from ..._common.fields import lookup
from ..._common.names import subdomain_problem
from ..._model.decisions import Attention, Change, Create, Delete, Patch
from ..._model.objects import STATEFUL_SETS, Obj, Resource
from ..._model.view import Query, View, read
from ..._policy.kinds.stoppable import QUEUE_NAME
from . import workspaces
from .kinds import API_VERSIONS, FIELD, POD_CONFIGS, KindSpec, by_id
from .metadata import no_keys
from .policy import FOR_KIND, LEDGER, POLICY, read_ledger
from .workspaces import Workspace, WorkspaceSpec

PRIORITY = "kueue.x-k8s.io/priority-class"
# From which minor version of Kueue 0.x.
_CHANGEABLE_WHILE_PAUSED = {QUEUE_NAME: 11, PRIORITY: 12}
_PRIORITY_CHANGEABLE_WHILE_RUNNING = 15


def local_queues(view: View) -> Resource | None:
    return view.find("LocalQueue", "kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1", "kueue.x-k8s.io/v1")


def guard(view: View, changes: Sequence[Change]) -> None:
    """Refuse changes that would give any Workspace's StatefulSet a label that Kueue will not let it have."""
    refusals = [refusal for key in (QUEUE_NAME, PRIORITY) for refusal in _refusals(view, changes, key)]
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
    of_kinds = {kind: value for change in changes for kind, value in _label_of_kind(change, key)}
    of_pod_configs = {choice: value for change in changes for choice, value in _label_of_pod_configs(change, key)}
    resource = local_queues(view) if direct or of_kinds or of_pod_configs else None
    if not resource:
        return
    for value in dict.fromkeys((*direct.values(), *of_kinds.values(), *of_pod_configs.values())):
        if key == QUEUE_NAME and value is not None and (problem := subdomain_problem(value)):
            yield f"Kueue refuses StatefulSets with the queue {value!r}, as a queue's name {problem}. Choose another."
    kinds, release = _kinds(view), _release(view, resource)
    running, for_good = [], []
    for members in workspaces.by_kind(view, everywhere=bool(of_kinds or of_pod_configs)).values():
        for workspace, obj in ((member, child) for member in members for child in member.stateful_sets):
            choice, old = workspace.obj.facts, obj.labels.get(key)
            kind = kinds.get(choice.kind) or KindSpec(no_keys(), {}, [])
            own = of_pod_configs.get(choice, kind.pod_configs.get(choice.pod_config, no_keys())["labels"].get(key))
            reached = choice in of_pod_configs or (choice.kind in of_kinds and own is None)
            inherited = of_kinds.get(choice.kind, kind.metadata["labels"].get(key))
            new = direct.get(obj.uid, (inherited if own is None else own) if reached else old)
            if (new or None) == (old or None):
                continue
            if not new or release < _CHANGEABLE_WHILE_PAUSED[key]:
                for_good.append(workspace)
            elif obj.facts and not (key == PRIORITY and old and release >= _PRIORITY_CHANGEABLE_WHILE_RUNNING):
                running.append(workspace)
    if running:
        yield f"Kueue refuses to set {key} on running Workspaces. Pause these first: {workspaces.named(running)}."
    if for_good:
        what = "removed" if release >= _CHANGEABLE_WHILE_PAUSED[key] else "added, changed or removed"
        yield (
            f"This Kueue never lets {key} be {what}, even on a paused Workspace. Leave the label as it is, or delete "
            f"these first: {workspaces.named(for_good)}."
        )


def _release(view: View, queues: Resource) -> int:
    """The oldest minor version of Kueue that its LocalQueue API fits. No API gives the version itself."""
    if not queues.api_version.endswith("/v1beta1"):
        return 15
    with suppress(Unreadable):
        fields = view.schema(queues).get("properties", {})
        if lookup(fields, ("spec", "properties", "fairSharing")):
            return 12
        flavor = lookup(fields, ("status", "properties", "flavors", "items", "properties"))
        if flavor and "topology" not in flavor:
            return 9
    return 11


def _kinds(view: View) -> Mapping[str, KindSpec]:
    resource, kinds = view.find("WorkspaceKind", *API_VERSIONS), {}
    for kind in read(view, Query(resource, KindSpec.of, keys=frozenset())) if resource else ():
        with suppress(Malformed):
            kinds[kind.name] = kind.facts
    return kinds


def _label_of_pod_configs(change: Change, key: str) -> Iterator[tuple[WorkspaceSpec, str | None]]:
    """The podConfigs to which a change gives another value of this label, and that value."""
    for edit in change.edits if isinstance(change, Patch) else ():
        if edit.path == POD_CONFIGS:
            before = by_id(edit.old)
            for name, keys in by_id(edit.new).items():
                if keys["labels"].get(key) != before.get(name, no_keys())["labels"].get(key):
                    yield WorkspaceSpec(change.obj.name, name), keys["labels"].get(key)


def missing_queues(view: View, wanted: Sequence[tuple[Workspace, str]]) -> Iterator[Attention]:
    resource = local_queues(view) if wanted else None
    if resource is None:
        return
    present = {(queue.namespace, queue.name) for queue in read(view, Query[None](resource, keys=frozenset()))}
    lacking: dict[tuple[str, str], list[Obj[WorkspaceSpec]]] = defaultdict(list)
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
