"""Runs a clean-up as an ordinary Ansible module, in a process of its own."""

from __future__ import annotations

import os

from ansible.module_utils.basic import AnsibleModule

from .cleanup import Cleanup
from .run import Run


def run_module(cleanup: Cleanup) -> None:
    module = AnsibleModule(argument_spec=cleanup.argument_spec(), supports_check_mode=True)
    result = Run(cleanup, module.params, os.environ, module.check_mode).execute(module._diff)
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
