"""The annotation `fleetkeep/notice`, which binds a notice to one object, one module and one source of TTLs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from ..._common.errors import Malformed
from ..._common.times import format_time, parse_time
from ..._model.decisions import Edit, map_edits
from ..._model.marks import DELETE_AFTER, NOTICE
from ..._model.objects import Obj


class Binding(NamedTuple):
    """One notice. Several tasks can each have given one."""

    module: str
    basis: str
    given: datetime
    until: datetime


def bindings_of(obj: Obj[Any]) -> list[Binding]:
    """Those that came with a copy of another object do not count, nor any that cannot be read."""
    if NOTICE not in obj.annotations:
        return []
    try:
        return [
            Binding(one["module"], one["for"], parse_time(one["given"]), parse_time(one["until"]))
            for one in json.loads(obj.annotations[NOTICE])
            if one["uid"] == obj.uid and isinstance(one["for"], str)
        ]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, Malformed):
        return []


def rewritten(obj: Obj[Any], bindings: Sequence[Binding], delete_after: str | None) -> list[Edit]:
    """The edits that leave the object with these two annotations."""
    listed = [
        {"uid": obj.uid, "module": module, "for": basis, "given": format_time(given), "until": format_time(until)}
        for module, basis, given, until in bindings
    ]
    new = {NOTICE: json.dumps(listed) if listed else None, DELETE_AFTER: delete_after}
    return map_edits(("metadata", "annotations"), {key: obj.annotations.get(key) for key in new}, new)
