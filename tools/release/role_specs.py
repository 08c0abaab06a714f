"""`make specs`: writes each role's meta/argument_specs.yml from the documentation of its module."""

from __future__ import annotations

import importlib
import re
from pathlib import Path

import yaml

from plugins.plugin_utils._report.options import SPEC as REPORT_SPEC
from plugins.plugin_utils._task.catalog import all_cleanups, cleanup_named
from plugins.plugin_utils._task.variable_names import SHARED

from ..collection import ROOT
from ..lab.api import Json

_HEADER = "---\n# Written by `make specs` from the module's documentation. Change that, and not this file.\n"
_OF_THE_RUN = {
    "defaults": ("raw", "A mapping of options for all modules. A variable of one option wins over it."),
    "preview": ("bool", "True turns check mode on. False never turns it off."),
    "protected_namespaces": (
        "list",
        "Namespaces to treat as if they were marked C(fleetkeep/keep). Every variable whose name starts with this "
        "one's and an underscore adds to them.",
    ),
    "approved_dir": ("path", "The folder of a preview. Only what it planned is done."),
    "undo_dir": ("path", "The folder of an earlier run. Every journal that it has of this host is undone."),
    "restore_dir": ("path", "The folder of an earlier run. The journals that it has of this host are read together."),
    "report_dir": ("path", "The folder for results, plans, journals and the report."),
    "report_root": ("path", "Without C(fleetkeep_report_dir), where a new folder is made for this run's roles."),
    "report_url": ("str", "The address at which a web server shows C(fleetkeep_report_root), for a link to the page."),
    "webhook_url": ("str", "A Slack-compatible incoming webhook for the summary. It is never shown."),
    "webhook_on": ("str", "As C(fleetkeep_report_webhook_on), which wins."),
    "fail_on": ("raw", "As C(fleetkeep_report_fail_on), which wins."),
}
_OF_MODULES = ("defaults", "preview", "protected_namespaces", "approved_dir", "report_dir", "report_root")


class _Dumper(yaml.SafeDumper):
    """Indents lists as ansible-lint wants them, and uses no anchors."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: object) -> bool:
        return True


def specs() -> dict[Path, str]:
    """Each file's text."""
    return {
        ROOT / f"roles/{role}/meta/argument_specs.yml": _HEADER
        + yaml.dump({"argument_specs": {"main": _entry_point(role)}}, Dumper=_Dumper, sort_keys=False, width=110)
        for role in (*all_cleanups(), "report")
    }


def _entry_point(role: str) -> Json:
    page = yaml.safe_load(importlib.import_module(f"plugins.modules.{role}").DOCUMENTATION)
    shared: tuple[str, ...]
    of_the_run: tuple[str, ...]
    if role == "report":
        spec, documented, result = REPORT_SPEC, page["options"], "_fleetkeep_report"
        shared, of_the_run = (), ("report_dir", "report_root", "report_url", "webhook_url", "webhook_on", "fail_on")
    else:
        spec, result = cleanup_named(role).argument_spec(), f"fleetkeep_{role}_result"
        documented = {**_from_fragments(page["extends_documentation_fragment"]), **page["options"]}
        shared, of_the_run = SHARED, (*_OF_MODULES, *([f"{role}_dir"] if role in ("undo", "restore") else []))
    options = {f"fleetkeep_{role}_{name}": _variable(name, spec[name], documented) for name in spec}
    for name in (name for name in shared if name in spec):
        ranking = (
            "The lower of this and the module's own counts." if name == "max_changes" else "The module's own wins."
        )
        description = f"As C(fleetkeep_{role}_{name}), for all modules that have it. {ranking}"
        options[f"fleetkeep_{name}"] = {"description": description, **_type(spec[name])}
    mapping = "A mapping of the same options, by their own names. A variable of one option wins over it."
    options[f"fleetkeep_{role}"] = {"description": mapping, "type": "raw"}
    options.update(
        {f"fleetkeep_{n}": {"description": _OF_THE_RUN[n][1], "type": _OF_THE_RUN[n][0]} for n in of_the_run}
    )
    return {
        "short_description": page["short_description"],
        "description": f"Runs M(fleetkeep.k8s.{role}) with options from variables, and registers C({result}).",
        "author": "The fleetkeep maintainers",
        "options": options,
    }


def _from_fragments(names: list[str]) -> Json:
    options: Json = {}
    for name in (name.removeprefix("fleetkeep.k8s.") for name in names if name.startswith("fleetkeep.k8s.")):
        file, _dot, part = name.partition(".")
        fragment = importlib.import_module(f"plugins.doc_fragments.{file}").ModuleDocFragment
        options.update(yaml.safe_load(getattr(fragment, part.upper() or "DOCUMENTATION"))["options"])
    return options


def _variable(name: str, rule: Json, documented: Json) -> Json:
    text = documented.get(name, {}).get("description", f"The connection option C({name}) of kubernetes.core.")
    paragraphs = [re.sub(r"\b(O|RV)\(", "C(", line) for line in ([text] if isinstance(text, str) else text)]
    # As `choices` or `default` of the spec, these would make Ansible refuse another letter case, and null.
    if "choices" in rule:
        paragraphs.append(f"The choices are {', '.join(f'V({choice})' for choice in rule['choices'])}.")
    if "default" in rule:
        default = rule["default"]
        shown = (
            ", ".join(default)
            if isinstance(default, list)
            else str(default).lower()
            if isinstance(default, bool)
            else default
        )
        paragraphs.append(f"The default is V({shown}).")
    return {"description": paragraphs, **_type(rule)}


def _type(rule: Json) -> Json:
    if rule.get("elements") == "dict":  # it may be a survey's YAML, which Ansible would split at its commas
        return {"type": "raw"}
    return {"type": rule.get("type", "str"), **{key: rule[key] for key in ("elements", "no_log") if rule.get(key)}}


if __name__ == "__main__":
    for path, content in specs().items():
        path.write_text(content)
