"""The options of the report action."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...module_utils._common import durations
from ...module_utils._common.fields import Json
from ...module_utils._model.prices import Prices


@dataclass(frozen=True)
class Options:
    clusters: list[str] | None
    not_reached: list[str]
    failures: dict[str, str]
    duplicates: dict[str, str]
    merge: list[str]
    report_url: str
    webhook_url: str = field(repr=False)
    notify_url: str = field(repr=False)
    webhook_on: str
    fail_on: list[str]
    retention: durations.Duration | None
    prices: Prices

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
            notify_url=(validated["notify_url"] or "").strip(),
            webhook_on=validated["webhook_on"],
            fail_on=_names(validated["fail_on"]),
            retention=durations.option("retention", validated["retention"]),
            prices=Prices.of("prices", validated["prices"]),
        )


def _names(values: Iterable[str] | None) -> list[str]:
    return [value.strip() for value in values or () if value.strip()]
