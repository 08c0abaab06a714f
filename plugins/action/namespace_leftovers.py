from __future__ import annotations

from ..modules.namespace_leftovers import CLEANUP
from ..plugin_utils._task.base import ModuleAction


class ActionModule(ModuleAction):
    runs = CLEANUP
