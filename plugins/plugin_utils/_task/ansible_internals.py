"""All that the collection knows of Ansible's private attributes.

The tests marked `private_parts` fail when a release of Ansible moves one. Mend it here.
"""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from subprocess import Popen
from typing import Any

from ansible import constants
from ansible.errors import AnsibleFileNotFound
from ansible.inventory.host import Host
from ansible.parsing.mod_args import ModuleArgsParser
from ansible.plugins.action import ActionBase
from ansible.plugins.inventory import BaseInventoryPlugin, Constructable
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display
from ansible.utils.unsafe_proxy import wrap_var
from ansible.vars.plugins import get_vars_from_inventory_sources, get_vars_from_path

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.text import printable
from .variables import Variables


class Action(ActionBase):
    """An action plugin whose `perform` is given its task. A Failure becomes the task's message."""

    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Json:
        super().run(tmp, task_vars)
        try:
            return {"changed": False, **self.perform(Task(self, task_vars or {}))}
        except Failure as failure:
            return {"changed": False, "failed": True, "msg": printable(str(failure)), "failure_reason": failure.reason}
        finally:
            if not self._task.async_val:
                self._remove_tmp_path(self._connection._shell.tmpdir)

    def perform(self, task: Task) -> Json:
        raise NotImplementedError


class AsyncAction(Action):
    _supports_async = True


class ControllerAction(Action):
    _requires_connection = False


class Task:
    """One task on one host."""

    def __init__(self, action: Action, task_vars: dict[str, Any]) -> None:
        self._action = action
        self._task = task = action._task
        self._loader = action._loader
        self.variables = Variables(task_vars, action._templar.template)
        self.host = str(task_vars.get("inventory_hostname"))
        self.delegate: str | None = str(task.delegate_to) if task.delegate_to else None
        self.arguments: Json = self.variables.plain(task.args)
        self.check_mode, self.diff, self.no_log = bool(task.check_mode), bool(task.diff), bool(task.no_log)
        self.is_local = bool(action._connection.transport == "local")
        self.needs_own_process = bool(task.async_val or action._connection.become)
        self.playbook_dir: str = self._loader.get_basedir()

    @cached_property
    def environment(self) -> dict[str, str]:
        """The `environment` keyword."""
        environment: Json = {}
        self._action._compute_environment_string(environment)
        return {str(name): str(value) for name, value in self.variables.plain(environment).items()}

    def module_defaults(self) -> Json:
        """The `module_defaults` keyword, not yet templated."""
        blocks = self._task.module_defaults
        return {k: v for block in (blocks if isinstance(blocks, list) else [blocks]) for k, v in (block or {}).items()}

    def written_arguments(self) -> Json:
        """The task's own arguments, not yet templated. Ansible mixes `module_defaults` into `arguments`."""
        if not self._task.get_ds():
            return {}
        written = dict(ModuleArgsParser(self._task.get_ds(), collection_list=self._task.collections).parse()[1])
        for key in ("_variable_params", "_raw_params"):
            templated = self.variables.template(written.pop(key, None))
            written.update(templated if isinstance(templated, Mapping) else {})
        return written

    @cached_property
    def delegate_variables(self) -> Variables:
        """As the delegate sees them, under its own name."""
        delegated = self.variables.raw.get("ansible_delegated_vars", {}).get(self.delegate, {})
        return self._variables({**delegated, "inventory_hostname": self.delegate})

    def variables_of_any_host(self) -> Variables:
        """What every host inherits: from `all`, the play, the task and the command line."""
        return self._variables_for(host=Host("no host in particular"), task=self._task)

    def variables_of_host(self, name: str) -> Variables | None:
        """As this task would see them there. None if the inventory has no such host."""
        host = self._task.get_variable_manager()._inventory.hosts.get(name)
        return self._variables_for(host=host, task=self._task) if host else None

    def variables_of_the_play(self) -> Variables:
        """What Ansible knows when it chooses a play's hosts and batches."""
        return self._variables_for()

    def variables_at_each_level(self, name: str) -> Iterator[Mapping[str, Any]]:
        """Those of a host, its groups and the play, before Ansible lets one level replace another."""
        inventory = self._task.get_variable_manager()._inventory
        host = inventory.hosts.get(name)
        for level in [inventory.groups["all"], *((*host.get_groups(), host) if host else ())]:
            yield level.vars
            yield get_vars_from_inventory_sources(self._loader, inventory._sources, [level], "task")
            yield get_vars_from_path(self._loader, self.playbook_dir, [level], "task")
        yield self._task.get_play().vars

    def would_run_with_tag(self, tag: str) -> bool:
        """Whether `--tags` and `--skip-tags` choose a task in this one's place that has this tag of its own."""
        other, play = self._task.copy(), self._task.get_play()
        inherited = self._task._get_parent_attribute("tags", omit=True)
        other.tags = [*(inherited if isinstance(inherited, list) else ()), tag]
        return bool(other.evaluate_tags(play.only_tags, play.skip_tags, self.variables.raw))

    def say(self, text: str) -> None:
        if not self.no_log:
            # A callback that prints JSON needs stdout to itself.
            Display().display(text, stderr="json" in constants.DEFAULT_STDOUT_CALLBACK)

    def find_file(self, path: str) -> str | None:
        """As modules find theirs: in `files/` of the role or the play, or beside them."""
        try:
            return str(self._action._find_needle("files", path))
        except AnsibleFileNotFound:
            return None

    def decrypt(self, path: str) -> bytes:
        return bytes(self._loader._get_file_contents(path)[0])

    def run_module(self, name: str, options: Json, check_mode: bool, environment: Mapping[str, str]) -> Json:
        """Run an ordinary module. The task's own `environment` wins over this one."""
        task, task_vars = self._task, dict(self.variables.raw)
        if self.is_local:  # left alone, Ansible would discover the system's Python
            task_vars.setdefault("ansible_python_interpreter", sys.executable)
        before = task.check_mode, task.environment
        task.check_mode, task.environment = check_mode, [environment, *(task.environment or ())]
        try:
            result = self._action._execute_module(name, options, task_vars=task_vars, wrap_async=task.async_val)
        except BaseException as interruption:
            _hang_up(interruption)
            raise
        finally:
            task.check_mode, task.environment = before
        return {key: value for key, value in result.items() if key != "invocation"}

    def _variables_for(self, **whom: Any) -> Variables:
        return self._variables(self._task.get_variable_manager().get_vars(play=self._task.get_play(), **whom))

    def _variables(self, raw: Json) -> Variables:
        return Variables(raw, self._action._templar.copy_with_new_env(available_variables=raw).template)


def _hang_up(interruption: BaseException) -> None:
    """After a timeout, a connection leaves its shell or ssh running. Only the traceback still knows that process."""
    frames = traceback.walk_tb(interruption.__traceback__)
    for process in {value for frame, _line in frames for value in frame.f_locals.values() if isinstance(value, Popen)}:
        with suppress(OSError):  # under `become`, it is another user's
            process.terminate()
        for pipe in filter(None, (process.stdout, process.stderr)):
            pipe.close()


class Lookup(LookupBase):
    def variables(self, raw: Json | None) -> Variables:
        return Variables(raw or {}, self._templar.template)

    @property
    def data_loader(self) -> Any:
        return self._loader


class Inventory(BaseInventoryPlugin, Constructable):
    def read_settings(self, path: str) -> Json:
        settings: Json = self._read_config_data(path)
        return settings

    def set_text(self, host: str, name: str, value: Any) -> None:
        """Before ansible-core 2.19 every string is a template unless it is marked."""
        self.inventory.set_variable(host, name, wrap_var(value) if re.search("[{#]", str(value)) else value)

    def construct(self, host: str) -> None:
        """Apply `compose`, `groups` and `keyed_groups`."""
        strict = self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), self.inventory.get_host(host).get_vars(), host, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), {}, host, strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), {}, host, strict)
