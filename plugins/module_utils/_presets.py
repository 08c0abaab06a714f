"""Makes a module's pipeline from its options and those of the other reapers, with the files that they name."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from ._common.errors import Failure, about
from ._common.files import MEBIBYTE, read_bytes
from ._common.yaml_limits import load_yaml
from ._engine.caller import OTHER_REAPERS
from ._engine.cleanup import Cleanup
from ._policy.pipeline import Pipeline
from ._policy.preset import Preset
from ._policy.rules import Rulebook
from ._rules.assessment.assessed import assessable
from ._rules.job_reaper import JobReaper
from ._rules.resource_reaper import ResourceReaper
from ._rules.workload_reaper import WorkloadReaper
from ._rules.workload_stopper.preset import WorkloadStopper

_PRESETS: dict[str, type[Preset]] = {
    "job_reaper": JobReaper,
    "workload_reaper": WorkloadReaper,
    "resource_reaper": ResourceReaper,
    "workload_stopper": WorkloadStopper,
}


def preset_module(module: str) -> Cleanup:
    return Cleanup(
        module, assessable(module, partial(pipeline, module)), lambda rules: getattr(rules, "why_only_a_preview", None)
    )


def pipeline(module: str, options: Mapping[str, Any]) -> Pipeline:
    preset = _PRESETS[module](_with_files(options))
    others = [
        _rulebook(name, given)
        for name, given in options.get(OTHER_REAPERS, {}).items()
        if name != module or any(options[option] != value for option, value in given.items())
    ]
    return Pipeline(preset, options, others)


def _rulebook(module: str, options: Mapping[str, Any]) -> Rulebook:
    try:
        return _PRESETS[module].rulebook(_with_files(options))
    except Failure as failure:
        raise Failure(
            f"The variables of {module} say what every reaper must keep, and have a mistake. {failure}"
        ) from None


def _with_files(options: Mapping[str, Any]) -> Mapping[str, Any]:
    if not (path := options.get("janitor_rules_file")):
        return options
    with about("janitor_rules_file"):
        document = load_yaml(read_bytes(path, "`janitor_rules_file`", MEBIBYTE), f"`janitor_rules_file` {path}")
    return {**options, "janitor_rules": document}
