"""The `fleetkeep/` labels and annotations with which people hold objects back."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from datetime import datetime
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from .._common.errors import Malformed
from .._common.fields import truth
from .._common.times import parse_end

KEEP = "fleetkeep/keep"
KEEP_UNTIL = "fleetkeep/keep-until"
TTL = "fleetkeep/ttl"
TTL_FAILED = "fleetkeep/ttl-failed"
MAX_AGE = "fleetkeep/max-age"
EXPIRES = "fleetkeep/expires"
DRIVER_PDB = "fleetkeep/driver-pdb"
OWNER = "fleetkeep/owner"
DELETE_AFTER = "fleetkeep/delete-after"
FREEZE_UNTIL = "fleetkeep/freeze-until"
"""It is read on the Namespace kube-system alone. Anywhere else it is an unknown mark, and so holds the object."""
STOP_AFTER = "fleetkeep/stop-after"
# These are written by fleetkeep itself.
NOTICE = "fleetkeep/notice"
STOPPED = "fleetkeep/stopped"
MADE_UNDER = "fleetkeep/protect"
PROTECT_FOR = "fleetkeep/protect-for"
PROTECT_FROM = "fleetkeep/protect-from"
RECREATED = "fleetkeep/recreated"
STS_METADATA = "fleetkeep/sts-metadata"
WORKSPACE_KIND = "fleetkeep/workspace-kind"

_KEEPING = frozenset((KEEP, KEEP_UNTIL))
_LABELS = frozenset((KEEP, KEEP_UNTIL, DRIVER_PDB, OWNER))
_ANNOTATIONS = _LABELS | {
    TTL,
    TTL_FAILED,
    MAX_AGE,
    EXPIRES,
    DELETE_AFTER,
    STOP_AFTER,
    NOTICE,
    STOPPED,
    MADE_UNDER,
    PROTECT_FOR,
    PROTECT_FROM,
    RECREATED,
    STS_METADATA,
    WORKSPACE_KIND,
}
_Keys = Mapping[str, str]


class Hold(NamedTuple):
    why: str
    """Completes the sentence "It is ..."."""
    until: datetime | None = None
    is_unreadable: bool = False


def hold(labels: _Keys, annotations: _Keys, now: datetime) -> Hold | None:
    """Anything but a clear "false" or a past time keeps, in a label too: a slip in a mark must not cost the object."""
    if _KEEPING.isdisjoint(annotations) and _KEEPING.isdisjoint(labels):
        return None
    if any(KEEP in keys and truth(keys[KEEP]) is not False for keys in (annotations, labels)):
        return Hold(f"marked {KEEP}")
    for text in (keys[KEEP_UNTIL].strip() for keys in (annotations, labels) if KEEP_UNTIL in keys):
        try:
            until = parse_end(text)
        except Malformed:
            return Hold(
                f"marked {KEEP_UNTIL} {text[:80]!r}, which is not a date or time such as 2026-12-25", None, True
            )
        if now < until:
            return Hold(f"marked {KEEP_UNTIL} {text}", until)
    return None


def not_before(verb: str) -> str:
    """The annotation that postpones an action, such as `fleetkeep/delete-after`."""
    return f"fleetkeep/{verb}-after"


def promised_until(annotations: _Keys, key: str = DELETE_AFTER) -> datetime | None:
    """The time before which the object must not go. Raises Malformed if that cannot be read."""
    if key not in annotations:
        return None
    try:
        return parse_end(annotations[key])
    except Malformed as error:
        raise Malformed(f"its {key} annotation cannot be read: {error}") from None


@lru_cache(maxsize=4096)
def looks_like_ours(key: str) -> bool:
    """Also `Fleetkeep/keep`, `fleetkeep.io/keep`, `fleetkep/keep` and `fleetkeep-keep`."""
    match = re.fullmatch(r"(.+?)[-/._]keep(-until)?", key.lower())
    near = match and SequenceMatcher(None, match[1].partition(".")[0], "fleetkeep").ratio() >= 0.85
    return bool(near) or key.lower().startswith("fleetkeep/")


def unknown(labels: _Keys, annotations: _Keys, own: Container[str]) -> str | None:
    """A mark that was meant for us, and that we cannot act on. `own` are the keys that the task's options name."""
    for place, keys, known in (("annotation", annotations, _ANNOTATIONS), ("label", labels, _LABELS)):
        for key in keys:
            if key not in known and key not in own and looks_like_ours(key):
                return f"the {place} {key}"
    return None
