"""Checks an inventory file's options, and chooses its hosts by them."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from ...module_utils._common.errors import Failure
from ...module_utils._common.spelling import nearly_matches
from .contexts import Context, read_sources
from .names import name_hosts

_OPTIONS = ("plugin", "kubeconfigs", "include", "exclude")
_CONSTRUCTED_OPTIONS = ("compose", "groups", "keyed_groups", "leading_separator", "strict", "use_extra_vars")


def find_hosts(settings: Mapping[str, Any], inventory_file: str, warn: Callable[[str], None]) -> dict[str, Context]:
    """The hosts that an inventory file asks for."""
    known = _OPTIONS + _CONSTRUCTED_OPTIONS
    for key in settings:
        if key not in known:  # a mistyped `exclude` would otherwise clean what it was meant to spare
            nearest = difflib.get_close_matches(str(key), known, n=1)
            raise Failure(
                f"Unknown option `{key}`. "
                + (f"Did you mean `{nearest[0]}`?" if nearest else f"The options are: {', '.join(known)}.")
            )
    patterns, include, exclude = (_strings(settings, key) for key in ("kubeconfigs", "include", "exclude"))
    for key, given in (("kubeconfigs", patterns), ("include", include)):
        if key in settings and not given:
            raise Failure(f"`{key}` is empty, which selects no cluster. Fill it in, or remove it for the default.")

    # Names are given before the selection, so that changing `include` renames nothing.
    hosts = _select(name_hosts(read_sources(patterns, inventory_file)), include, exclude, warn)
    for host, source in hosts.items():
        try:
            source.config.context(source.context)
        except Failure as error:
            warn(f"{error} Tasks on the host {host} will fail: repair the context, or add it to `exclude`.")
    return hosts


def _strings(settings: Mapping[str, Any], key: str) -> list[str]:
    value = settings.get(key)
    entries = [] if value is None else value if isinstance(value, list) else [value]
    for entry in entries:
        if not isinstance(entry, str):
            raise Failure(f"`{key}` must be a list of strings. Put quotes around what YAML would read as another type.")
    return [str(entry).strip() for entry in entries if entry.strip()]


def _select(
    hosts: dict[str, Context], include: list[str], exclude: list[str], warn: Callable[[str], None]
) -> dict[str, Context]:
    def matching(pattern: str) -> set[str]:
        return {
            host
            for host, source in hosts.items()
            if any(name == pattern or fnmatchcase(name, pattern) for name in (host, source.context))
        }

    chosen = set() if include else set(hosts)
    for pattern in include:
        if not (found := matching(pattern)):
            nearest = ", ".join(difflib.get_close_matches(pattern, hosts, n=8, cutoff=0))
            raise Failure(f"`include` has {pattern!r}, which matches no context or host. The nearest are: {nearest}.")
        chosen |= found
    chosen -= {host for pattern in exclude for host in matching(pattern)}
    for pattern in (pattern for pattern in exclude if not matching(pattern)):
        problem = f"`exclude` has {pattern!r}, which matches no context or host."
        names = sorted(name for host in chosen for name in (host, hosts[host].context))
        if meant := next((name for name in names if nearly_matches(name, pattern)), None):
            raise Failure(f"{problem} Did you mean {meant!r}? If not, remove it.")
        warn(problem)
    if not chosen:
        raise Failure("`exclude` leaves no context.")
    return {host: source for host, source in hosts.items() if host in chosen}
