"""The stopper's rules."""

from __future__ import annotations

from dataclasses import dataclass, fields

from ..._common import durations
from ..._common.durations import Duration, Ttl
from ..._common.errors import Failure
from ..._model.scope import matches_any
from ..._options.entries import Entry
from ..._options.stopper import LIMITS
from ..._policy.kinds.patterns import check_known
from ..._policy.kinds.stoppable import AWAKE, BY_NAME, IDLE, MAX_RUNTIME, Stoppable
from ..._policy.rules import Rule
from .hours import Hours

_SHORTEST = {IDLE: durations.parse("10 minutes"), MAX_RUNTIME: durations.parse("1 minute")}


@dataclass(frozen=True, eq=False)
class StopRule(Rule):
    """One that is `exempt` has the TTL `forever`."""

    idle: Duration | None = None
    max_runtime: Duration | None = None
    awake: Hours | None = None
    gpu_below: float | None = None
    cpu_below: float | None = None

    def keys_for(self, kind: Stoppable) -> list[str]:
        """Those of its keys that stop such an object."""
        return [key for key in kind.keys if getattr(self, key)]


def stop_rule(entry: Entry, common: Rule) -> StopRule:
    exempt = entry.flag("exempt")
    given = {one.name: getattr(common, one.name) for one in fields(common)}
    rule = StopRule(
        **{**given, "ttl": Ttl(durations.parse("forever"), "exempt") if exempt else None},
        idle=entry.one(IDLE, _length),
        max_runtime=entry.one(MAX_RUNTIME, _length),
        awake=entry.many(AWAKE, Hours.parse),
        gpu_below=entry.one("gpu_below", _limit),
        cpu_below=entry.one("cpu_below", _limit),
    )
    check_known(rule.kinds or (), list(BY_NAME), "workload_stopper", "`kinds`")
    if not entry.is_sound:
        return rule
    if bool(exempt) == bool(rule.idle or rule.max_runtime or rule.awake):
        raise Failure("it needs either `exempt: true`, or one or more of `idle`, `max_runtime` and `awake`.")
    if not rule.idle and (rule.gpu_below or rule.cpu_below):
        raise Failure("`gpu_below` and `cpu_below` are for `idle`. Without it, the rule would stop what is busy.")
    if rule.awake and not (rule.namespaces or rule.namespace_selector or rule.names or rule.labels):
        raise Failure(
            "`awake` would stop these kinds in the whole cluster. Choose some with `namespaces`, `namespace_selector`, "
            "`names` or `label_selectors`."
        )
    for pattern in () if exempt else rule.kinds or ():
        kinds = [kind for name, kind in BY_NAME.items() if matches_any(name, [pattern])]
        if not any(map(rule.keys_for, kinds)):
            raise Failure(f"a {kinds[0].kind} is stopped only by {' or '.join(f'`{key}`' for key in kinds[0].keys)}.")
    return rule


def _length(key: str, text: str) -> Duration | None:
    length, shortest = durations.option(key, text), _SHORTEST[key]
    if length and (length.forever or not (length.months or length.seconds >= shortest.seconds)):
        raise Failure(f"`{key}` must be a length of time, and at least {shortest.text}.")
    return length


def _limit(key: str, text: str) -> float:
    try:
        number = float(text.removesuffix("%") if key == "gpu_below" else text)
    except ValueError:
        raise Failure(f"`{key}` must be a number, not {text[:80]!r}.") from None
    LIMITS[key](key, number)
    return number
