"""Gives each context a host name that `--limit` can take, and that no other context has."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections import Counter
from pathlib import Path

from ...module_utils._common.errors import Failure
from .contexts import Context

_RESERVED_NAMES = ("all", "ungrouped", "localhost", "127.0.0.1")
_MAX_NAME = 100
_EKS_ARN = re.compile(r"arn:aws[\w-]*:eks:(?P<region>[^:]+):(?P<account>\d+):cluster/(?P<name>.+)")


def name_hosts(sources: list[Context]) -> dict[str, Context]:
    """Give each context the first of its names that no other wants, whatever their order.

    Letter case makes no difference here: a host's name is also that of its folder of results.
    """
    candidates = {source: _possible_names(source) for source in sources}
    names: dict[Context, str] = {}
    taken = set(_RESERVED_NAMES)
    for choices in zip(*candidates.values(), strict=True):
        wanted = {
            source: name for source, name in zip(candidates, choices, strict=True) if name and source not in names
        }
        demand = Counter(name.lower() for name in wanted.values())
        for source, name in wanted.items():
            if demand[name.lower()] == 1 and name.lower() not in taken:
                names[source] = name
        taken.update(demand)
    for source in sources:
        if source not in names:
            raise Failure(f"Cannot find a distinct host name for the context {source.context!r}. Rename it.")
    return {names[source]: source for source in sorted(sources, key=names.__getitem__)}


def _possible_names(source: Context) -> list[str]:
    arn = _EKS_ARN.fullmatch(source.context)
    safe = _safe("eks_{account}_{region}_{name}".format(**arn.groupdict()) if arn else source.context)
    stem = safe[:_MAX_NAME] or "cluster"
    file = Path(source.config.source.split(os.pathsep)[0])

    def with_digest(*parts: str) -> str:
        return f"{stem}_{hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]}"

    def with_label(label: str) -> str:
        return f"{stem}_{_safe(label)[:_MAX_NAME]}" if _safe(label) and safe else ""

    return [
        stem if stem == source.context else "",
        stem if stem == safe else "",
        with_label(file.stem),
        with_label(file.parent.name),
        with_digest(source.context, source.server),
        with_digest(source.context, source.server, source.config.source),
    ]


def _safe(text: str) -> str:
    unaccented = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", unaccented).strip("_.-")
