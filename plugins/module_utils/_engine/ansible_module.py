"""Runs a clean-up as an ordinary Ansible module, in a process of its own."""

from __future__ import annotations

import os

from ansible.module_utils.basic import AnsibleModule

from .caller import FOR_THE_TERMINAL, Caller
from .cleanup import Cleanup
from .run import Run
from .watchdog import Abandoned, tied_to


def run_module(cleanup: Cleanup) -> None:
    spec = {name: option.argument_spec() for name, option in cleanup.options.items()}
    module = AnsibleModule({**spec, "_caller": {"type": "dict"}}, supports_check_mode=True)
    options = dict(module.params)
    if routes := options.get("notice_routes"):  # Ansible fills in the keys that were left out
        options["notice_routes"] = [{key: value for key, value in one.items() if value is not None} for one in routes]
    caller = Caller(**options.pop("_caller") or {})
    said: list[str] = []
    try:
        with tied_to(_someone_listens):
            result = Run(cleanup, options, os.environ, module.check_mode, caller).execute(said.append)
    except Abandoned as reason:
        result = {"failed": True, "msg": f"The task was interrupted: {reason}."}
    if said:
        result[FOR_THE_TERMINAL] = said
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)


def _someone_listens() -> bool:
    """Only a write shows that the reader at the far end of SSH or sudo has gone. Ansible skips empty lines."""
    try:
        os.write(1, b"\n")
    except BlockingIOError:
        pass
    except OSError:
        return False
    return True
