"""Whether a workload is stopped, and by whom. The annotation `fleetkeep/stopped` has all that waking it needs."""

from __future__ import annotations

import json
from datetime import datetime
from typing import NamedTuple

from .._common.errors import Malformed
from .._common.fields import Json, lookup
from .._common.times import format_time, parse_time
from .._model.amounts import Amounts
from .._model.marks import STOPPED
from .._model.objects import FIELD_MANAGER, STOPPING_MANAGER
from .kinds.stoppable import BY_NAME, Obstacle, Stoppable, Switch

OFF_HOURS = "off_hours"


class StopMark(NamedTuple):
    rule: str
    reason: str
    time: datetime
    old: object
    """The value of the field before the stop."""
    frees: Amounts

    @classmethod
    def on(cls, raw: Json) -> StopMark | None:
        """One that came with a copy of another object does not count, nor one that cannot be read."""
        if (text := lookup(raw, ("metadata", "annotations", STOPPED))) is None:
            return None
        try:
            said = json.loads(text)
            if said["uid"] != raw["metadata"]["uid"] or isinstance(said["old"], (dict, list, float)):
                return None
            time, frees = parse_time(said["time"]), Amounts.of(said.get("frees", {}))
            return cls(str(said["rule"]), str(said["reason"]), time, said["old"], frees)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError, Malformed):
            return None

    def text(self, uid: str | None) -> str:
        said = {"uid": uid, "rule": self.rule, "reason": self.reason, "time": format_time(self.time), "old": self.old}
        return json.dumps({**said, "frees": self.frees.as_json()} if self.frees else said)


class Workload(NamedTuple):
    """What is read from an object that can be stopped."""

    kind: Stoppable
    switch: Switch
    value: object
    mark: StopMark | None
    """Of our last stop, even if someone has started it since."""
    is_ours: bool
    """It is stopped, and as we left it."""
    switched: datetime | None
    """When the field was last set, at the latest."""
    active_at: datetime | None
    obstacle: Obstacle | None
    pod_labels: Json

    @classmethod
    def read(cls, kind: Stoppable, raw: Json) -> Workload:
        switch, mark = kind.switch_of(raw), StopMark.on(raw)
        value, writers = switch.value_in(raw), _writers(raw, switch) if mark else {}
        # Whoever changes a field takes it over. So this also notices one that was switched on, and off again.
        is_as_left = not raw["metadata"].get("managedFields") or not writers.keys().isdisjoint(
            (STOPPING_MANAGER, FIELD_MANAGER)
        )
        is_ours = bool(mark and switch.is_off(value) and not switch.is_off(mark.old) and is_as_left)
        switched = min(map(parse_time, filter(None, writers.values())), default=None)
        labels = lookup(raw, ("spec", "template", "metadata", "labels")) or {}
        return cls(kind, switch, value, mark, is_ours, switched, kind.active_at(raw), kind.obstacle(raw), labels)

    @property
    def is_stopped(self) -> bool:
        return self.switch.is_off(self.value)


def stopped_since(name: str, raw: Json) -> datetime | None:
    """The time of its latest stop, for a TTL. None if it runs, if that is not known, or if it only has off hours."""
    if not (kind := BY_NAME.get(name)) or not (workload := Workload.read(kind, raw)).is_stopped:
        return None
    mark = workload.mark if workload.is_ours else None
    if mark and mark.reason == OFF_HOURS:
        return None
    # Without the record of who has written the field, a restart would not show.
    ours = mark.time if mark and workload.switched else None
    return max(filter(None, (kind.stopped_at(raw), ours)), default=None)


def _writers(raw: Json, switch: Switch) -> dict[str, str | None]:
    """The field's managers, with their times. A write to the `scale` subresource has none."""
    path = "fieldsV1", *(f"f:{key}" for key in switch.path)
    entries = (entry for entry in raw["metadata"].get("managedFields") or () if lookup(entry, path) is not None)
    return {entry.get("manager", ""): entry.get("time") for entry in entries}
