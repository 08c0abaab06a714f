"""An Event for what an owner should know, or for each change. One that fails is only a warning."""

from __future__ import annotations

import os

from ..._common.errors import Failure
from ..._common.times import format_time
from ..._kube.client import Client
from ..._kube.errors import ApiCall, ApiError
from ..._model.decisions import Change, Notice
from ..._model.objects import NAMESPACES, Obj, Resource

EVENTS = Resource("v1", "Event", "events")


class Events:
    def __init__(self, client: Client, module: str, *, of_every_change: bool) -> None:
        self._of_every_change = of_every_change
        self._client = client
        self._module = module
        self._failures: list[str] = []

    def record(self, change: Change) -> None:
        if not (self._of_every_change or change.for_its_owner()):
            return
        try:
            try:
                self._create(change, change.obj)
            except ApiError as error:
                if not error.namespace_is_going:
                    raise
                self._create(change, Obj(NAMESPACES, None, str(change.obj.namespace)))
        except Failure as error:
            self._failures.append(str(error))

    def warnings(self) -> list[str]:
        count = len(self._failures)
        return [f"{EVENTS.counted(count)} could not be recorded. {self._failures[0]}"] if count else []

    def _create(self, change: Change, about: Obj[object]) -> None:
        now = format_time(self._client.server_time())
        subject = about.identity()
        subject["apiVersion"] = subject.pop("api_version")
        text = change.for_its_owner() or f"{change.action} {change.obj}: {change.detail}"
        event = {
            "metadata": {"name": f"fleetkeep.{os.urandom(10).hex()}"},
            "involvedObject": subject,
            "type": "Warning" if isinstance(change, Notice) else "Normal",
            "action": change.action,
            "reason": change.reason.title().replace("_", ""),
            "message": f"{self._module}: {text}"[:1000],
            "source": {"component": "fleetkeep"},
            "reportingComponent": "fleetkeep",
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        try:
            # Kubernetes keeps the Events of cluster-scoped objects in `default`.
            self._client.request(ApiCall.on("create", EVENTS, about.namespace or "default"), event)
        except ApiError as error:
            if error.code != 409:  # a retry found the Event that its first attempt made
                raise
