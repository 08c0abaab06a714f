from __future__ import annotations

from ..modules.workload_stopper import CLEANUP
from ..plugin_utils._task.module_action import ModuleAction


class ActionModule(ModuleAction):
    runs = CLEANUP
