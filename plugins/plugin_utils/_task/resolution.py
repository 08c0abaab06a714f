"""From several sources to the one value of each option. A slip may make a run fail or do less, and never do more."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timezone
from typing import Any, NamedTuple

from ...module_utils._common import durations
from ...module_utils._common.errors import Failure, Mistakes
from ...module_utils._common.fields import Json
from ...module_utils._common.spelling import did_you_mean
from ...module_utils._common.times import NEVER
from ...module_utils._kube import target
from ...module_utils._model.scope import words
from ...module_utils._options.every_module import cap_of
from ...module_utils._options.option import Option, Restraint
from ...module_utils._options.table import MODULES
from .sources import SHARED_VARIABLES, TASK, Source
from .values import converted, is_blank, kubeconfig_as_option


class Resolved(NamedTuple):
    values: Json
    """Of every option, with the defaults filled in."""
    origins: dict[str, str]
    """The source of each that is set."""


def resolve(module: str, given: Sequence[Source], mistakes: Mistakes) -> Resolved:
    """`given` has the strongest first. A value that has a mistake is left out."""
    options = MODULES[module]
    sources = [replace(source, options=_converted(module, source, mistakes)) for source in given if source.options]
    ranked = [source for source in sources if not source.only_restrains]
    values = target.merge(*(source.options for source in ranked))
    winners = {name: next(s for s in ranked if s.options.get(name) is value) for name, value in values.items()}
    found = Resolved(values, {name: source.name_of(name) for name, source in winners.items()})
    for name, option in options.items():
        if setting := [source for source in sources if name in source.options]:
            with mistakes.noted():
                _restrain(option, setting, found)
        elif option.required:
            mistakes.add(f"{module} needs the option `{name}`.")
    return Resolved({name: values.get(name, option.default) for name, option in options.items()}, found.origins)


def options_of(module: str, *given: Source) -> Json:
    """Checked, for what runs on the controller alone."""
    with Mistakes() as mistakes:
        values, origins = resolve(module, given, mistakes)
        for name, origin in origins.items():
            if check := MODULES[module][name].check:
                with mistakes.noted():
                    check(name if origin == TASK else origin, values[name])
    return values


def refuse_lost_cluster(given: Sequence[Source], values: Json, environment: Mapping[str, str]) -> None:
    """An empty name of a cluster must not pass for "whichever is current"."""
    named = {**target.from_environment(environment), **{name: value for name, value in values.items() if value}}
    if any(name in named for name in ("host", "in_cluster", "context")):
        return
    for source in given:
        for name in ("context",) if target.names_a_cluster(named) else target.NAMING:
            if is_blank(source.options.get(name, name)):
                raise Failure(
                    f"{source.place(name)} is set, but empty. Fill it in, or leave it out, as `omit` does, to use the "
                    "current context."
                )


def _converted(module: str, source: Source, mistakes: Mistakes) -> Json:
    options, values = MODULES[module], Json()
    for written, value in source.options.items():
        name = target.ALIASES.get(written, written)
        with mistakes.noted():
            if name not in options and value is not None:
                advice = did_you_mean(str(name), options) or f"See: ansible-doc fleetkeep.k8s.{module}"
                raise Failure(f"{module} has no option `{name}`. {advice}")
            if name in options and (one := converted(options[name], value, source.place(written))) is not None:
                values.update(kubeconfig_as_option(one) if name == "kubeconfig" else {name: one})
    return values


def _restrain(option: Option, sources: Sequence[Source], found: Resolved) -> None:
    """Where the strongest source does not simply win."""
    name, (values, origins) = option.name, found
    if option.restraint is Restraint.ADDS_UP:
        items = [item for source in sources for item in source.options[name]]
        values[name] = items if option.keys else list(words(items))
        origins[name] = ", ".join(dict.fromkeys(source.name_of(name) for source in sources))
        return
    if name == "max_changes":  # the shared variable is a ceiling on the module's own, wherever that is set
        for own in [source for source in sources if not source.only_restrains and source.name != SHARED_VARIABLES][:1]:
            values[name], origins[name] = own.options[name], own.name_of(name)
    for source in sources:
        value, current = source.options[name], values.get(name, option.default)
        is_ceiling = name == "max_changes" and source.name == SHARED_VARIABLES
        if not (source.only_restrains or is_ceiling) or value == current:
            continue
        if option.restraint in (Restraint.LOWER, Restraint.HIGHER):
            unset = cap_of({**values, name: None}) if name == "max_changes" else None
            current = unset if current is None else current
            holds = current is None or _latitude(option, value, source) < _latitude(option, current, source)
        elif origins.get(name) == TASK or (name in target.NAMING and TASK in map(origins.get, target.NAMING)):
            holds = False
        elif not (holds := current is None and name not in target.NAMING):
            raise Failure(
                f"{source.place(name)} is for roles and playbooks, and differs from what this task would use. Give "
                f"the task its own `{name}`."
            )
        if holds:
            values[name], origins[name] = value, source.name_of(name)


def _latitude(option: Option, value: Any, source: Source) -> float:
    """The lower, the less a run may do."""
    if isinstance(value, str):
        length = durations.option(source.name_of(option.name), value)
        value = ((length and length.after(datetime.now(timezone.utc))) or NEVER).timestamp()
    return -value if option.restraint is Restraint.HIGHER else math.inf if value == -1 else float(value)
