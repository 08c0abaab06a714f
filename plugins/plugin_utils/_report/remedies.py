"""The rule that would deal with something that holds resources."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...module_utils._common.fields import Json

# Only such text from a cluster gets into a policy. It is no template, no glob and nothing but text to YAML.
_PLAIN = re.compile(r"[a-z0-9][-a-z0-9. ]{0,252}")
_NOTICES = "2 days", "7 days"
"""Of a stop, and of a deletion."""
_NO_RULE = {
    "released_volume": "None. If its data is not needed, delete the volume and its disk by hand",
    "stuck": "None, because its other Pods work. Ask its owner",
}


class Remedy(NamedTuple):
    module: str
    rule: str
    """As YAML, without its name."""


def remedy(row: Json) -> Remedy | None:
    """It reaches no further than the object, but `idle` and `unused` need no name: they take nothing that is in use."""
    keys = {
        key: row["rule"][key]
        for key in ("idle", "max_runtime", "unused", "ttl", "include_owned")
        if key in (row["rule"] or ())
    }
    chosen = {"kinds": row["resource"], "namespaces": row["namespace"], "names": row["name"]}
    if keys.keys() & {"idle", "unused"}:
        del chosen["names"]
    if not keys or not all(
        value is True or _PLAIN.fullmatch(str(value)) for value in (*chosen.values(), *keys.values())
    ):
        return None
    keys["notice"] = (
        "0" if row["resource"].endswith(".kserve.io") else "1 hour" if "idle" in keys else _NOTICES["ttl" in keys]
    )
    parts = [f'{key}: ["{value}"]' for key, value in chosen.items()]
    parts += [f"{key}: {str(value).lower()}" for key, value in keys.items()]
    return Remedy("resource_reaper" if "ttl" in keys else "workload_stopper", ", ".join(parts))


def advice(row: Json) -> str:
    found = remedy(row)
    return f"{found.module}: {{{found.rule}}}" if found else _NO_RULE.get(row["finding"], "")
