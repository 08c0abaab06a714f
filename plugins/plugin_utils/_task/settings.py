"""The resolver. It turns a task, its variables and its environment into the settings of one module on one cluster."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ansible.utils.display import Display

from ...module_utils._common.errors import Mistakes
from ...module_utils._common.fields import Json
from ...module_utils._engine.caller import Caller
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._kube import target
from ...module_utils._options.every_module import PACE, SCOPE
from ...module_utils._options.table import CLUSTER_MODULES
from . import hosts, paths, provenance, sources, variable_names
from .ansible_internals import Task
from .catalog import cleanup_named
from .resolution import refuse_lost_cluster, resolve
from .sources import Called, Source
from .values import is_blank

# Every host of a playbook waits until the last one has been identified.
_IDENTIFY_SECONDS = 14
_TO_IDENTIFY = (*target.CONNECTION_OPTIONS, *target.ALIASES, "request_timeout", "protected_namespaces")
_NOT_OF_THE_POLICY = (
    *_TO_IDENTIFY,
    *(one.name for one in (*SCOPE, *PACE)),
    "ignore_referrers",
    "owner_keys",
    "explain",
    *(
        name
        for name in CLUSTER_MODULES["workload_stopper"]
        if name.startswith("prometheus_") or name.endswith("_below")
    ),
)
_READ_BY_EVERY_REAPER = {
    module: names
    for module, options in CLUSTER_MODULES.items()
    if (names := [name for name, option in options.items() if option.every_reaper_reads])
}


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
    def __init__(self, task: Task, called: Called, policies: Json | None = None) -> None:
        """With `policies`, by module, it is a preview, and the variables only choose the cluster and the namespaces."""
        self.variables = hosts.cluster_variables(task)
        self.policies = policies or {}
        self.preview = self.variables.flag("fleetkeep_preview") or task.check_mode or bool(policies)
        self._task = task
        self._called = called
        self._identifications: dict[str, Settings] = {}

    def check_variables(self, *modules: str) -> None:
        """Look for slips in the names of variables. `modules` are those that will run."""
        for warning in variable_names.check(self._task, self.variables, modules, preview=self.preview):
            Display().warning(warning)  # it names no host, so Ansible shows it once a run

    def is_configured(self, cleanup: Cleanup) -> bool:
        """An empty restraint counts, so that it fails."""
        switches = [name for name, option in cleanup.options.items() if option.switches_on]
        given = sources.of_role(self.variables, cleanup.name, switches).options
        return any(cleanup.options[name].restraint or not is_blank(value) for name, value in given.items())

    def settings(self, cleanup: Cleanup, *strongest: Source) -> Settings:
        with Mistakes() as mistakes:
            return self._located(self.draft(cleanup, mistakes, *strongest), mistakes)

    def draft(self, cleanup: Cleanup, mistakes: Mistakes, *strongest: Source) -> Settings:
        """Without the values that have a mistake, and without a look at where the cluster is."""
        if policy := self.policies.get(cleanup.name):
            return self._resolve(
                cleanup, [Source("the preset", policy), *self._only(cleanup, _NOT_OF_THE_POLICY)], mistakes
            )
        given = [*strongest, *sources.of_module(self._task, self.variables, cleanup.name, self._called)]
        given += sources.of_replaced_tools(cleanup.name) if self._called is Called.BY_PLAYBOOK else ()
        settings = self._resolve(cleanup, given, mistakes)
        if cleanup.name in _READ_BY_EVERY_REAPER:
            return settings.with_caller(other_reapers=self._other_reapers(mistakes))
        return settings

    def _other_reapers(self, mistakes: Mistakes) -> Json:
        """What their roles would be given, whichever modules run."""
        found = {}
        for module, names in _READ_BY_EVERY_REAPER.items():
            defaults = (source.only(names) for source in sources.module_defaults(self._task, module))
            values, origins = resolve(module, [sources.of_role(self.variables, module, names), *defaults], mistakes)
            values.update(paths.absolute(CLUSTER_MODULES[module], values, os.getcwd()) if self._task.is_local else {})
            if origins:
                found[module] = {name: values[name] for name in origins}
        return found

    def identification(self, cleanup: Cleanup) -> Settings:
        """The settings that only find out which cluster a module would get. A slip in its other options is no bar."""
        given = self._only(cleanup, _TO_IDENTIFY)
        key = repr([source for source in given if source.options])  # mostly the same for all of a host's modules
        if key not in self._identifications:
            self._identifications[key] = self._probe(given)
        return self._identifications[key]

    def _only(self, cleanup: Cleanup, wanted: Sequence[str]) -> list[Source]:
        return [one.only(wanted) for one in sources.of_module(self._task, self.variables, cleanup.name, self._called)]

    def _probe(self, given: list[Source]) -> Settings:
        # A preview of no namespace reads only the cluster's identity, and does so in the Python that modules will use.
        with Mistakes() as mistakes:
            draft = self._resolve(cleanup_named("job_reaper"), [Source("", {"namespaces": []}), *given], mistakes)
            probe = self._located(draft, mistakes)
        if all(is_blank(source.options.get("request_timeout")) for source in given):
            probe = probe.with_options(request_timeout=_IDENTIFY_SECONDS).with_caller(identify_within=_IDENTIFY_SECONDS)
        return replace(probe, preview=True)

    def _resolve(self, cleanup: Cleanup, given: list[Source], mistakes: Mistakes) -> Settings:
        task = self._task
        options, origins = resolve(cleanup.name, given, mistakes)
        environment = {**os.environ, **task.environment} if task.is_local else task.environment
        with mistakes.noted():
            refuse_lost_cluster(given, options, environment)
        is_unapproved = self._called is Called.AS_TASK and not (self.preview or options["approved_plan"])
        if is_unapproved and self.variables.among(["fleetkeep_approved_dir"]):
            mistakes.add("`fleetkeep_approved_dir` limits roles and playbooks only. Give this task `approved_plan`.")
        for source in sources.of_replaced_tools(cleanup.name):
            for name, value in source.options.items():
                if source.name in origins.get(name, "").split(", "):
                    Display().warning(f"{cleanup.name} takes `{name}` from the environment: {source.name}={value}")
        shown = provenance.shown(cleanup.options, options, origins, environment)
        if task.is_local:
            options.update(paths.absolute(cleanup.options, options, self._folder))
        by_inventory = origins.get("context") == "fleetkeep_context" and "kubeconfig_context" in self.variables
        as_made = by_inventory and not options["host"] and origins.get("kubeconfig") == "fleetkeep_kubeconfig"
        caller = Caller(
            host=" -> ".join(dict.fromkeys((task.host, str(self.variables.raw["inventory_hostname"])))),
            with_diff=task.diff,
            settings=shown,
            actor=provenance.actor(self.variables),
            inventory_server=self.variables.text("kubeconfig_server") if as_made else None,
        )
        return Settings(cleanup, options, self.preview, caller)

    def _located(self, settings: Settings, mistakes: Mistakes) -> Settings:
        task, kubeconfig, warnings = self._task, settings.options["kubeconfig"], list[str]()
        if self._called is not Called.AS_TASK and not mistakes.each:
            hosts.require_named_cluster(settings.options, task)
        if task.is_local and kubeconfig:
            settings = settings.with_options(**paths.find_kubeconfig(task, str(kubeconfig), self._folder, warnings))
        return settings.with_caller(warnings=warnings)

    @property
    def _folder(self) -> str:
        """Where relative paths start."""
        return self._task.playbook_dir if self._called is Called.AS_TASK else os.getcwd()
