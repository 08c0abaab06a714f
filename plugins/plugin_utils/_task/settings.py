"""The resolver. It turns a task, its variables and its environment into the settings of one module on one cluster."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ansible.utils.display import Display

from ...module_utils._common.fields import Json
from ...module_utils._engine.caller import Caller
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._engine.options import Spec
from ...module_utils._kube import target
from .._report.options import SPEC as REPORT_SPEC
from . import hosts, paths, provenance, restraints, sources, variable_names
from .ansible_internals import Task
from .catalog import REAPERS, cleanup_named
from .options import is_blank, tidy, validate
from .sources import Called, Source

# Every host of a playbook waits until the last one has been identified.
_IDENTIFY_SECONDS = 14
_TO_IDENTIFY = (*target.CONNECTION_OPTIONS, *target.ALIASES, "request_timeout", "protected_namespaces")
_NOT_OF_THE_POLICY = (
    *_TO_IDENTIFY,
    *("namespaces", "exclude_namespaces", "namespace_selector", "label_selectors", "cluster_uid"),
    *("ignore_referrers", "owner_keys", "concurrency", "max_qps", "deadline", "explain"),
)


@dataclass(frozen=True)
class Settings:
    cleanup: Cleanup
    options: Json
    """Validated, with the defaults filled in."""
    preview: bool
    caller: Caller

    def with_options(self, **options: object) -> Settings:
        return replace(self, options={**self.options, **options})

    def with_caller(self, **facts: Any) -> Settings:
        return replace(self, caller=replace(self.caller, **facts))


class Resolver:
    def __init__(self, task: Task, called: Called, policy: Json | None = None) -> None:
        """With a `policy`, the variables only choose the cluster and the namespaces."""
        self.variables = hosts.cluster_variables(task)
        self._policy = policy
        self.preview = self.variables.flag("fleetkeep_preview") or task.check_mode
        self._task = task
        self._called = called
        self._identifications: dict[str, Settings] = {}

    def check_variables(self, *modules: str) -> None:
        """Look for slips in the names of variables. Beside a module task they only warn."""
        strict_for = () if self._called is Called.AS_TASK else modules
        defaults = self._task.module_defaults()
        for warning in variable_names.check(self.variables, defaults, strict_for=strict_for, preview=self.preview):
            Display().warning(warning)  # it names no host, so Ansible shows it once a run

    def is_configured(self, cleanup: Cleanup) -> bool:
        flat, mapping = sources.of_role(self.variables, cleanup.name, cleanup.switched_on_by)
        if cleanup.switched_on_by_its_mapping and mapping.options:
            return True
        return any(not is_blank(one.options.get(name)) for one in (flat, mapping) for name in cleanup.switched_on_by)

    def settings(self, cleanup: Cleanup, *strongest: Source) -> Settings:
        if self._policy:
            return self._resolve(
                cleanup, [Source("the preset", self._policy), *self._only(cleanup, _NOT_OF_THE_POLICY)]
            )
        given = [*strongest, *sources.of_module(self._task, self.variables, cleanup, self._called)]
        settings = self._resolve(cleanup, given, reads_environment=self._called is Called.BY_PLAYBOOK)
        return settings.with_caller(other_reapers=self._other_reapers()) if cleanup.shares else settings

    def _other_reapers(self) -> Json:
        """What their roles would be given, whichever modules run."""
        found = {}
        for reaper in map(cleanup_named, REAPERS):
            given = [source.only(reaper.shares) for source in sources.of_policy(self._task, self.variables, reaper)]
            if any(source.options for source in given):
                spec = {name: reaper.options[name] for name in reaper.shares}
                chosen = _merged(_tidied(spec, given, reaper.name))[0]
                list(restraints.check_empty(reaper, given, chosen))  # a lost list of rules protects nothing
                options = validate(spec, chosen)
                options.update(paths.absolute(spec, options, os.getcwd()) if self._task.is_local else {})
                found[reaper.name] = {name: options[name] for name in chosen}
        return found

    def identification(self, cleanup: Cleanup) -> Settings:
        """The settings that only find out which cluster a module would get. A slip in its other options is no bar."""
        given = self._only(cleanup, _TO_IDENTIFY)
        key = repr([source for source in given if source.options])  # mostly the same for all of a host's modules
        if key not in self._identifications:
            self._identifications[key] = self._probe(given)
        return self._identifications[key]

    def _only(self, cleanup: Cleanup, wanted: Sequence[str]) -> list[Source]:
        return [source.only(wanted) for source in sources.of_module(self._task, self.variables, cleanup, self._called)]

    def _probe(self, given: list[Source]) -> Settings:
        # A preview of no namespace reads only the cluster's identity, and does so in the Python that modules will use.
        probe = self._resolve(cleanup_named("job_reaper"), [Source("", {"namespaces": []}), *given])
        if all(is_blank(source.options.get("request_timeout")) for source in given):
            probe = probe.with_options(request_timeout=_IDENTIFY_SECONDS).with_caller(identify_within=_IDENTIFY_SECONDS)
        return replace(probe, preview=True)

    def _resolve(self, cleanup: Cleanup, given: list[Source], *, reads_environment: bool = False) -> Settings:
        task, spec = self._task, cleanup.argument_spec()
        tidied = _tidied(spec, given, cleanup.name)
        if reads_environment:
            tidied = self._with_replaced_tools(cleanup.name, tidied)
        combined = filter(None, (restraints.lowest_cap(tidied), restraints.all_protections(tidied)))
        chosen, origins = _merged([*combined, *tidied])
        environment = {**os.environ, **task.environment} if task.is_local else task.environment
        warnings = [
            *restraints.check_empty(cleanup, given, chosen),
            *restraints.check_empty_context(given, chosen, environment),
        ]
        if self._called is not Called.AS_TASK:
            hosts.require_named_cluster(chosen, task)
        elif "fleetkeep_approved_dir" in self.variables and not (self.preview or "approved_plan" in chosen):
            warnings.append("`fleetkeep_approved_dir` limits roles and playbooks only. Give this task `approved_plan`.")
        options = validate(spec, chosen)
        shown = provenance.shown(spec, options, origins, environment)
        if task.is_local:
            folder = task.playbook_dir if self._called is Called.AS_TASK else os.getcwd()
            options.update(paths.absolute(spec, options, folder))
            if options["kubeconfig"]:
                options.update(paths.find_kubeconfig(task, str(options["kubeconfig"]), folder, warnings))
        by_inventory = origins.get("context") == "fleetkeep_context" and "kubeconfig_context" in self.variables
        as_made = by_inventory and not options["host"] and origins.get("kubeconfig") == "fleetkeep_kubeconfig"
        caller = Caller(
            host=" -> ".join(dict.fromkeys((task.host, str(self.variables.raw["inventory_hostname"])))),
            with_diff=task.diff,
            settings=shown,
            replaced=list(restraints.replaced_choices(tidied)),
            warnings=warnings,
            actor=provenance.actor(self.variables),
            inventory_server=self.variables.text("kubeconfig_server") if as_made else None,
        )
        return Settings(cleanup, options, self.preview, caller)

    def _with_replaced_tools(self, module: str, given: list[Source]) -> list[Source]:
        """They are the weakest source, but also fill an option that is left empty."""
        chosen, _origins = _merged(given)
        for source in sources.of_replaced_tools(module):
            (option,) = source.options
            if chosen.get(option) in (None, ""):
                given = [source, *given]
                Display().warning(
                    f"{module} takes `{option}` from the environment: {source.name}={os.environ[source.name]}"
                )
            else:
                given = [*given, source]
        return given


def report_options(task: Task, arguments: Json) -> Json:
    """The report's options. It has no cluster, and does the same in a preview."""
    given = [
        Source("the task", arguments),
        *sources.of_role(task.variables, "report", REPORT_SPEC),
        Source.of_flat_variables(
            task.variables, "fleetkeep", ("report_dir", "report_url", "webhook_url", "webhook_on", "fail_on")
        ),
    ]
    filled = [replace(source, options={k: v for k, v in source.options.items() if v != ""}) for source in given]
    return validate(REPORT_SPEC, _merged(_tidied(REPORT_SPEC, filled, "report"))[0])


def _tidied(spec: Spec, given: Sequence[Source], module: str) -> list[Source]:
    """Each by itself, so that an empty answer in one does not hide another's value."""
    return [replace(source, options=tidy(spec, source.options, module)) for source in given]


def _merged(given: Sequence[Source]) -> tuple[Json, dict[str, str]]:
    """The options that count, and the name of each one's source."""
    chosen = target.merge(*(source.options for source in given))
    origins = {
        option: next(source.name_of(option) for source in given if source.options.get(option) is value)
        for option, value in chosen.items()
    }
    return chosen, origins
