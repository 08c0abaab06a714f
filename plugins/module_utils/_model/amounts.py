"""Amounts of CPU, memory, GPUs and storage."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from .._common.errors import Malformed
from .._common.fields import Json

GIBIBYTE = 2**30
_QUANTITY = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)([a-zA-Z]*)")
_FACTORS = {"n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1, "k": 1000} | {
    unit + suffix: base**power for power, unit in enumerate("KMGTPE", 1) for suffix, base in (("", 1000), ("i", 1024))
}


class Amounts(NamedTuple):
    cpu: float = 0
    """Cores."""
    memory: float = 0
    """Bytes, as is `storage`."""
    gpu: float = 0
    storage: float = 0

    @classmethod
    def of(cls, saved: Json) -> Amounts:
        """Raises Malformed."""
        values = [saved.get(name, 0) for name in cls._fields]
        if not all(type(value) in (int, float) and 0 <= value < 1e30 for value in values):
            raise Malformed(f"{', '.join(cls._fields)} must be numbers, and at least 0")
        return cls(*values)

    @classmethod
    def total(cls, parts: Iterable[Amounts]) -> Amounts:
        return cls(*map(math.fsum, zip(*parts, strict=True)))

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        """`4 GPUs, 8 cores, 64 GiB of memory`."""
        parts = (
            (self.gpu, "GPU" if self.gpu == 1 else "GPUs"),
            (self.cpu, "core" if self.cpu == 1 else "cores"),
            (self.memory / GIBIBYTE, "GiB of memory"),
            (self.storage / GIBIBYTE, "GiB of storage"),
        )
        return ", ".join(f"{figure(size)} {unit}" for size, unit in parts if size)

    def as_json(self) -> Json:
        return {
            "cpu": round(self.cpu, 3),
            "memory": round(self.memory),
            "gpu": round(self.gpu, 4),
            "storage": round(self.storage),
        }


NOTHING = Amounts()
Freed = Mapping[str | None, Amounts]
"""By the UID of each Pod or claim, so that one which two changes take counts once."""
NOTHING_FREED: Freed = MappingProxyType({})


def by_owner(parts: Iterable[tuple[str | None, Amounts]]) -> dict[str, Amounts]:
    """What has no owner is under an empty name."""
    grouped: dict[str, list[Amounts]] = defaultdict(list)
    for owner, amounts in parts:
        grouped[owner or ""].append(amounts)
    return {owner: Amounts.total(grouped[owner]) for owner in sorted(grouped)}


def figure(number: float) -> str:
    """`2,048`, `1.5`, `0.062`."""
    return f"{number:.2g}" if number < 1 else f"{number:,.{0 if number >= 100 else 1}f}".removesuffix(".0")


@lru_cache(maxsize=4096)
def quantity(text: str) -> float:
    """Importing the kubernetes library, for its parser, takes longer than most runs. A test holds this one to it."""
    parts = _QUANTITY.fullmatch(text)
    if not (parts and parts[2] in _FACTORS and 0 <= (value := float(parts[1]) * _FACTORS[parts[2]]) < 1e25):
        raise Malformed(f"{text[:80]!r} is not a quantity such as 500m or 2Gi")
    return value
