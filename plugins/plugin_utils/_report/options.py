"""The options of the report action, from its task and from the role's variables."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

from ...module_utils._common.errors import Failure

SHORTHANDS = {"report_dir": "fleetkeep_report_dir", "webhook_url": "fleetkeep_webhook_url"}
VARIABLES = ("fleetkeep_report", *SHORTHANDS.values())


@dataclass(frozen=True)
class Options:
    report_dir: str
    clusters: list[str] | None = None
    not_reached: list[str] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    duplicates: dict[str, str] = field(default_factory=dict)
    merge: list[str] = field(default_factory=list)
    webhook_url: str = field(default="", repr=False)


def resolve(arguments: Mapping[str, Any], variables: Mapping[str, Any], now: datetime) -> Options:
    """The task's arguments win over `fleetkeep_report`, and that over the shorthands. Empty means unset.

    No error quotes a value, since any of them may be a misplaced webhook URL.
    """
    from_role = variables.get("fleetkeep_report") or {}
    if not isinstance(from_role, Mapping):
        raise Failure("`fleetkeep_report` must be a dictionary of the report's options.")
    known = [option.name for option in fields(Options)]
    given: dict[str, Any] = {}
    for layer in ({option: variables.get(name) for option, name in SHORTHANDS.items()}, from_role, arguments):
        if unknown := sorted(str(key) for key in layer if key not in known):
            raise Failure(f"The report has no option `{unknown[0]}`. Its options are: {', '.join(known)}.")
        given.update({key: value for key, value in layer.items() if value is not None and value != ""})

    folder = _text(given.get("report_dir", f"fleetkeep-reports/{now:%Y%m%dT%H%M%SZ}"), "report_dir")
    return Options(
        report_dir=os.path.abspath(os.path.expanduser(folder)),
        clusters=_list(given, "clusters") if "clusters" in given else None,
        not_reached=_list(given, "not_reached"),
        failures=_mapping(given, "failures"),
        duplicates=_mapping(given, "duplicates"),
        merge=_list(given, "merge"),
        webhook_url=_text(given.get("webhook_url", ""), "webhook_url").strip(),
    )


def _text(value: object, option: str) -> str:
    if isinstance(value, (str, int)) and not isinstance(value, bool):
        return str(value)
    raise Failure(f"The report's option `{option}` takes text, not {type(value).__name__.lower()}.")


def _list(given: Mapping[str, Any], option: str) -> list[str]:
    value = given.get(option, [])
    if isinstance(value, str):
        value = [part.strip() for part in value.split(",")]
    if not isinstance(value, (list, tuple)):
        raise Failure(f"The report's option `{option}` must be a list.")
    return [text for entry in value if (text := _text(entry, option))]


def _mapping(given: Mapping[str, Any], option: str) -> dict[str, str]:
    value = given.get(option, {})
    if not isinstance(value, Mapping):
        raise Failure(f"The report's option `{option}` must be a dictionary, keyed by host.")
    # A failed task's `msg` can be a list or null, and that must not cost the report.
    return {_text(host, option): "" if text is None else _text(str(text), option) for host, text in value.items()}
