"""The annotation `fleetkeep/notice`, which ties each notice to one object, one module and one source of TTLs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from .._common.errors import Malformed
from .._common.times import format_time, parse_time
from .._model.decisions import Edit, map_edits
from .._model.marks import DELETE_AFTER, NOTICE
from .._model.objects import Obj


class NoticeRecord(NamedTuple):
    """One notice. Several tasks can each have given one."""

    module: str
    source: str
    given: datetime
    until: datetime
    mark: str
    """The annotation that shows `until` to people."""


def records_on(obj: Obj[Any]) -> list[NoticeRecord]:
    """Those that came with a copy of another object do not count, nor any that cannot be read."""
    if NOTICE not in obj.annotations:
        return []
    try:
        return [
            NoticeRecord(
                one["module"],
                one["for"],
                parse_time(one["given"]),
                parse_time(one["until"]),
                one.get("mark", DELETE_AFTER),
            )
            for one in json.loads(obj.annotations[NOTICE])
            if one["uid"] == obj.uid and isinstance(one["for"], str)
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, Malformed):
        return []


def rewritten(obj: Obj[Any], records: Sequence[NoticeRecord], mark: str, until: str | None) -> list[Edit]:
    """The edits that leave the object with these records, and with `until` in the annotation `mark`."""
    listed = [
        {"uid": obj.uid, "module": one.module, "for": one.source}
        | {"given": format_time(one.given), "until": format_time(one.until)}
        | ({} if one.mark == DELETE_AFTER else {"mark": one.mark})
        for one in records
    ]
    new = {NOTICE: json.dumps(listed) if listed else None, mark: until}
    return map_edits(("metadata", "annotations"), {key: obj.annotations.get(key) for key in new}, new)
