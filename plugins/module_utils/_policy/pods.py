"""What a Pod holds, as the scheduler counts it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from .._common.fields import Json, lookup
from .._common.times import parse_time
from .._model.amounts import NOTHING, Amounts, quantity
from .._model.objects import PODS
from .._model.scope import matches_any
from .._model.view import Query

_GPUS = (
    *("*/gpu", "*/gpu.shared", "gpu.intel.com/i915", "gpu.intel.com/xe"),
    *("google.com/tpu", "habana.ai/gaudi", "aws.amazon.com/neuron", "aws.amazon.com/neurondevice"),
    "nvidia.com/[GTA][A-Z][0-9][0-9][0-9]*",  # a card that is passed through to a virtual machine
)
_WAITS = {
    "CrashLoopBackOff": "crash-looping",
    **dict.fromkeys(("ImagePullBackOff", "ErrImagePull", "ErrImageNeverPull", "InvalidImageName"), "without its image"),
}
_MIG_PROFILE = re.compile(r"nvidia\.com/mig-([1-7])g\.([0-9]+)gb.*")


class Pod(NamedTuple):
    started: datetime | None
    """None unless it is running."""
    holds: Amounts
    devices: int
    """The GPUs, or slices of one, that it asks for."""
    labels: Mapping[str, str]
    trouble: tuple[str, str] | None
    """Why it does no work, and since when."""

    @classmethod
    def read(cls, raw: Json) -> Pod:
        spec, status = raw["spec"], raw.get("status") or {}
        asked = _requests(spec, status)
        shares = {name: share for name in asked if (share := _share_of_a_card(name))}
        holds = Amounts(asked["cpu"], asked["memory"], sum(asked[name] * share for name, share in shares.items()))
        return cls(
            parse_time(status["startTime"]) if status.get("phase") == "Running" and status.get("startTime") else None,
            holds if spec.get("nodeName") else NOTHING,
            # What a ResourceClaim gives it is not known here, and is mostly a GPU.
            round(sum(asked[name] for name in shares)) or int(bool(spec.get("resourceClaims"))),
            raw["metadata"].get("labels") or {},
            _trouble(raw["metadata"]["creationTimestamp"], status),
        )


def _trouble(created: str, status: Json) -> tuple[str, str] | None:
    """A container that runs for minutes between its crashes makes the Pod ready again, and is not found."""
    containers = (one for key in ("initContainerStatuses", "containerStatuses") for one in status.get(key) or ())
    reasons = (_WAITS.get(lookup(one, ("state", "waiting", "reason"))) or _between_crashes(one) for one in containers)
    why = next(filter(None, reasons), "pending" if status.get("phase") == "Pending" else None)
    changes = (one.get("lastTransitionTime") for one in status.get("conditions") or () if one["type"] == "Ready")
    return (why, next(changes, None) or created) if why else None


def _between_crashes(container: Json) -> str | None:
    has_crashed = lookup(container, ("state", "terminated", "exitCode")) and container.get("restartCount")
    return _WAITS["CrashLoopBackOff"] if has_crashed else None


def unfinished_pods(namespaces: Iterable[str | None], keys: frozenset[str] = frozenset()) -> Query[Pod]:
    """A finished Pod holds nothing."""
    unfinished = "status.phase!=Succeeded,status.phase!=Failed"
    return Query(PODS, Pod.read, field_selector=unfinished, keys=keys, where=set(namespaces).__contains__)


def _requests(spec: Json, status: Json) -> Counter[Any]:
    """Init containers run one by one, each beside the sidecars that have started before it."""
    statuses = {
        one["name"]: one for key in ("containerStatuses", "initContainerStatuses") for one in status.get(key) or ()
    }
    sidecars: Counter[Any] = Counter()
    peak: Counter[Any] = Counter()
    for container in spec.get("initContainers") or ():
        if container.get("restartPolicy") == "Always":
            sidecars += _of_container(container, statuses)
        else:
            peak |= sidecars + _amounts(lookup(container, ("resources", "requests")))
    total = sum((_of_container(container, statuses) for container in spec["containers"]), sidecars) | peak
    for name, amount in _amounts(lookup(spec, ("resources", "requests"))).items():
        total[name] = amount
    return total + _amounts(spec.get("overhead"))


def _of_container(container: Json, statuses: Mapping[str, Json]) -> Counter[Any]:
    """While it is being resized, the larger size counts."""
    actual = lookup(statuses.get(container["name"]), ("resources", "requests"))
    return _amounts(lookup(container, ("resources", "requests"))) | _amounts(actual)


def _amounts(listed: Json | None) -> Counter[Any]:
    amounts: dict[str, Any] = {name: quantity(str(text)) for name, text in (listed or {}).items()}
    return Counter(amounts)


@lru_cache(maxsize=256)
def _share_of_a_card(resource: str) -> float:
    if profile := _MIG_PROFILE.fullmatch(resource):
        slices, memory = int(profile[1]), int(profile[2])
        return slices / (4 if memory == 6 * slices else 7)  # only the A30, which has four, gives each 6 GB
    return float(matches_any(resource, _GPUS))
