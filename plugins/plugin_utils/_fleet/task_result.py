"""One task's result, from those of the modules that it ran."""

from __future__ import annotations

import textwrap
from collections import Counter

from ...module_utils._common.fields import Json


def joined(modules: dict[str, Json], *, said: bool = False) -> Json:
    """`said` means that each module's line has been printed, so that a failure need not repeat it."""
    whole: Json = {key: any(result.get(key) for result in modules.values()) for key in ("changed", "failed")}
    diffs = (result.pop("diff", []) for result in modules.values())
    whole["diff"] = [one for diff in diffs for one in (diff if isinstance(diff, list) else [diff])]
    if warnings := [warning for result in modules.values() for warning in result.pop("warnings", ())]:
        whole["warnings"] = warnings
    if tracebacks := [result.pop("exception") for result in modules.values() if "exception" in result]:
        whole["exception"] = tracebacks[0]
    failed = [name for name, result in modules.items() if result.get("failed")]
    told = "; ".join(f"{name}: {result['msg']}" for name, result in modules.items()) or "no module runs"
    return {**whole, "msg": f"{', '.join(failed)} failed." if failed and said else told, "modules": modules}


def brief(result: Json) -> Json:
    """A playbook would hold each host's result to its end, and print all of a failed one. Its report has the rest."""
    kept: Json = {key: result[key] for key in ("failed", "changed", "warnings", "diff", "exception") if key in result}
    errors = Counter(one["reason"] for one in result.get("errors", ()))
    more = result.get("summary", {}).get("errors", 0) - sum(errors.values())
    counts = ", ".join([*(f"{count:,} {reason}" for reason, count in errors.items()), *[f"{more:,} more"] * bool(more)])
    return {**kept, "msg": shortened(result), **({"errors": counts} if counts else {})}


def shortened(result: Json) -> str:
    return textwrap.shorten(str(result.get("msg")), 600, placeholder=" ...")
