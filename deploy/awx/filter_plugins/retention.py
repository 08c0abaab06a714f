"""Reads a duration as the collection does, for configure.yml, which runs without the collection installed."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from pathlib import Path


def outlasts(retention: object, approval_timeout: int) -> bool:
    """Whether a preview's folder is still there when its approval ends. AWX takes a timeout of 0 for none."""
    sys.path.append(str(Path(__file__).resolve().parents[3]))
    durations = importlib.import_module("plugins.module_utils._common.durations")
    length, start = durations.option("fleetkeep_report_retention", retention), datetime(2027, 2, 1, tzinfo=timezone.utc)
    end = length and length.after(start)  # from February, where a month is shortest
    return not end or (approval_timeout > 0 and end >= start + timedelta(seconds=approval_timeout))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., bool]]:
        return {"outlasts": outlasts}
