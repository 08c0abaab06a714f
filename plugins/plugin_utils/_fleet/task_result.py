"""One task's result, from those of the modules that it ran."""

from __future__ import annotations

import textwrap
from collections import Counter

from ...module_utils._common.fields import Json


def joined(modules: dict[str, Json], *, only_failures: bool = False) -> Json:
    """`only_failures` leaves the other modules out of its message."""
    whole: Json = {key: any(result.get(key) for result in modules.values()) for key in ("changed", "failed")}
    diffs = (result.pop("diff", []) for result in modules.values())
    whole["diff"] = [one for diff in diffs for one in (diff if isinstance(diff, list) else [diff])]
    if warnings := [warning for result in modules.values() for warning in result.pop("warnings", ())]:
        whole["warnings"] = warnings
    if tracebacks := [result.pop("exception") for result in modules.values() if "exception" in result]:
        whole["exception"] = tracebacks[0]
    told = (f"{name}: {one['msg']}" for name, one in modules.items() if one.get("failed") or not only_failures)
    return {**whole, "msg": "; ".join(told) or "no module runs", "modules": modules}


def brief(result: Json) -> Json:
    """A playbook would hold each host's result to its end, and print all of a failed one. Its report has the rest."""
    kept: Json = {key: result[key] for key in ("failed", "changed", "warnings", "diff", "exception") if key in result}
    errors = Counter(one["reason"] for one in result.get("errors", ()))
    more = result.get("summary", {}).get("errors", 0) - sum(errors.values())
    counts = ", ".join([*(f"{count:,} {reason}" for reason, count in errors.items()), *[f"{more:,} more"] * bool(more)])
    return {**kept, "msg": shortened(result), **({"errors": counts} if counts else {})}


def shortened(result: Json) -> str:
    return textwrap.shorten(str(result.get("msg")), 600, placeholder=" ...")
