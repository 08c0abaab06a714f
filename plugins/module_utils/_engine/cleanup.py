"""What a module hands to the engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .._model.decisions import Rules
from .._options.option import Options
from .._options.table import ON_A_CLUSTER


@dataclass(frozen=True)
class Cleanup:
    name: str
    """As in the table of options."""
    rules: Callable[[Mapping[str, Any]], Rules]
    why_only_a_preview: Callable[[Any], str | None] = lambda _rules: None
    """Given the rules, says why they are refused outside check mode, if they are."""

    @property
    def options(self) -> Options:
        return ON_A_CLUSTER[self.name]
