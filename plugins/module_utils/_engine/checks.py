"""What can be found wrong with a module's options without a cluster."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from .._common.errors import Failure, Mistakes, about
from .._model.decisions import Rules
from .._options.every_module import FILE_OPTIONS
from .caller import OTHER_REAPERS, Caller
from .cleanup import Cleanup


def checked_rules(
    cleanup: Cleanup, options: Mapping[str, Any], caller: Caller, *, check_mode: bool, incomplete: bool = False
) -> Rules:
    """Raises every mistake, each with its variable. An option that has one is put aside, to find the next.

    `incomplete` says that some already have been.
    """
    usable = {**options, OTHER_REAPERS: caller.other_reapers}
    with Mistakes() as mistakes:
        for one, other in same_files(options):
            mistakes.add(f"`{one}` and `{other}` are the same file, {options[one]}. One would overwrite the other.")
        while True:
            try:
                return _rules(cleanup, usable, check_mode)
            except Failure as failure:
                named = cleanup.options.get(failure.option or "")
                culprit = named.name if named and not named.required and usable[named.name] != named.default else ""
                if culprit or not incomplete:  # else it may only follow from what was put aside
                    mistakes.add(failure, _variable(culprit, caller))
                if not culprit:
                    break
                usable[culprit], incomplete = cleanup.options[culprit].default, True
    raise mistakes


def _rules(cleanup: Cleanup, options: Mapping[str, Any], check_mode: bool) -> Rules:
    for name, option in cleanup.options.items():
        if not (option.check or option.preview_only):
            continue
        with about(name):
            if option.check and options[name] is not None:
                option.check(name, options[name])
            if option.preview_only and options[name] and not check_mode:
                raise Failure(f"`{name}` works only in check mode (--check).")
    rules = cleanup.rules(options)
    if not check_mode and (why := cleanup.why_only_a_preview(rules)):
        raise Failure(why, option="rules")
    return rules


def same_files(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Pairs of options that name one file."""
    names = [name for name in (*FILE_OPTIONS, "kubeconfig", "janitor_rules_file") if options.get(name)]
    paths = [(name, os.path.realpath(str(options[name]))) for name in names]
    paths += {("from_journals", os.path.realpath(path)) for path in options.get("from_journals") or () if path}
    return [(one[0], other[0]) for one, other in combinations(paths, 2) if one[1] == other[1]]


def _variable(option: str, caller: Caller) -> str:
    source = caller.settings.get(option, {}).get("source", "the task")
    return "" if source == "the task" else f"{source}: "
