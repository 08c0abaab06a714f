"""Finds every mistake in a host's settings, without a request."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Mistakes, SwitchedOff
from ...module_utils._engine.checks import checked_rules
from ...module_utils._options.freezes import read_freezes
from ...module_utils._options.routes import Routes
from ...module_utils._options.table import CLUSTER_MODULES, SHARED, VARIABLES
from .._task.catalog import cleanup_named
from .._task.settings import Resolver, Settings
from .._task.sources import Source
from .choices import READ_JOURNALS


def drop_undefined(resolver: Resolver, modules: Collection[str], mistakes: Mistakes) -> None:
    """A variable that cannot be templated would end the search for the other mistakes."""
    starts, broken = tuple(f"fleetkeep_{module}_" for module in modules), []
    for name in [name for name in resolver.variables.raw if name in VARIABLES]:
        try:
            if name.startswith(starts) or name.removeprefix("fleetkeep_") in SHARED:
                resolver.variables.get(name)
        except AnsibleError as error:
            mistakes.add(f"`{name}` cannot be templated: {error.message.rstrip('.')}.")
            broken.append(name)
    if broken:
        resolver.variables = resolver.variables.replacing({}, without=broken)


def check_what_a_run_would_not(resolver: Resolver, running: Collection[str], mistakes: Mistakes) -> None:
    """A run tries its routes only when it has a notice to give, and takes a freeze that it cannot read for one."""
    for module in running:
        options = resolver.draft(cleanup_named(module), Mistakes()).options
        with mistakes.noted():
            read_freezes(options.get("freeze") or ())
        with mistakes.noted():
            Routes(options).check_urls()


def check(resolver: Resolver, running: Collection[str], idle: Collection[str], mistakes: Mistakes) -> None:
    """Of the `idle` modules, which will not run, each value is checked by itself."""
    with mistakes.noted():
        resolver.check_variables(*running)
    for module in (*running, *idle):
        with mistakes.noted(), Mistakes() as own:
            journal = Source("", {"journal": "/journal"} if module in READ_JOURNALS else {})
            draft = resolver.draft(cleanup_named(module), own, journal)
            if module in running and module not in READ_JOURNALS:
                _check_rules(draft, running, incomplete=bool(own.each))
            for name, shown in draft.caller.settings.items() if module not in running else ():
                if (option := CLUSTER_MODULES[module][name]).check and draft.options[name] is not None:
                    with own.noted(f"{shown['source']}: "):
                        option.check(name, draft.options[name])


def _check_rules(draft: Settings, running: Collection[str], *, incomplete: bool) -> None:
    others = {name: given for name, given in draft.caller.other_reapers.items() if name not in running}
    caller = draft.with_caller(other_reapers=others).caller
    with suppress(SwitchedOff, ImportError):  # the module may run in another Python, and says what that lacks
        checked_rules(draft.cleanup, draft.options, caller, check_mode=draft.preview, incomplete=incomplete)
