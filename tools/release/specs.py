"""`make specs`: writes what Ansible reads only from files, from the table of options."""

from __future__ import annotations

import re
from pathlib import Path

import yaml

from plugins.module_utils._options.controller import OF_EVERY_ROLE
from plugins.module_utils._options.documentation import paragraphs, returned
from plugins.module_utils._options.option import Option
from plugins.module_utils._options.results import RESULTS
from plugins.module_utils._options.table import CLUSTER_MODULES, MODULES, SHARED

from ..collection import ROOT
from ..lab.api import Json
from . import schema

_HEADER = "---\n# Written by `make specs` from the table of options. Change that, and not this file.\n"
_MARKER = "# `make specs` writes the rest from the table of options.\n"


class _Dumper(yaml.SafeDumper):
    """Indents lists as ansible-lint wants them, and uses no anchors."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def specs() -> dict[Path, str]:
    """Each file's text."""
    files = {}
    for module in MODULES:
        page = ROOT / f"plugins/modules/{module}.yml"
        by_hand = page.read_text().partition(_MARKER)[0]
        files[page] = by_hand + _MARKER + _yaml({"RETURN": {row.name: returned(row) for row in RESULTS[module]}})
        if (ROOT / "roles" / module).is_dir():
            entry_point = _entry_point(module, yaml.safe_load(by_hand)["DOCUMENTATION"]["short_description"])
            files[ROOT / f"roles/{module}/meta/argument_specs.yml"] = _HEADER + _yaml(entry_point)
    files[ROOT / "roles/cleanup/meta/argument_specs.yml"] = _HEADER + _yaml(_of_cleanup())
    files[ROOT / "docs/policy.schema.json"] = schema.text()
    return files


def _yaml(document: Json) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, width=110)


def _entry_point(role: str, short_description: str) -> Json:
    options = {f"fleetkeep_{role}_{name}": _variable(option) for name, option in MODULES[role].items()}
    for name, option in MODULES[role].items():
        if option.shared:
            options[f"fleetkeep_{name}"] = _variable(option) | {
                "description": f"As C(fleetkeep_{role}_{name}), for all modules that have it."
            }
    if role in CLUSTER_MODULES:
        for option in filter(None, (*OF_EVERY_ROLE, SHARED.get(f"{role}_dir"))):
            options[f"fleetkeep_{option.name}"] = _variable(option)
    result = "_fleetkeep_report" if role == "report" else f"fleetkeep_{role}_result"
    main = {
        "short_description": short_description,
        "description": f"Runs M(fleetkeep.k8s.{role}) with options from variables, and registers C({result}).",
        "author": "The fleetkeep maintainers",
        "options": options,
    }
    return {"argument_specs": {"main": main}}


def _of_cleanup() -> Json:
    main = {
        "short_description": "Run every clean-up on one connection",
        "description": "Reads the variables of each module's role, and registers C(fleetkeep_cleanup_result).",
        "author": "The fleetkeep maintainers",
        "options": {f"fleetkeep_{option.name}": _variable(option) for option in (SHARED["modules"], *OF_EVERY_ROLE)},
    }
    return {"argument_specs": {"main": main}}


def _variable(option: Option) -> Json:
    """With `choices`, a `default` or a list of mappings, Ansible would refuse capitals, or a survey's YAML."""
    said = [re.sub(r"\b(O|RV)\(", "C(", line) for line in paragraphs(option)]
    if option.choices:
        said.append(f"The choices are {', '.join(f'V({choice})' for choice in option.choices)}.")
    if (default := option.default) is not None:
        shown = ", ".join(default) if isinstance(default, list) else str(default)
        said.append(f"The default is V({shown.lower() if isinstance(default, bool) else shown}).")
    spec = {"type": "raw"} if option.elements == "dict" else option.argument_spec()
    return {"description": said, **{key: spec[key] for key in ("type", "elements", "no_log") if spec.get(key)}}


if __name__ == "__main__":
    for path, content in specs().items():
        path.write_text(content)
