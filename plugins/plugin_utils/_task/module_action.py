"""The action plugin behind every module."""

from __future__ import annotations

from typing import ClassVar

from ...module_utils._common.fields import Json
from ...module_utils._engine.cleanup import Cleanup
from .ansible_internals import AsyncAction, Task
from .execution import execute
from .settings import Resolver
from .sources import Called


class ModuleAction(AsyncAction):
    runs: ClassVar[Cleanup]

    def perform(self, task: Task) -> Json:
        resolver = Resolver(task, Called.AS_TASK)
        resolver.check_variables(self.runs.name)
        return execute(task, resolver.settings(self.runs))
