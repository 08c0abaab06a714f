"""Writes `content` to `dest` on the controller. Ansible's `copy` would pack and start two modules for that."""

import os
from pathlib import Path

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        dest = self._task.args["dest"]
        draft = Path(f"{dest}.{os.getpid()}")  # several hosts may write at once
        draft.write_text(self._task.args["content"])
        draft.replace(dest)
        return {}
