"""Measures YAML before it is loaded. Aliases let a few hundred bytes stand for gigabytes."""

from __future__ import annotations

import math
from typing import Any

from .errors import Failure, Malformed
from .files import MEBIBYTE
from .text import printable

MAX_DEPTH = 100  # libyaml's loader recurses in C, and would crash the process
MAX_VALUES = 300_000
MAX_CHARACTERS = 16 * MEBIBYTE


def load_yaml(text: str | bytes, what: str) -> Any:
    import yaml

    try:
        check_size(text, what)
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # a tag can raise any
        raise Malformed(f"{what} is not YAML: {printable(' '.join(str(error).split())[:300])}.") from None


def check_size(text: str | bytes, what: str) -> None:
    """Refuse a first document that is too large once its aliases are written out. Raises YAMLError too."""
    import yaml

    values = characters = 0.0
    sizes: dict[str | None, tuple[float, float]] = {}
    open_collections: list[tuple[str | None, float, float]] = []
    for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            more_values, more_characters = sizes.get(event.anchor, (0, 0))
            values, characters = values + more_values, characters + more_characters
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values, characters))
            sizes[event.anchor] = math.inf, math.inf  # an alias within it would hold itself
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = open_collections.pop()
            sizes[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, yaml.DocumentEndEvent):
            return
        if len(open_collections) > MAX_DEPTH:
            raise Failure(f"{what} is nested too deeply: the limit is {MAX_DEPTH} levels.")
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            raise Failure(
                f"{what} is too large: with its aliases written out, the limit is {MAX_VALUES:,} values and "
                f"{MAX_CHARACTERS // MEBIBYTE} MiB."
            )
