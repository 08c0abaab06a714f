"""Finds the objects of some names on a host's clusters, and has each module of the policy judge them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._engine.connect import Connections
from ...module_utils._kube.target import CONNECTION_OPTIONS
from ...module_utils._model.scope import is_glob, words
from ...module_utils._options.every_module import FILE_OPTIONS
from .._task.ansible_internals import Task
from .._task.execution import execute
from .._task.settings import Settings

_FEW_NAMESPACES = 8
_LISTS = ("changes", "attention", "kept")


@dataclass
class ClusterVerdicts:
    """Of one cluster."""

    cluster: Json
    objects: list[Json]
    found: int
    unseen: list[str]
    verdicts: dict[str, list[Json]] = field(default_factory=lambda: defaultdict(list))
    """By UID. Each is an entry of a module's result, with that `module`, and the `list` that it is in."""
    failures: list[str] = field(default_factory=list)


def ask(task: Task, lookup: Settings, modules: Sequence[Settings]) -> Iterator[ClusterVerdicts]:
    by_connection: dict[str, list[Settings]] = defaultdict(list)
    for module in modules:
        by_connection[repr(_connection(module))].append(module)
    lookup = replace(lookup, preview=True).with_options(namespaces=lookup.options["namespaces"] or _places(lookup))
    with closing(Connections()) as shared:
        for group in by_connection.values() or [[]]:
            result = execute(task, lookup.with_options(**_connection(group[0] if group else lookup)), shared)
            if result.get("failed"):
                raise Failure(result["msg"])
            answer = ClusterVerdicts(result["cluster"], **result["lookup"])
            for module in group if answer.objects else ():
                _note(answer, module.cleanup.name, execute(task, _focused(module, answer.objects), shared))
            yield answer


def _connection(settings: Settings) -> Json:
    return {name: settings.options[name] for name in CONNECTION_OPTIONS}


def _places(lookup: Settings) -> list[str] | None:
    """The namespaces in the names, if each names one exactly."""
    places = {name.lower().rpartition("/")[0] for name in words(lookup.options["name"] or ())}
    return sorted(places) if all(place and not is_glob(place) for place in places) else None


def _focused(module: Settings, found: Sequence[Json]) -> Settings:
    objects = list({one["uid"]: one for obj in found for one in (obj, *obj["goes_with"])}.values())
    places = {obj["within"] for obj in objects}
    namespaces = None if None in places or len(places) > _FEW_NAMESPACES else sorted(places)
    quiet = module.with_options(**dict.fromkeys(FILE_OPTIONS), explain=True, result_limit=10 * len(objects))
    return replace(quiet, preview=True).with_caller(focus={"objects": objects, "namespaces": namespaces})


def _note(answer: ClusterVerdicts, module: str, result: Json) -> None:
    if result.get("failed"):
        answer.failures.append(f"{module} cannot say: {result['msg']}")
    for name in _LISTS:
        for entry in result.get(name, ()):
            for uid in [entry["uid"]] if entry["uid"] else result["owners_of_new"].get(_address(entry), ()):
                answer.verdicts[uid].append({"module": module, "list": name, **entry})


def _address(entry: Json) -> str:
    return f"{entry['namespace']}/{entry['name']}"
