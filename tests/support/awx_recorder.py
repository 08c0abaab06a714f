"""Stands in for every awx.awx module, and for its lookup. It writes down what it was asked."""

import json
import os
from pathlib import Path

from ansible.plugins.action import ActionBase
from ansible.plugins.lookup import LookupBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        options = self._task.args
        if "approval_node" in options and options.keys() & {"success_nodes", "failure_nodes", "always_nodes"}:
            return {"failed": True, "msg": "404: the module gives a node's links to its approval template too"}
        with open(os.environ["AWX_CALLS"], "a") as calls:
            print(json.dumps([self._task.action.rpartition(".")[2], options]), file=calls)
        return {"changed": True}


class LookupModule(LookupBase):
    def run(self, terms, variables=None, query_params=None, **_paging):
        name = (query_params or {}).get("name")
        listed = json.loads(Path(os.environ["AWX_LISTS"]).read_text()).get(terms[0], [])
        return [obj for obj in listed if name in (None, obj["name"])]
