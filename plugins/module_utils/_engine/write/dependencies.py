"""Checks, just before a write, the other object that the write depends on."""

from __future__ import annotations

import threading
import time
from dataclasses import dataclass, field
from typing import Any

from ..._kube.client import Client
from ..._kube.reads import get_object
from ..._model.marks import looks_like_ours
from ..._model.objects import Obj

# Writes that start together share one read. A retry or a slower sibling reads again.
_FRESH_SECONDS = 0.25


@dataclass(slots=True)
class _Check:
    lock: threading.Lock = field(default_factory=threading.Lock)
    good_until: float = 0.0


class Dependencies:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._checks: dict[Obj[Any], _Check] = {}

    def still_holds(self, judged: Obj[Any]) -> bool:
        check = self._checks.setdefault(judged, _Check())
        with check.lock:
            if time.monotonic() < check.good_until:
                return True
            raw = get_object(self._client, judged.resource, judged.namespace, judged.name, metadata_only=True)
            now: Obj[None] = Obj.read(judged.resource, raw, None) if raw else Obj(judged.resource, None, judged.name)
            if _state(now) != _state(judged):
                return False
            check.good_until = time.monotonic() + _FRESH_SECONDS
            return True


def _state(obj: Obj[Any]) -> tuple[object, ...]:
    marks = {item for keys in (obj.labels, obj.annotations) for item in keys.items() if looks_like_ours(item[0])}
    return obj.uid, bool(obj.deleted), marks
