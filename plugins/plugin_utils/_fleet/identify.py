"""Finds out, before anything is written, which cluster each module of each host would get, and which are the same."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Failure, Mistakes, reason_of
from ...module_utils._common.fields import truth
from ...module_utils._kube.target import CONNECTION_OPTIONS
from .._task.ansible_internals import Task
from .._task.catalog import cleanup_named
from .._task.execution import execute
from .._task.settings import Resolver
from . import choices, modules, validation
from .host_record import Assignment, HostRecord


def identify(task: Task, resolver: Resolver, tagged: Sequence[str], record: HostRecord, *, of_policy: bool) -> None:
    """Fill in the record. Raises where the host's settings have a mistake, or none of its modules can run."""
    record.asks_for_preview = resolver.variables.flag("fleetkeep_preview")
    record.is_current_context = bool(truth(resolver.variables.text("kubeconfig_current")))
    running = list(tagged)
    with Mistakes() as mistakes:
        if record.asks_for_preview:  # that holds for its cluster, whatever else is wrong with the host
            record.modules = _assignments(task, resolver, tagged, running)
        validation.drop_undefined(resolver, tagged, mistakes)
        with mistakes.noted():
            choices.refuse_per_host(task)
        with mistakes.noted():
            wanted = modules.of_policy(resolver) if of_policy else tagged
            running = [name for name in tagged if name in wanted]
            record.left_out = [name for name in wanted if name not in tagged and modules.is_asked_for(resolver, name)]
        validation.check(resolver, running, (), mistakes)
    record.modules = record.modules or _assignments(task, resolver, tagged, running)
    for name, assignment in record.modules.items():
        assignment.expected = name in running
    failures = {assignment.failure: assignment for assignment in record.modules.values() if assignment.expected}
    if len(failures) == 1 and (failure := next(iter(failures))):
        raise Failure(failure, reason=failures[failure].failure_reason)


def _assignments(
    task: Task, resolver: Resolver, tagged: Sequence[str], running: Sequence[str]
) -> dict[str, Assignment]:
    by_connection: dict[str, Assignment] = {}

    def assign(name: str) -> Assignment:
        if name not in running:
            # It still stands for its cluster, so that a second host of that cluster does not run it either.
            return replace(next(iter(by_connection.values()), Assignment()))
        probe = resolver.identification(cleanup_named(name))
        connection = json.dumps([probe.options[option] for option in CONNECTION_OPTIONS])
        if connection not in by_connection:
            result = execute(task, probe.with_options(protected_namespaces=None))
            failure = str(result["msg"]) if result.get("failed") else None
            by_connection[connection] = Assignment(
                dict(result.get("cluster", {})), failure, result.get("failure_reason", "")
            )
        return replace(by_connection[connection], protected=probe.options["protected_namespaces"] or [])

    assignments = {}
    for name in sorted(tagged, key=lambda name: name not in running):
        try:
            assignments[name] = assign(name)
        except (Failure, AnsibleError) as failure:  # the latter where a variable refers to something undefined
            assignments[name] = Assignment(failure=str(failure), failure_reason=reason_of(failure))
    return {name: assignments[name] for name in tagged}


def compare(records: Sequence[HostRecord]) -> list[HostRecord]:
    """Choose the one host that works on each cluster. Returns the records that this changes."""
    changed: dict[str, HostRecord] = {}
    firsts: dict[tuple[str, str], HostRecord] = {}
    previews = {
        key: record.host
        for record in records
        if record.asks_for_preview
        for assignment in (record.modules or {}).values()
        for key in _known_as(assignment)
    }
    # The current context is the one that its user works with. Another may well be read-only.
    for record in sorted(records, key=lambda record: not record.is_current_context):
        for module, assignment in (record.modules or {}).items() if not record.failure else ():
            asking = next((previews[key] for key in _looked_up_as(assignment) if key in previews), None)
            if asking and not record.asks_for_preview:
                assignment.previewed_for, changed[record.host] = asking, record
            uid = assignment.cluster.get("uid")
            if uid and (first := firsts.setdefault((uid, module), record)) is not record:
                assignment.duplicate_of = first.host
                (first.modules or {})[module].protected += assignment.protected
                changed.update({record.host: record, first.host: first})
    return list(changed.values())


def _known_as(assignment: Assignment) -> list[tuple[str, object]]:
    """Where a cluster's UID could not be read, only its address tells which it is."""
    uid, server = assignment.cluster.get("uid"), assignment.cluster.get("server")
    return [("uid", uid) if uid else ("no uid", server), ("server", server)] if server else []


def _looked_up_as(assignment: Assignment) -> list[tuple[str, object]]:
    uid, server = assignment.cluster.get("uid"), assignment.cluster.get("server")
    return [("uid", uid), ("no uid", server)] if uid else [("server", server)]
