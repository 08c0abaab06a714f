"""The names of the collection's variables, and what to do about one that is not among them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import truth
from ...module_utils._engine.options import RESTRAINTS
from ...module_utils._model.scope import words
from .._report.options import SPEC as REPORT_SPEC
from .catalog import MODULES, all_cleanups, find_cleanup
from .variables import Variables

# Each of these is a variable with `fleetkeep_` before it.
OF_THE_CLUSTER = ("kubeconfig", "context", "host", "api_key", "ca_cert", "cluster_uid")
SHARED = (
    *OF_THE_CLUSTER,
    *("namespaces", "exclude_namespaces", "max_changes", "over_limit"),
    *("concurrency", "max_qps", "request_timeout", "deadline", "events", "explain"),
    *("notice", "owner_keys", "notice_webhook_url"),  # for the modules that have them
)
_OF_THE_RUN = (
    *("defaults", "preview", "protected_namespaces", "target", "serial", "max_fail_percentage"),
    *(
        "report_dir",
        "report_root",
        "report_url",
        "approved_dir",
        "undo_dir",
        "restore_dir",
        "history_name",
        "history_limit",
        "webhook_url",
        "webhook_on",
        "fail_on",
        "last_report_dir",
        "last_report_url",
    ),
)
_PREVIEW_BY_ANOTHER_NAME = ("fleetkeep_dry_run", "fleetkeep_dryrun", "fleetkeep_check", "fleetkeep_check_mode")

PROTECTED = "fleetkeep_protected_namespaces"


def check(variables: Variables, module_defaults: Any, *, strict_for: Collection[str], preview: bool) -> list[str]:
    """Returns a warning about each unknown variable. A near miss fails where it concerns a module in `strict_for`."""
    for name in _PREVIEW_BY_ANOTHER_NAME:
        if not preview and truth(variables.text(name)):
            raise Failure(
                f"`{name}` is true, but it is not a variable of fleetkeep, and this run would write. "
                "For a preview, set `fleetkeep_preview: true` or use --check."
            )
    warnings = []
    for name in filter(_is_unknown, variables.raw):
        meant, concerns_the_task = _probably_meant(name, variables, strict_for)
        if not (meant or name.startswith("fleetkeep_")) or _reaches_an_option(name, meant, variables, module_defaults):
            continue
        problem = f"`{name}` is not a variable of fleetkeep"
        if strict_for and concerns_the_task:
            raise Failure(f"{problem}. Did you mean `{meant}`? If it is your own, rename it.")
        warnings.append(f"{problem}, and has no effect." + (f" Did you mean `{meant}`?" if meant else ""))
    return warnings


def nearest(word: str, candidates: Collection[str]) -> str | None:
    """The candidate of which this is a slip of the finger."""
    return next(iter(difflib.get_close_matches(word, candidates, n=1, cutoff=0.8 if len(word) < 7 else 0.85)), None)


@cache
def _options_of(role: str) -> Collection[str]:
    cleanup = find_cleanup(role)
    return cleanup.argument_spec() if cleanup else REPORT_SPEC if role == "report" else ()


@cache
def _options() -> dict[str, Collection[str]]:
    return {role: _options_of(role) for role in ("report", *all_cleanups())}


def _is_known(name: str) -> bool:
    if not name.startswith("fleetkeep_"):
        return False
    rest = name.removeprefix("fleetkeep_")
    if rest in (*SHARED, *_OF_THE_RUN):
        return True
    roles = (role for role in MODULES if rest.startswith(role) and _options_of(role))
    return any(rest in (role, *(f"{role}_{option}" for option in _options_of(role))) for role in roles)


def _is_unknown(name: str) -> bool:
    if name[:1] not in "fFlL" or name.startswith((f"{PROTECTED}_", "fleetkeep_awx_")) or name.endswith("_result"):
        return False
    return not _is_known(name) and _without_prefix(name) is not None


def _without_prefix(name: str) -> str | None:
    """The prefix can be misspelt too."""
    prefix, _, rest = name.lower().replace("-", "_").replace("fleet_keep", "fleetkeep").partition("_")
    return rest if rest and nearest(prefix, ["fleetkeep"]) else None


def _probably_meant(name: str, variables: Variables, modules: Collection[str]) -> tuple[str | None, bool]:
    """A variable that is unset, and whether it concerns these modules."""
    rest = str(_without_prefix(name))
    candidates = [
        (module is None or module in modules, difflib.SequenceMatcher(None, rest, meant).ratio(), f"fleetkeep_{meant}")
        for meant, module in _near_variables(rest)
        if f"fleetkeep_{meant}" not in variables or meant.startswith("protected_namespaces")  # those add up
    ]
    concerns, _likeness, meant = max(candidates, default=(False, 0, None))
    return meant, concerns


def _near_variables(rest: str) -> Iterator[tuple[str, str | None]]:
    if meant := nearest(rest, (*SHARED, *_OF_THE_RUN)):
        yield meant, None
    # A module's name and its option are compared separately, or a long name would make any two options look alike.
    parts = rest.split("_")
    for count in range(1, len(parts) + 1):
        start, end = "_".join(parts[:count]), "_".join(parts[count:])
        if end and nearest(start, ["protected_namespaces"]):
            yield f"protected_namespaces_{end}", None
        if role := nearest(start, _options()):
            if not end:
                yield role, role
            elif option := nearest(end, _options()[role]):
                yield f"{role}_{option}", role
    for module, cleanup in all_cleanups().items():
        if rest in (*RESTRAINTS, *cleanup.restraints) and rest not in ("name", "run", "enabled", *SHARED):
            yield f"{module}_{rest}", module  # a restraint that has no shared variable


def _reaches_an_option(name: str, meant: str | None, variables: Variables, module_defaults: Any) -> bool:
    """People pass variables of their own on to ours: by name, or through others, so that only the value shows."""
    ours = filter(_is_known, variables.raw)
    if re.search(rf"\b{re.escape(name)}\b", repr([module_defaults, *(variables.raw[known] for known in ours)])):
        return True
    if not meant:
        return False
    with suppress(Failure, AnsibleError):
        given = _words(variables.get(name))
        mappings = [variables.mapping(f"fleetkeep_{role}") for role in (*_options(), "defaults")]
        options = {meant.removeprefix(f"fleetkeep_{role}") for role in ("", *(f"{role}_" for role in _options()))}
        values = [mapping[option] for mapping in mappings for option in options if option in mapping]
        values += variables.among(f"fleetkeep_{role}_{option}" for role in _options() for option in options).values()
        return any(given and given <= _words(value) for value in values)
    return False


def _words(value: Any) -> set[str]:
    return set(words(map(str, value if isinstance(value, list) else [value])))
