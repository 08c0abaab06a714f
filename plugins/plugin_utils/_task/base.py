"""The action plugin behind every module.

It merges the options, and then runs the engine. Where the module would run on the controller, in the controller's own
Python, the engine runs right here in Ansible's worker. That saves packing the module and starting a second Python for
each cluster, which costs more than a clean-up with nothing to do. Everywhere else it runs as an ordinary module.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Mapping
from typing import Any, ClassVar

from ansible.plugins.action import ActionBase

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._engine.run import Run
from ...module_utils._kube import target
from ...module_utils._kube.kubeconfig import split_paths
from . import arguments, layers
from .progress import showing_progress
from .variables import Variables

with contextlib.suppress(ImportError):
    # Loaded once, before Ansible forks a worker for each host. If it is missing, the engine says so.
    import urllib3  # noqa: F401


class ClusterAction(ActionBase):
    """What the actions that talk to a cluster share."""

    _supports_check_mode = True
    _supports_async = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Json:
        super().run(tmp, task_vars)
        self.variables = Variables(self._templar, task_vars or {})
        try:
            result = self.perform()
        except Failure as failure:
            result = {"failed": True, "changed": False, "msg": str(failure)}
        finally:
            if not self._task.async_val:
                self._remove_tmp_path(self._connection._shell.tmpdir)
        return result

    def perform(self) -> Json:
        raise NotImplementedError

    @property
    def host(self) -> str:
        return str(self.variables.raw.get("inventory_hostname"))

    def task_environment(self) -> dict[str, str]:
        """The `environment` keyword."""
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        return {str(name): str(value) for name, value in self.variables.plain(environment).items()}

    def prepare(self, cleanup: Cleanup, *options: Mapping[str, Any], folder: str) -> dict[str, Any]:
        """The module's arguments, from layers of options, the strongest first. Relative paths start at `folder`."""
        spec = cleanup.argument_spec()
        merged = target.merge(*options)
        tidied = arguments.tidy(spec, merged, cleanup.name)
        arguments.validate(spec, tidied)
        return arguments.anchor_paths(spec, tidied, folder) if self.is_local else tidied

    def execute(self, cleanup: Cleanup, options: dict[str, Any], check_mode: bool) -> Json:
        label = f"[{self.host}] {cleanup.name}"
        environment = self.task_environment()
        if self._runs_in_worker(environment):
            validated = arguments.validate(cleanup.argument_spec(), options)
            run = Run(cleanup, validated, {**os.environ, **environment}, check_mode)
            with showing_progress(label, run.progress):
                result = run.execute(self._task.diff)
            if "warnings" in result:
                # Ansible shows equal warnings once, however many clusters they are about.
                result["warnings"] = [f"[{self.host}] {warning}" for warning in result["warnings"]]
            if "diff" in result:
                result["diff"]["prepared"] = f"[{self.host}] {result['diff']['prepared']}"
            return result
        self._task.check_mode = check_mode
        task_vars = dict(self.variables.raw)
        if self.is_local:
            # Left alone, Ansible would discover the system's Python, and start it in the playbook's folder.
            task_vars.setdefault("ansible_python_interpreter", sys.executable)
            if "KUBECONFIG" in os.environ:
                absolute = os.pathsep.join(map(os.path.abspath, split_paths(os.environ["KUBECONFIG"])))
                self._task.environment = [{"KUBECONFIG": absolute}, *(self._task.environment or ())]
        with showing_progress(label, lambda: "still running"):
            result = self._execute_module(
                f"{layers.COLLECTION}.{cleanup.name}",
                options,
                task_vars=task_vars,
                wrap_async=self._task.async_val,
            )
        return {key: value for key, value in result.items() if key != "invocation"}

    @property
    def is_local(self) -> bool:
        return bool(self._connection.transport == "local")

    def _runs_in_worker(self, environment: Mapping[str, str]) -> bool:
        if not self.is_local or self._task.async_val or self._connection.become:
            return False
        # macOS can crash a forked process that uses the network, and PYTHONPATH and the like need a new interpreter.
        if sys.platform != "linux" or any(name.startswith(("PYTHON", "SSL_CERT_")) for name in environment):
            return False
        delegated = self.variables.raw.get("ansible_delegated_vars", {}).get(self._task.delegate_to)
        source = Variables(self._templar, delegated) if delegated else self.variables
        return source.get("ansible_python_interpreter") in (None, sys.executable)


class ModuleAction(ClusterAction):
    """A task that calls one module directly."""

    runs: ClassVar[Cleanup]

    def perform(self) -> Json:
        defaults = layers.module_defaults(self._task, self.variables, self.runs.name)
        own = self.variables.plain(layers.task_options(self._task, defaults, self.variables))
        options = self.prepare(
            self.runs, own, layers.host_variables(self.variables), *defaults, folder=self._loader.get_basedir()
        )
        return self.execute(self.runs, options, self._task.check_mode)
