"""Collects a report's clusters from a folder of results and from other reports."""

from __future__ import annotations

import glob
import os
from datetime import datetime
from urllib.parse import quote, unquote

from ...module_utils._common.errors import Failure
from . import documents
from .model import Host, Report
from .options import Options


def gather(options: Options, now: datetime) -> Report:
    folder = os.path.join(options.report_dir, "results")
    sources = {folder: _from_results(folder, options)}
    for path in dict.fromkeys(path for pattern in options.merge for path in _reports_at(pattern)):
        sources[path] = documents.read_report(path)
    clusters = _merged(sources)
    if not clusters:
        raise Failure(
            f"There is nothing to report: {folder} holds no result, and no cluster or report to merge is named. "
            "Set `fleetkeep_report_dir` to the folder that the modules ran with."
        )
    return Report(now, clusters)


def _from_results(folder: str, options: Options) -> list[Host]:
    hosts = options.clusters
    if hosts is None:
        hosts = [unquote(name) for name in _names_in(folder) if os.path.isdir(os.path.join(folder, name))]
    clusters = []
    for host in dict.fromkeys([*hosts, *options.not_reached, *options.failures, *options.duplicates]):
        cluster = Host(host, not_reached=host in options.not_reached, duplicate_of=options.duplicates.get(host))
        if host in options.failures:
            cluster.failure = options.failures[host] or "The host failed."
        # Any result of a host that was not reached is an earlier run's.
        if host in hosts and not cluster.not_reached:
            _read_results(cluster, os.path.join(folder, quote(host, safe="")))
        clusters.append(cluster)
    return clusters


def _read_results(cluster: Host, folder: str) -> None:
    """A damaged result fails its cluster: what happened to the others must still be told."""
    for name in _names_in(folder):
        if name.endswith(".json") and not name.startswith("."):
            try:
                cluster.results.append(documents.read_result(os.path.join(folder, name)))
            except Failure as error:
                cluster.failure = _joined(cluster.failure, str(error))


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Failure(f"Cannot read the folder {folder}: {error.strerror}.") from error


def _reports_at(pattern: str) -> list[str]:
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
            cluster.not_reached |= part.not_reached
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
