"""The command that brings a deleted object back."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence

from ...module_utils._common.fields import Json

_ANSIBLES_DEFAULT = "/etc/ansible/hosts"


def restore_command(host: str, context: str | None, inventory: Sequence[str], variables: Json) -> str:
    """`variables` are named without their `fleetkeep_restore_`."""
    extra = {f"fleetkeep_restore_{key}": value for key, value in variables.items()}
    place = [word for source in inventory if source != _ANSIBLES_DEFAULT for word in ("-i", source)]
    if host != "localhost":
        place += ["--limit", host]
    elif context:
        extra["fleetkeep_context"] = context
    return shlex.join(["ansible-playbook", "fleetkeep.k8s.restore", *place, "-e", json.dumps(extra)])
