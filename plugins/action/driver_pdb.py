from __future__ import annotations

from ..modules.driver_pdb import CLEANUP
from ..plugin_utils._action.base import ModuleAction


class ActionModule(ModuleAction):
    runs = CLEANUP
