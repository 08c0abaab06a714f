"""Versioned JSON files that are written whole or not at all."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from datetime import datetime, timezone
from typing import Any

from .errors import Failure
from .files import replace_files
from .times import format_time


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


def check_writable(path: str, option: str) -> None:
    folder = os.path.dirname(os.path.abspath(path))
    if not os.path.isdir(folder):
        raise Failure(f"Cannot write `{option}` {path}: the folder {folder} does not exist.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise Failure(f"Cannot write `{option}` {path}: it is not a regular file.")
    if not os.access(path if option == "journal" and os.path.exists(path) else folder, os.W_OK):
        raise Failure(f"Cannot write `{option}` {path}: permission denied.")


def write_json(path: str, option: str, document: Mapping[str, Any]) -> None:
    """Write with mode 0600. An iterator among the values becomes a list with one entry a line."""
    check_writable(path, option)
    try:
        replace_files({os.path.realpath(path): _pieces(document)}, 0o600)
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
