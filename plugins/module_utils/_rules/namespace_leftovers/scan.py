"""Finds what lies in namespaces that are stuck, gone, or re-created by us. Nothing else is held in memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from ..._common.errors import Unreadable
from ..._common.times import parse_time
from ..._model.decisions import Attention, Decision, Note
from ..._model.marks import RECREATED
from ..._model.objects import API_SERVICES, DATA, NAMESPACES, Obj, Resource
from ..._model.view import Query, View
from ..._policy.kinds.patterns import EVENTS
from .options import LeftoverOptions


def api_service(api_version: str) -> Obj[None]:
    group, _slash, version = api_version.rpartition("/")
    return Obj(API_SERVICES, None, f"{version}.{group}")


class Scan:
    def __init__(self, view: View, task: LeftoverOptions) -> None:
        self.view = view
        self.task = task
        self.catalog = view.catalog()
        self.unseen: dict[Resource, Unreadable] = {}
        self.objects: dict[str, list[Obj[None]]] = defaultdict(list)
        self._uids: set[str | None] = set()
        selected = sorted(view.scope.selected.values(), key=lambda namespace: namespace.name)
        self.terminating = [namespace for namespace in selected if namespace.deleted]
        self.stuck = {namespace.name: namespace for namespace in self.terminating if self._is_stuck(namespace)}
        self.recreated = {ns.name: ns for ns in selected if ns.annotations.get(RECREATED) == ns.name and not ns.deleted}

        self._list([resource for resource in self.catalog.resources if task.covers(resource)])
        if task.writes and (self.objects or self.recreated or any(ns.finalizers for ns in self.stuck.values())):
            # A write must not cascade to what the task does not cover, so the other kinds are needed too.
            self._list([r for r in self.catalog.resources if not task.covers(r) and r.name not in EVENTS])
        self.gone = self._confirm_gone()

    def covers(self, obj: Obj[Any]) -> bool:
        return self.task.covers(obj.resource) and self.view.scope.labels.matches(obj.labels)

    @property
    def complete(self) -> bool:
        return not self.unseen and not self.catalog.unavailable

    @property
    def unseen_data(self) -> list[str]:
        dead = {api_version.partition("/")[0] for api_version in self.catalog.unavailable}
        unseen = {resource.name for resource in self.unseen}
        return [name for name in DATA if name in unseen or name.partition(".")[2] in dead]

    def gaps(self) -> Iterator[Decision]:
        names = [resource.name for resource in (NAMESPACES, *self.catalog.resources)]
        for pattern in self.task.kinds or ():
            if not any(fnmatchcase(name, pattern) for name in names):
                yield Note(f"no installed kind matches {pattern!r} (kinds are written as plural.group)")
        for api_version in self.catalog.unavailable:
            service = api_service(api_version)
            advice = f"See: kubectl describe apiservice {service.name}"
            detail = f"the scan is incomplete: {api_version} does not answer. {advice}"
            yield Attention(service, "scan_incomplete", detail)
        by_status: dict[int, list[Resource]] = defaultdict(list)
        for resource, error in sorted(self.unseen.items()):
            by_status[error.code].append(resource)
        for resources in by_status.values():
            kinds: list[Obj[None]] = [Obj(resource, None, "*") for resource in resources]
            others = f" and {len(resources) - 1:,} more kinds" if len(resources) > 1 else ""
            detail = (
                f"the scan is incomplete: {resources[0].name}{others} could not be listed. {self.unseen[resources[0]]}"
            )
            yield Attention(kinds[0], "scan_incomplete", detail, kinds)

    def _is_stuck(self, namespace: Obj[Any]) -> bool:
        since = self.task.min_age.after(parse_time(str(namespace.deleted)))
        # With no minimum, the server's Date (whole seconds, and read first) must not make a namespace look too young.
        return since is not None and (
            since <= self.view.now or not (self.task.min_age.seconds or self.task.min_age.months)
        )

    def _is_suspect(self, name: str) -> bool:
        scope = self.view.scope
        return name in self.stuck or name in self.recreated or (name not in scope.existing and scope.allows(name))

    def _list(self, resources: Sequence[Resource]) -> None:
        answers = self.view.survey([Query(resource, where=self._is_suspect) for resource in resources])
        for resource, answer in zip(resources, answers, strict=True):
            if isinstance(answer, Unreadable):
                self.unseen[resource] = answer
                continue
            # Some objects are served as two kinds: Events, and OpenShift's roles.
            for obj in (obj for obj in answer if not obj.uid or obj.uid not in self._uids):
                self._uids.add(obj.uid)
                self.objects[str(obj.namespace)].append(obj)

    def _confirm_gone(self) -> dict[str, Obj[None]]:
        """A namespace that was made after the namespaces were listed is not gone."""
        missing: list[Obj[None]] = [
            Obj(NAMESPACES, None, name) for name in sorted(self.objects) if name not in self.view.scope.existing
        ]
        gone = {}
        found: list[Obj[None] | None] = self.view.get(missing)
        for namespace, now in zip(missing, found, strict=True):
            if now:
                del self.objects[namespace.name]
            else:
                gone[namespace.name] = namespace
        for objects in self.objects.values():
            objects.sort(key=lambda obj: obj.address)
        return gone
