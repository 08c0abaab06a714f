"""One row of the table of options, and the checks that rows can name."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from .._common.errors import Failure
from .._common.fields import Json
from .._common.names import metadata_key
from .._model.scope import namespace_patterns, words
from .._model.selectors import Selector

Check = Callable[[str, Any], object]
"""Given an option's or a variable's name and its value. Raises a Failure that names it."""


class Restraint(Enum):
    """How an option holds a run back. No restraint may be empty: that is what a lost answer looks like."""

    ADDS_UP = auto()
    """The lists of all sources are joined."""
    LOWER = auto()
    HIGHER = auto()
    CHOICE = auto()
    """Setting it leaves some objects out."""
    POLICY = auto()
    """It can widen a run too."""


@dataclass(frozen=True)
class Option:
    name: str
    type: str
    """Ansible's, or `list[<elements>]`."""
    doc: str | tuple[str, ...]
    default: Any = None
    choices: Sequence[str] | Mapping[str, str] = ()
    keys: Sequence[Option] = ()
    """Of the mapping, or of each mapping in the list."""
    check: Check | None = None
    required: bool = False
    alias: str | None = None
    added: str | None = None
    shared: bool = False
    """`fleetkeep_<name>` sets it for every module. No option that widens a run is."""
    restraint: Restraint | None = None
    may_be_empty: bool = False
    """An empty string is a value of its own, which a weaker source does not fill in."""
    secret: bool = False
    preview_only: bool = False
    switches_on: bool = False
    """`cleanup` runs a module that has such options only once one of them is set."""
    every_reaper_reads: bool = False
    """It can keep an object, so the other reapers read its variable too."""

    @property
    def elements(self) -> str | None:
        return self.type.removeprefix("list[").removesuffix("]") if self.type.startswith("list[") else None

    @property
    def holds_a_secret(self) -> bool:
        return self.secret or any(key.secret for key in self.keys)

    def argument_spec(self) -> Json:
        spec: Json = {"type": "list", "elements": self.elements} if self.elements else {"type": self.type}
        optional = {
            "default": self.default,
            "choices": list(self.choices) or None,
            "required": self.required or None,
            "aliases": [self.alias] if self.alias else None,
            # A list's mappings are read by `Entry`, whose messages name the entry. Ansible must still hide a secret.
            "options": {key.name: key.argument_spec() for key in self.keys}
            if self.keys and (self.holds_a_secret or not self.elements)
            else None,
        }
        return spec | {key: value for key, value in optional.items() if value is not None} | {"no_log": self.secret}


Options = Mapping[str, Option]


def by_name(*rows: Option) -> Options:
    """A later row takes the place of an earlier one."""
    return {row.name: row for row in rows}


def between(least: float, most: float = math.inf) -> Check:
    def check(name: str, value: float) -> None:
        if not least <= value <= most:
            bounds = f"at least {least}" if most == math.inf else f"from {least} to {most:,}"
            raise Failure(f"`{name}` must be a number, {bounds}, not {value}.")

    return check


def selector(name: str, value: str | Iterable[str]) -> Selector:
    return Selector.parse(value if isinstance(value, str) else ",".join(filter(str.strip, value)), name)


def namespaces(name: str, values: Iterable[str]) -> tuple[str, ...]:
    return namespace_patterns(values, name)


def metadata_keys(name: str, value: str | Iterable[str]) -> list[str]:
    return [metadata_key(name, key) for key in ([value] if isinstance(value, str) else words(value))]


def address(name: str, url: str) -> None:
    if not url.strip().lower().startswith(("https://", "http://")):
        raise Failure(f"`{name}` must start with https:// or http://.")
