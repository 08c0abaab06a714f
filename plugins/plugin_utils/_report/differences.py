"""The settings in which the clusters of a report differ."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import NamedTuple

from ...module_utils._common.fields import Json
from ...module_utils._kube.target import CONNECTION_OPTIONS
from ...module_utils._options.every_module import FILE_OPTIONS
from .model import Report

_ALWAYS_DIFFER = (*CONNECTION_OPTIONS, *FILE_OPTIONS, "cluster_uid", "prometheus_url", "prometheus_labels")


class Difference(NamedTuple):
    module: str
    option: str
    values: list[Json]
    """Each `value` (null for the default) with its `sources` and its `clusters`, the commonest first."""


def differences(report: Report) -> list[Difference]:
    by_module: dict[str, dict[str, dict[str, Json]]] = defaultdict(dict)
    for host in report.clusters:
        for result in host.results:
            if result.settings:  # a module that did not run has none
                by_module[result.module][host.name] = result.settings
    found = []
    for module, hosts in by_module.items():
        for option in sorted({option for settings in hosts.values() for option in settings} - {*_ALWAYS_DIFFER}):
            values: dict[str, Json] = {}
            for name, settings in hosts.items():
                value, source = (settings.get(option, {}).get(key) for key in ("value", "source"))
                group = values.setdefault(
                    json.dumps(value, sort_keys=True), {"value": value, "sources": [], "clusters": []}
                )
                group["clusters"].append(name)
                group["sources"] += [str(source)] if source and source not in group["sources"] else []
            if len(values) > 1:
                found.append(Difference(module, option, sorted(values.values(), key=lambda one: -len(one["clusters"]))))
    return found
