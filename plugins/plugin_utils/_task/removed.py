"""Variables that are no longer read. Ignoring one would drop its restraints, so it fails and says what to write."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Failure, Mistakes
from ...module_utils._common.text import without_password
from ...module_utils._common.yaml_limits import load_yaml
from ...module_utils._kube.target import ALIASES
from ...module_utils._options.table import CLUSTER_MODULES, SHARED, WITH_VARIABLES
from .variables import Variables

MAPPINGS = [f"fleetkeep_{name}" for name in ("defaults", "report", *CLUSTER_MODULES)]
_LABELLER = "fleetkeep_workspacekind_sts_metadata"


def refuse(variables: Variables) -> None:
    with Mistakes() as mistakes:
        for mistake in _mistakes(variables):
            mistakes.add(mistake)


def _mistakes(variables: Variables) -> Iterator[str]:
    for name in filter(variables.__contains__, MAPPINGS):
        lines: list[str] = []
        with suppress(Failure, AnsibleError):
            given = variables.get(name)
            given = variables.plain(load_yaml(given, name)) if isinstance(given, str) else given
            for key, value in given.items() if isinstance(given, dict) else ():
                lines += _replacements(name.removeprefix("fleetkeep_"), ALIASES.get(str(key), str(key)), value)
            if name == _LABELLER and lines and not {"labels", "annotations", "sync"} & set(given):
                lines.append(f"{name}_sync: true")  # any key of that mapping switched its module on
        pattern = "fleetkeep_<option> or fleetkeep_<module>" if name == MAPPINGS[0] else name
        advice = f"Write in its place: {'; '.join(lines)}" if lines else f"Remove it, and write {pattern}_<option>"
        yield f"The mapping `{name}` was removed in 2.0.0, because Ansible replaces a mapping whole. {advice}."


def _replacements(mapping: str, key: str, value: object) -> Iterator[str]:
    if mapping != "defaults":
        options = {f"fleetkeep_{mapping}_{key}": WITH_VARIABLES[mapping].get(key)}
    elif key in SHARED:
        options = {f"fleetkeep_{key}": SHARED[key]}
    else:
        options = {f"fleetkeep_{module}_{key}": rows[key] for module, rows in CLUSTER_MODULES.items() if key in rows}
    for variable, option in options.items():
        text = json.dumps(
            without_password(str(value)) if key in ("host", "proxy", "prometheus_url") else value, ensure_ascii=False
        )
        may_hold_a_secret = key == "kubeconfig" and ("{" in text or "\\n" in text)
        yield f"{variable}: {'(its value)' if not option or option.holds_a_secret or may_hold_a_secret else text}"
