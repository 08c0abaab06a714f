"""Versioned JSON files: read within limits, and written whole or not at all."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from typing import Any

from .errors import Failure
from .files import MEBIBYTE, read_bytes, real_path, store_of
from .times import format_time

MAX_BYTES = 512 * MEBIBYTE
# Our files take some twenty characters a value. One of three would need fifty times its size in memory.
_ANY_DENSITY_UP_TO, _CHARACTERS_A_VALUE = 1_000_000, 8


def read_json(path: str, what: str) -> Any:
    return json_of(read_bytes(path, what, MAX_BYTES), path, what)


def json_of(data: bytes, path: str, what: str) -> Any:
    try:
        return parse_json(data)
    except ValueError as error:
        raise Failure(f"Cannot read {what} {path}: {error}.") from None


def parse_json(data: bytes) -> Any:
    """Raises a ValueError whose text says what is wrong with "it"."""
    if len(data) > _ANY_DENSITY_UP_TO and sum(map(data.count, b",[{")) > max(
        _ANY_DENSITY_UP_TO, len(data) // _CHARACTERS_A_VALUE
    ):
        raise ValueError("it holds millions of tiny values, which no file of fleetkeep does")
    try:
        return _DECODER.decode(data.decode(json.detect_encoding(data), "surrogatepass"))
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not UTF-8. Save it as UTF-8") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise ValueError(f"it is not valid JSON ({place}), and may have been cut short") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a number that JSON allows")
    return number


# Given these arguments, `json.loads` would make a decoder for each line of a journal.
_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def timestamp() -> str:
    return format_time(datetime.now(timezone.utc))


def check_format(document: Any, name: str, version: int, what: str) -> None:
    if not isinstance(document, dict) or document.get("format") != name or type(document.get("version")) is not int:
        raise Failure(f"{what} is damaged or another kind of file: it lacks the `format` {name} or its `version`.")
    if not 1 <= document["version"] <= version:
        raise Failure(
            f"{what} has format version {document['version']}, and this release reads up to {version}. "
            "Upgrade fleetkeep.k8s."
        )


def write_json(path: str, option: str, document: Mapping[str, Any]) -> None:
    """Write with mode 0600. An iterator among the values becomes a list with one entry a line."""
    (store := store_of(path)).check_writable(path, option)
    try:
        store.write({real_path(path): _pieces(document)}, 0o600)
    except OSError as error:
        raise Failure(f"Cannot write `{option}` {path}: {error.strerror}.") from None


def _pieces(document: Mapping[str, Any]) -> Iterator[str]:
    for number, (key, value) in enumerate(document.items()):
        yield f"{',' if number else '{'}\n{json.dumps(key)}: "
        if isinstance(value, Iterator):
            yield "["
            yield from (f"{',' if index else ''}\n  {json.dumps(item)}" for index, item in enumerate(value))
            yield "\n]"
        else:
            yield json.dumps(value)
    yield "\n}\n"
