"""What a module hands to the engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._model.view import Rules
from .options import Spec, shared_spec


@dataclass(frozen=True)
class Cleanup:
    name: str
    rules: Callable[[Mapping[str, Any]], Rules]
    options: Spec = field(default_factory=dict)
    """The module's own argument spec. It may also redefine a shared option."""
    preview_only: tuple[str, ...] = ()
    """Options that are refused outside check mode."""
    why_only_a_preview: Callable[[Any], str | None] = lambda _rules: None
    """Given the rules, says why they are refused outside check mode, if they are."""
    restraints: tuple[str, ...] = ()
    """Its own options that hold a run back, so that an empty one must not pass for an absent one."""
    never_empty: tuple[str, ...] = ()
    """The restraints that are refused when they are empty in a task too. Of the others, a task only warns."""
    switched_on_by: tuple[str, ...] = ()
    """The options that say what to do, for a module that `cleanup` runs only when it is configured."""
    switched_on_by_its_mapping: bool = False
    """Any key in the mapping `fleetkeep_<module>` counts too."""
    shares: tuple[str, ...] = ()
    """For a reaper: its options that can keep an object, which the other reapers read too."""

    def argument_spec(self) -> Spec:
        return {**shared_spec(), **self.options}
