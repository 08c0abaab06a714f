"""Turns amounts into an estimate of money."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._common.errors import Failure
from .._common.spelling import did_you_mean
from .amounts import GIBIBYTE, Amounts

HOURS_IN_A_MONTH = 730


class Prices(NamedTuple):
    """The defaults are OpenCost's, for a cluster that has no cloud's prices."""

    gpu: float = 0.95
    cpu: float = 0.031611
    memory: float = 0.004237
    """A GiB. These three are for an hour."""
    storage: float = 0.04
    """A GiB, for a month."""
    currency: str = "USD"

    @classmethod
    def of(cls, name: str, given: Mapping[Any, Any] | None) -> Prices:
        written = {str(key).strip().lower(): value for key, value in (given or {}).items()}
        for key in written.keys() - {*cls._fields}:
            advice = did_you_mean(key, cls._fields) or f"The keys are {', '.join(cls._fields)}."
            raise Failure(f"`{name}` has no key `{key[:80]}`. {advice}")
        currency = str(written.pop("currency", "USD") or "").strip().upper()
        if not re.fullmatch(r"[A-Z]{3}|[$\u00a2-\u00a5\u20a0-\u20c0]", currency):
            raise Failure(f"In `{name}`, `currency` must be a code such as EUR, not {currency[:80]!r}.")
        if currency not in ("USD", "$") and (missing := [key for key in Amounts._fields if key not in written]):
            raise Failure(f"`{name}` is in {currency}, and lacks {', '.join(missing)}, whose defaults are US dollars.")
        return cls(**{key: _price(name, key, value) for key, value in written.items()}, currency=currency)

    def __str__(self) -> str:
        hourly = f"{self.gpu:g} a GPU, {self.cpu:g} a core and {self.memory:g} a GiB of memory for an hour"
        return f"{self.currency} {hourly}, and {self.storage:g} a GiB of storage for a month"

    def monthly(self, amounts: Amounts) -> float:
        hourly = amounts.gpu * self.gpu + amounts.cpu * self.cpu + amounts.memory / GIBIBYTE * self.memory
        return hourly * HOURS_IN_A_MONTH + amounts.storage / GIBIBYTE * self.storage

    def about(self, monthly: float) -> str:
        """With three digits, which is more than such an estimate knows."""
        rounded = float(f"{monthly:.3g}")
        return f"about {rounded:,.{2 if 0 < rounded < 10 else 0}f} {self.currency}"


def _price(name: str, key: str, value: object) -> float:
    if not re.fullmatch(r"([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)([eE]-[0-9]+)?", text := str(value).strip()):
        raise Failure(f"In `{name}`, `{key}` must be a number such as 0.95, and at least 0, not {text[:80]!r}.")
    return float(text)
