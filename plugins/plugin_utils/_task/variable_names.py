"""The names of the collection's variables, and what to do about one that is not among them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Failure, Mistakes
from ...module_utils._common.fields import truth
from ...module_utils._common.spelling import is_near
from ...module_utils._model.scope import words
from ...module_utils._options.table import SHARED, VARIABLES, WITH_VARIABLES
from . import removed
from .ansible_internals import Task
from .variables import Variables

_PREVIEW_BY_ANOTHER_NAME = ("fleetkeep_dry_run", "fleetkeep_dryrun", "fleetkeep_check", "fleetkeep_check_mode")

PROTECTED = "fleetkeep_protected_namespaces"


def check(task: Task, variables: Variables, modules: Collection[str], *, preview: bool) -> list[str]:
    """A near miss fails. Returns a warning about each other unknown variable. `modules` are those that will run."""
    warnings = []
    with Mistakes() as mistakes:
        with mistakes.noted():
            removed.refuse(variables)
        for name in _PREVIEW_BY_ANOTHER_NAME:
            if not preview and truth(variables.text(name)):
                mistakes.add(
                    f"`{name}` is true, but it is not a variable of fleetkeep, and this run would write. "
                    "For a preview, set `fleetkeep_preview: true` or use --check."
                )
        for name in filter(_is_unknown, variables.raw):
            meant, problem = _probably_meant(name, modules), f"`{name}` is not a variable of fleetkeep"
            if not (meant or name.startswith("fleetkeep_")) or _reaches_an_option(name, meant, task, variables):
                continue
            if meant:
                mistakes.add(f"{problem}. Did you mean `{meant}`? If it is your own, rename it.")
            else:
                warnings.append(f"{problem}, and has no effect.")
    return warnings


def nearest(word: str, candidates: Collection[str]) -> str | None:
    """The candidate of which this is a slip of the finger."""
    near = difflib.get_close_matches(word, candidates, n=1, cutoff=0.8 if len(word) < 7 else 0.85)
    return next(iter(near or [one for one in candidates if len(one) > 4 and is_near(word, one)]), None)


def _is_unknown(name: str) -> bool:
    if name[:1] not in "fFlL" or name.startswith((f"{PROTECTED}_", "fleetkeep_awx_")) or name.endswith("_result"):
        return False
    return name not in VARIABLES and name not in removed.MAPPINGS and _without_prefix(name) is not None


def _without_prefix(name: str) -> str | None:
    """The prefix can be misspelt too."""
    prefix, _, rest = name.lower().replace("-", "_").replace("fleet_keep", "fleetkeep").partition("_")
    return rest if rest and nearest(prefix, ["fleetkeep"]) else None


def _probably_meant(name: str, modules: Collection[str]) -> str | None:
    rest = str(_without_prefix(name))
    candidates = [
        (module is None or module in modules, difflib.SequenceMatcher(None, rest, meant).ratio(), f"fleetkeep_{meant}")
        for meant, module in _near_variables(rest)
    ]
    return max(candidates)[2] if candidates else None


def _near_variables(rest: str) -> Iterator[tuple[str, str | None]]:
    if meant := nearest(rest, SHARED):
        yield meant, None
    # A module's name and its option are compared separately, or a long name would make any two options look alike.
    parts = rest.split("_")
    for count in range(1, len(parts) + 1):
        start, end = "_".join(parts[:count]), "_".join(parts[count:])
        if end and nearest(start, ["protected_namespaces"]):
            yield f"protected_namespaces_{end}", None
        if module := nearest(start, [*WITH_VARIABLES, "defaults"]):
            if not (end or start.startswith(f"{module}_")):
                yield f"{module}_<option>".removeprefix("defaults_"), module
            elif option := nearest(end, WITH_VARIABLES.get(module, SHARED)):
                yield f"{module}_{option}".removeprefix("defaults_"), module
    for module, options in WITH_VARIABLES.items():
        alone = [name for name, option in options.items() if option.restraint and not option.shared]
        if (option := nearest(rest, alone)) and option not in ("name", "run", "enabled"):
            yield f"{module}_{option}", module  # a restraint that has no shared variable


def _reaches_an_option(name: str, meant: str | None, task: Task, variables: Variables) -> bool:
    """People pass variables of their own on to ours: by name, or through others, so that only the value shows."""
    ours = [variables.raw[known] for known in variables.raw if known in VARIABLES or known.startswith(PROTECTED)]
    if re.search(rf"\b{re.escape(name)}\b", repr([task.module_defaults(), task.written_arguments(), *ours])):
        return True
    if option := VARIABLES.get(meant or ""):
        with suppress(Failure, AnsibleError):
            given = _words(variables.get(name))
            values = variables.among(known for known, one in VARIABLES.items() if one.name == option.name).values()
            return any(given and given <= _words(value) for value in (*values, task.arguments.get(option.name, [])))
    return False


def _words(value: Any) -> set[str]:
    return set(words(map(str, value if isinstance(value, list) else [value])))
