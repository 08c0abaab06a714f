from __future__ import annotations

from ..modules.driver_pdb import CLEANUP
from ..plugin_utils._task.base import ModuleAction


class ActionModule(ModuleAction):
    runs = CLEANUP
