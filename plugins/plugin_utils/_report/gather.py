"""Collects a report's clusters from a folder of results and from other reports."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from ...module_utils._common.errors import Failure
from ...module_utils._common.files import is_an_address
from ...module_utils._engine.journal.reader import first_run
from .._fleet import this_run
from .._fleet.folder import RunFolder
from .._fleet.host_record import Call, HostRecord
from . import documents
from .model import Host, Report
from .options import Options
from .unfinished import from_journal


def gather(folder: RunFolder, options: Options, now: datetime) -> Report:
    sources = {folder.path: _from_folder(folder, options)}
    for path in dict.fromkeys(path for pattern in options.merge for path in _reports_at(pattern)):
        sources[path] = [replace(host, folder=os.path.dirname(path)) for host in documents.read_report(path)]
    clusters = _merged(sources)
    if not clusters:
        raise Failure(
            f"There is nothing to report: {folder.path} holds no result, and no cluster or report to merge is named. "
            "Set `fleetkeep_report_dir` to the folder that the modules ran with."
        )
    report = Report(now, clusters, options.prices)
    for module, what in (("restore", "deleted object"), ("wake", "workload")):
        runs = [(host, one) for host in clusters for one in host.results if one.document["module"] == module]
        if not report.is_still_running and all(one.document.get("matched_nothing") for _host, one in runs):
            for host, _result in runs:
                host.failure = _joined(host.failure, f"No {what} matches, on any cluster of the run.")
    return report


def _from_folder(folder: RunFolder, options: Options) -> list[Host]:
    names = folder.hosts() if options.clusters is None else options.clusters

    def read(name: str) -> Host:
        host = Host(name, [], options.failures.get(name), name in options.not_reached, options.duplicates.get(name))
        host.folder = folder.path
        # Any result of a host that was not reached is an earlier run's.
        if name in names and not host.not_reached:
            for result in folder.names("results", name):
                with _failing(host):
                    host.results.append(documents.read_result(folder.file("results", name, result)))
            with _failing(host):
                if record := folder.record(name) or (None if host.results else _from_journals(folder, name)):
                    _add_record(host, record, folder)
        return host

    wanted = dict.fromkeys([*names, *options.not_reached, *options.failures, *options.duplicates])
    return list(folder.store.each(read, wanted))


def _from_journals(folder: RunFolder, host: str) -> HostRecord:
    """A run that was killed while it worked in a draft has left nothing else."""
    runs = filter(None, map(first_run, folder.journals(host).values()))
    return HostRecord(host, "", [Call(run.module, 1, "", False, run.id) for run in runs])


def _add_record(host: Host, record: HostRecord, folder: RunFolder) -> None:
    host.failure = _joined(host.failure, record.failure)
    host.failure_reason, host.not_reached = record.failure_reason, record.not_reached
    host.duplicate_of = host.duplicate_of or record.duplicate_of
    host.identified = [assignment.cluster for assignment in (record.modules or {}).values()]
    unfinished = [call for call in record.calls if not host.result(call.name)]
    for call in record.calls:
        if call.failure and (result := host.result(call.name)) and not result.failure:
            host.failure = _joined(host.failure, f"{call.name}: {call.failure}")
    owners = [call.owner for call in unfinished if not call.failure] + [record.owner] * record.in_progress
    # A call of this very run that left no word has ended too: its worker was killed.
    if alive := [owner for owner in owners if owner != this_run.ID and folder.sharing.is_alive(owner)]:
        host.unfinished = "running"
    if len(owners) > len(alive):
        host.unfinished = "interrupted"
    host.left_out, host.inventory = record.left_out, record.inventory
    if record.pending and (record.owner == this_run.ID or not folder.sharing.is_alive(record.owner)):
        host.failure = _joined(host.failure, f"These modules did not run: {', '.join(record.pending)}.")
    for call in unfinished:
        assignment = (record.modules or {}).get(call.module)
        journal = call.journal or folder.file("journals", host.name, call.name)
        with _failing(host):
            host.results.append(
                from_journal(call, journal, assignment.cluster if assignment else {}, call.owner in alive)
            )


@contextmanager
def _failing(host: Host) -> Iterator[None]:
    """A damaged file fails its host: what happened to the others must still be told."""
    try:
        yield
    except Failure as error:
        host.failure = _joined(host.failure, str(error))


def _reports_at(pattern: str) -> list[str]:
    if is_an_address(pattern):
        return [pattern if pattern.endswith(".json") else os.path.join(RunFolder.at(pattern).path, "report.json")]
    expanded = os.path.expanduser(pattern)
    matches = [expanded] if os.path.exists(expanded) else sorted(glob.glob(expanded, recursive=True))
    if not matches:
        raise Failure(f"`merge` has {pattern!r}, but nothing matches {os.path.abspath(expanded)}.")
    return [os.path.abspath(os.path.join(path, "report.json") if os.path.isdir(path) else path) for path in matches]


def _merged(sources: dict[str, list[Host]]) -> list[Host]:
    merged: dict[str, Host] = {}
    origins: dict[tuple[str, str], str] = {}
    for source, clusters in sources.items():
        for part in clusters:
            cluster = merged.setdefault(part.name, Host(part.name))
            cluster.failure = _joined(cluster.failure, part.failure)
            cluster.duplicate_of = cluster.duplicate_of or part.duplicate_of
            cluster.failure_reason = cluster.failure_reason or part.failure_reason
            cluster.not_reached |= part.not_reached
            cluster.unfinished = cluster.unfinished or part.unfinished
            if part.results and not cluster.results:
                cluster.folder, cluster.inventory = part.folder, part.inventory
            cluster.identified += part.identified
            cluster.left_out = list(dict.fromkeys([*cluster.left_out, *part.left_out]))
            for result in part.results:
                origin = origins.setdefault((part.name, result.module), source)
                earlier = cluster.result(result.module)
                if earlier is None:
                    cluster.results.append(result)
                elif earlier != result:  # keeping either would hide what the other did
                    raise Failure(
                        f"Cannot merge {origin} and {source}: they hold different runs of {result.module} "
                        f"on {part.name}. Merge only the slices of one run."
                    )
    for cluster in merged.values():
        cluster.results.sort(key=lambda result: (result.started, result.module))
        cluster.not_reached &= not cluster.results
    return [merged[name] for name in sorted(merged)]


def _joined(first: str | None, second: str | None) -> str | None:
    if first is None or second is None:
        return second if first is None else first
    return first if second in first else f"{first}\n{second}"
