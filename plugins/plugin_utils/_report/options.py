"""The options of the report action."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...module_utils._common import durations
from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._engine.options import Spec

SPEC: Spec = {
    "report_dir": {"type": "path"},
    "report_url": {"type": "str"},
    "clusters": {"type": "list", "elements": "str"},
    "not_reached": {"type": "list", "elements": "str"},
    "failures": {"type": "dict"},
    "duplicates": {"type": "dict"},
    "merge": {"type": "list", "elements": "str"},
    "webhook_url": {"type": "str", "no_log": True},
    "webhook_on": {"type": "str", "choices": ["always", "changes", "failure"], "default": "always"},
    "fail_on": {"type": "list", "elements": "str", "choices": ["changes", "attention", "deferred"]},
    "retention": {"type": "str"},
}


@dataclass(frozen=True)
class Options:
    clusters: list[str] | None
    not_reached: list[str]
    failures: dict[str, str]
    duplicates: dict[str, str]
    merge: list[str]
    report_url: str
    webhook_url: str = field(repr=False)
    webhook_on: str
    fail_on: list[str]
    retention: durations.Duration | None

    @classmethod
    def of(cls, validated: Json) -> Options:
        return cls(
            clusters=None if validated["clusters"] is None else _names(validated["clusters"]),
            not_reached=_names(validated["not_reached"]),
            # A failed task's `msg` can be a list or null, and that must not cost the report.
            failures={str(host): str(why or "The host failed.") for host, why in (validated["failures"] or {}).items()},
            duplicates={str(host): str(first) for host, first in (validated["duplicates"] or {}).items() if first},
            merge=_names(validated["merge"]),
            report_url=(validated["report_url"] or "").strip(),
            webhook_url=(validated["webhook_url"] or "").strip(),
            webhook_on=validated["webhook_on"],
            fail_on=_names(validated["fail_on"]),
            retention=_retention(validated["retention"]),
        )


def _names(values: Iterable[str] | None) -> list[str]:
    return [value.strip() for value in values or () if value.strip()]


def _retention(text: str | None) -> durations.Duration | None:
    """A slip, such as a number without its unit, must not cost the journals that a restore needs."""
    length = durations.option("fleetkeep_report_retention", text)
    if length and not (length.forever or length.months or length.seconds >= 86_400):
        raise Failure(f"`fleetkeep_report_retention` must be at least 1 day, and {length.text!r} is less.")
    return length
