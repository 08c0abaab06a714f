"""Lets what people have changed in AWX survive configure.yml.

The playbook keeps a record of the values that it last asked for. A value that differs from that record was set by
hand, and stays. Any other follows the settings.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import yaml

Json = dict[str, Any]
_ABSENT = object()
_VARIABLES = ("variables", "extra_vars")
_PROTECTED = "fleetkeep_protected_namespaces"


def keep_what_was_set_by_hand(wanted: Json, record: Json, found: Mapping[str, list[Json]], notifying: Json) -> Json:
    """`wanted` and `record` give fields by kind and name of object. `found` is what AWX's API lists of each kind.

    Returns the fields to set, in the shape of `wanted`, and in `overruled` the settings that lose.
    """
    result: Json = {kind: dict(objects) for kind, objects in wanted.items()}
    overruled = []
    existing = [(kind, obj) for kind in wanted for obj in found[kind] if obj["name"] in wanted[kind]]
    for kind, obj in existing:
        recorded, fields = record.get(kind, {}).get(obj["name"], {}), {}
        for name, value in wanted[kind][obj["name"]].items():
            now = _read(obj, name, notifying)
            never_set = {} if name in _VARIABLES else [] if isinstance(value, list) else now
            merged, lost = _merged(name, value, now, recorded.get(name, never_set))
            overruled += [f"{kind} {obj['name']}: {key}" for key in lost]
            if name not in _VARIABLES or merged != now:  # writing variables loses their comments
                fields[name] = merged
        result[kind][obj["name"]] = fields
    return {**result, "overruled": overruled}


def _read(obj: Json, name: str, notifying: Json) -> Any:
    if name in _VARIABLES:
        return yaml.safe_load(str(obj[name])) or {}
    if name == "credentials":
        return [credential["name"] for credential in obj["summary_fields"]["credentials"]]
    return notifying[obj["name"]] if name.startswith("notification_") else obj[name]


def _merged(name: str, wanted: Any, now: Any, last: Any) -> tuple[Any, list[str]]:
    """The value to set, and the names of the settings that it overrules."""
    if name in _VARIABLES:
        return _merged_variables(wanted, now, last)
    if isinstance(wanted, list):
        removed = [item for item in wanted if item in last and item not in now]
        added = [item for item in now if item not in last and item not in wanted]
        return [item for item in wanted if item not in removed] + added, [f"{name} ({item})" for item in removed]
    # Before ansible-core 2.19, a template makes text of a number.
    return (wanted, []) if str(now) in (str(last), str(wanted)) else (now, [name])


def _merged_variables(wanted: Json, now: Json, last: Json) -> tuple[Json, list[str]]:
    merged, lost = {}, []
    for key in {**now, **wanted}:
        value, current = wanted.get(key, _ABSENT), now.get(key, _ABSENT)
        if current not in (last.get(key, _ABSENT), value):
            lost += [key] if key in wanted else []
            value = current
        if value is not _ABSENT:
            merged[key] = value
    return merged, lost


def with_own_protections(variables: Json) -> Json:
    """Protections add up, so the settings' get names that no variable set by hand replaces."""
    return {f"{key}_from_settings" if key.startswith(_PROTECTED) else key: value for key, value in variables.items()}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"keep_what_was_set_by_hand": keep_what_was_set_by_hand, "with_own_protections": with_own_protections}
