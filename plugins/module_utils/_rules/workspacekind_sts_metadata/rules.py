"""Which keys each WorkspaceKind should give its StatefulSets, and the changes to the kind that make it so."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..._common.errors import Failure, Malformed
from ..._common.fields import Json
from ..._model.decisions import Attention, Change, Decision, Edit, Kept, Note, Output, Patch, Step, map_edits
from ..._model.objections import spared
from ..._model.objects import Obj
from ..._model.scope import words
from ..._model.view import Query, View, read
from ..._policy.kinds.stoppable import QUEUE_NAME
from . import kueue, stateful_sets, steps, workspaces
from .kinds import API_VERSIONS, FIELD, IN_POD_CONFIG, POD_CONFIGS, KindSpec, entries_with, has_field
from .metadata import MAPS, RequestedKeys, edited_keys, overlay, problem_with
from .policy import MISSING_FEATURE, Policies
from .target import Target
from .workspaces import Workspace

_OLD_CRD = (
    "This cluster's WorkspaceKind CRD has no spec.podTemplate.statefulSetMetadata: it would accept the field and drop "
    "it. Upgrade Kubeflow Notebooks beyond v2.0.0-beta.0, or set `fallback: admission_policy`."
)
_NO_FIELD_IN_POD_CONFIG = (
    "This cluster's WorkspaceKind CRD has no spec.statefulSetMetadata in a podConfig: it would accept the field and "
    "drop it. Upgrade Kubeflow Notebooks, or give those Workspaces a kind of their own and remove `pod_config`."
)


class WorkspaceKindStsMetadata:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._requested = RequestedKeys(options)
        self._names = None if options["name"] is None else words(name.lower() for name in options["name"])
        self._fallback = options["fallback"] == "admission_policy"
        self._sync, self._force = options["sync"], options["force"]
        self._pod_configs = None if options["pod_config"] is None else words(options["pod_config"])
        if self._pod_configs is not None and not (self._pod_configs and self._requested):
            raise Failure("`pod_config` needs at least one id, and the keys to set in `labels` or `annotations`.")

    def decide(self, view: View) -> Iterator[Decision]:
        targets: list[Target] = []
        yield Output("workspace_kinds", lambda took_effect: _outcome(targets, took_effect))
        resource = view.find("WorkspaceKind", *API_VERSIONS)
        if resource is None:
            yield Note("Kubeflow Notebooks v2 is not installed (no workspacekinds.kubeflow.org)")
            return
        every_kind = read(view, Query(resource, KindSpec.of))
        kinds = self._chosen(view, every_kind)
        schema = view.schema(resource) if self._requested and kinds else {}
        if self._pod_configs and kinds:
            _check_pod_configs(self._pod_configs, kinds, schema)
        policies = Policies(view, required=self._fallback)
        if self._names is None:
            yield from policies.orphans({kind.name for kind in every_kind})
        for kind in kinds:
            try:
                target = self._target(view, kind, has_field(schema, *FIELD), policies)
            except Malformed as error:
                yield Attention(kind, "malformed", f"{error}. It is left alone until that is corrected.")
            else:
                targets.append(target)
                yield from target.changes
                if not target.changes:
                    yield target.kept or Kept(kind, "up_to_date", "it has the wanted keys")
        changes = [change for target in targets for change in target.changes]
        selection = view.scope.selection
        if changes and (selection.include is not None or selection.namespace_selector):
            raise Failure(
                f"This task would change {changes[0].obj}, which reaches every namespace. Remove `namespaces` and "
                "`namespace_selector`, or give those Workspaces a WorkspaceKind of their own."
            )
        members = workspaces.by_kind(view, everywhere=bool(changes)) if targets else {}
        queued: list[tuple[Workspace, str]] = []
        for target in targets:
            decisions = list(stateful_sets.decide(view, target, members[target.kind.name], sync=self._sync))
            queues = ((one, target.keys_of(one)[1]["labels"].get(QUEUE_NAME)) for one in members[target.kind.name])
            queued += [(workspace, queue) for workspace, queue in queues if queue]
            changes += [decision for decision in decisions if isinstance(decision, Change)]
            yield from decisions
        if not self._force:
            kueue.guard(view, changes)
        yield from kueue.missing_queues(view, queued)

    def _chosen(self, view: View, kinds: list[Obj[KindSpec]]) -> list[Obj[KindSpec]]:
        known = sorted(kind.name for kind in kinds)
        if missing := [name for name in self._names or () if name not in known]:
            raise Failure(
                f"There is no WorkspaceKind {', '.join(missing)}. There are: {', '.join(known[:20]) or 'none'}."
            )
        named = (kind for kind in kinds if self._names is None or kind.name in self._names)
        return [kind for kind in named if view.scope.labels.matches(kind.labels)]

    def _target(self, view: View, kind: Obj[KindSpec], in_schema: bool, policies: Policies) -> Target:
        policy, ledger = policies.of(kind.name), policies.ledger(kind.name)
        own = kind.facts.metadata
        before = overlay(ledger, own)
        kept = _why_kept(view, kind, policy)
        after = before if kept or self._pod_configs else self._requested.applied_to(before)
        if problem := problem_with(after):
            raise Malformed(f"among the keys of {kind}, {problem}")
        if kept or not self._requested:
            return Target(kind, before, before, [], bool(policy), kept, in_policy=ledger)
        if self._pod_configs:
            return self._with_pod_configs(Target(kind, before, before, [], bool(policy), in_policy=ledger))
        falls_back = not in_schema and self._fallback and policies.served
        if after != before and not (in_schema or falls_back):
            raise Failure(MISSING_FEATURE if self._fallback else _OLD_CRD)
        changes: list[Change] = []
        # A policy that exists is kept in line even on a new CRD, which does not prove that the controller is new.
        if has_policy := bool(policy) or falls_back:
            changes += policies.changes(kind, self._requested.applied_to(ledger))
        wanted = self._requested.applied_to(own) if in_schema else own
        if edits := [edit for name in MAPS for edit in map_edits((*FIELD, name), own[name], wanted[name])]:
            detail = f"its statefulSetMetadata differs from the task's in {edited_keys(edits)}"
            changes.append(Patch(kind, "metadata_changed", detail, edits=edits, step=Step(kind.name, steps.KIND)))
        in_policy = self._requested.applied_to(ledger) if has_policy else None
        return Target(kind, before, after, changes, has_policy, in_policy=in_policy)

    def _with_pod_configs(self, target: Target) -> Target:
        kind, current = target.kind, target.kind.facts.pod_configs
        chosen = {
            name: self._requested.applied_to(current[name]) for name in self._pod_configs or () if name in current
        }
        for name, keys in chosen.items():
            if problem := problem_with(overlay(target.after, keys)):
                raise Malformed(f"among the keys of the podConfig {name} of {kind}, {problem}")
        if differing := [name for name in chosen if chosen[name] != current[name]]:
            edit = Edit(POD_CONFIGS, kind.facts.entries, entries_with(kind.facts, {**current, **chosen}))
            detail = f"the statefulSetMetadata of its podConfig {', '.join(differing)} differs from the task's"
            step = Step(kind.name, steps.KIND)
            target.changes.append(Patch(kind, "metadata_changed", detail, edits=[edit], exact=True, step=step))
        return target._replace(pod_configs_after={**current, **chosen})


def _why_kept(view: View, kind: Obj[KindSpec], policy: list[Obj[Json]]) -> Kept | Attention | None:
    if kind.deleted:
        return Kept(kind, "being_deleted", f"since {kind.deleted}")
    for obj in policy:
        if hold := obj.hold(view.now):
            return Kept(kind, "marked_keep", f"its {obj} is {hold.why}", hold.until)
    return spared(view, kind)


def _check_pod_configs(names: Sequence[str], kinds: list[Obj[KindSpec]], schema: Json) -> None:
    if not has_field(schema, *POD_CONFIGS, *IN_POD_CONFIG):
        raise Failure(_NO_FIELD_IN_POD_CONFIG)
    known = sorted({name for kind in kinds for name in kind.facts.pod_configs})
    if missing := [name for name in names if name not in known]:
        raise Failure(f"No chosen WorkspaceKind has a podConfig {missing[0]}. They have: {', '.join(known[:20])}.")


def _outcome(targets: list[Target], took_effect: Callable[[Change], bool]) -> dict[str, Json]:
    outcome: dict[str, Json] = {}
    for target in sorted(targets, key=lambda target: target.kind.name):
        done = all(map(took_effect, target.changes))
        pod_configs = (done and target.pod_configs_after) or target.kind.facts.pod_configs
        with_keys = {name: keys for name, keys in pod_configs.items() if any(keys.values())}
        outcome[target.kind.name] = {
            **(target.after if done else target.before),
            **({"pod_configs": with_keys} if with_keys else {}),
        }
    return outcome
