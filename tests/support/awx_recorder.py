"""An action plugin that stands in for every awx.awx module, and writes down what it was asked."""

import json
import os

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        with open(os.environ["AWX_CALLS"], "a") as calls:
            print(json.dumps([self._task.action.rpartition(".")[2], self._task.args]), file=calls)
        return {"changed": True}
