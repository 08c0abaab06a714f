"""Gives an owner one message for a cluster, whatever the modules. Each is first asked what it would announce."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Sequence

from ...module_utils._common.fields import Json
from ...module_utils._engine.announcements import Announcement, Sender
from ...module_utils._engine.connect import Connections
from ...module_utils._model.view import Cluster
from ...module_utils._options.every_module import FILE_OPTIONS
from ...module_utils._options.routes import Destination, Routes
from .._task.ansible_internals import Task
from .._task.execution import execute
from .._task.settings import Settings


def tell_owners(task: Task, modules: Sequence[Settings], connections: Connections | None) -> dict[str, Json]:
    """Returns each module's `Caller.told`. One that fails here is left out, and sends its own messages if it runs."""
    told: dict[str, Json] = {}
    messages: dict[Cluster, dict[tuple[Destination, str | None], list[tuple[str, Announcement]]]] = {}
    files = dict.fromkeys(set(FILE_OPTIONS) - {"approved_plan"})
    for settings in modules:
        name, routes = settings.cleanup.name, Routes(settings.options)
        result = execute(task, settings.with_options(**files).with_caller(only_announces=True), connections)
        if found := result.get("announcements"):
            told[name] = {uid: list(refusal) for uid, refusal in found["refused"].items()}
            readers = messages.setdefault(Cluster.of(result["cluster"]), defaultdict(list))
            for one in (Announcement(*fields) for fields in found["to_tell"]):
                if destination := routes.destination(one.owner, one.namespace):
                    readers[destination, one.owner].append((name, one))
    for cluster, readers in messages.items():
        sender = Sender(modules[0].caller.host, cluster, threading.Event())
        for (destination, _owner), listed in readers.items():
            refusal = sender.send(destination, [one for _module, one in listed])
            for name, one in listed:
                told[name][one.uid] = list(refusal or ())
    return told
