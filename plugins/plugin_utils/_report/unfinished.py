"""Tells, from its journal, what a module did that left no result."""

from __future__ import annotations

from collections.abc import Iterator

from ...module_utils._common.fields import Json
from ...module_utils._engine.caller import Caller
from ...module_utils._engine.journal.files import files_of
from ...module_utils._engine.journal.runs import read_runs
from ...module_utils._engine.plan import Entry
from ...module_utils._engine.result import Result
from ...module_utils._model.view import Cluster
from .._fleet.host_record import Call
from .module_run import ModuleRun


def from_journal(call: Call, journal: str, cluster: Json, still_running: bool) -> ModuleRun:
    result = Result(call.module, call.check_mode, Caller(record_keys=call.result_keys), started=call.started)
    result.cluster = Cluster.of(cluster)
    past = None if call.check_mode or not files_of(journal) else read_runs(journal, call.run)
    if past and past.chosen:
        result.cluster, result.run = past.chosen.cluster, past.chosen.id
        result.plan.entries = [Entry(write.change, write.outcome, write.note, write.error) for write in past.writes]
        result.plan.examined.update(write.change.obj.resource for write in past.writes)
    if still_running:
        result.plan.notes.append("it is still running")
    else:
        result.failure = f"{call.failure or 'The run was interrupted'}".rstrip(".") + ". It left no result."
        result.failure_reason = "interrupted"
    document = result.document() | ({"failure": None} if still_running else {})  # its open writes are under way
    return ModuleRun({key: list(value) if isinstance(value, Iterator) else value for key, value in document.items()})
