"""Finished work by age, and what each TTL would take of it."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, cast

from ..._common.errors import Malformed
from ..._common.fields import Json
from ..._common.times import parse_time
from ..._model.assessment import DAYS
from ..._model.decisions import Decision, Delete, Verdict
from ..._model.objections import objection
from ..._model.objects import Obj
from ..._model.view import View
from ..._policy.kinds.work import state_of


def finished_work(view: View, decisions: Sequence[Decision]) -> Json:
    """What the shortest TTL takes, a longer one takes too if it finished long enough ago, or has a TTL of its own."""
    limits, longest_ttls = [timedelta(days=days) for days in DAYS], {}
    rows: dict[tuple[Any, ...], tuple[list[int], list[int]]] = defaultdict(
        lambda: ([0] * (len(DAYS) + 1), [0] * len(DAYS))
    )
    for verdict in decisions:
        if isinstance(verdict, Verdict) and (ended := _end_of(verdict.obj)):
            ages, takes = rows[verdict.obj.resource, verdict.obj.namespace]
            ages[passed := bisect_right(limits, view.now - ended)] += 1
            if isinstance(verdict, Delete) and verdict.cause and not objection(view, verdict):
                for column in range(passed if verdict.cause.source.startswith("default_ttl") else len(DAYS)):
                    takes[column] += 1
                    longest_ttls[verdict.obj.uid] = DAYS[column]
    finished = [
        {"kind": resource.kind, "resource": resource.name, "namespace": namespace, "ages": ages, "takes": takes}
        for (resource, namespace), (ages, takes) in sorted(rows.items())
    ]
    return {"finished": finished, "longest_ttls": longest_ttls}


def _end_of(work: Obj[Any]) -> datetime | None:
    with suppress(Malformed):
        if state_of(work):
            return cast(datetime, work.facts.finished or parse_time(work.created))
    return None
