"""Admission webhooks that block deletions and the removal of finalizers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..._common.errors import Unreadable
from ..._common.fields import Json, lookup
from ..._common.text import first_of
from ..._model.decisions import Attention, Decision, Note
from ..._model.objects import ADMISSION_CONFIGURATIONS, SERVICES, Obj, Resource
from ..._model.selectors import Selector
from ..._model.view import Query, View, read_all


@dataclass(eq=False)
class Webhook:
    configuration: Obj[Any]
    spec: Json

    @property
    def name(self) -> str:
        return str(self.spec["name"])

    @property
    def required_service(self) -> tuple[str, str] | None:
        """The Service without which it refuses everything."""
        service = lookup(self.spec, ("clientConfig", "service"))
        closed = self.spec.get("failurePolicy") != "Ignore"
        return (service["namespace"], service["name"]) if service and closed else None

    def selector(self, name: str) -> Selector:
        return Selector.of(self.spec.get(name) or {})


class Webhooks:
    """Remembers which objects each one was found to block, and why."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._notes: list[Note] = []
        self._hooks: list[Webhook] = []
        self._missing: set[tuple[str, str]] = set()
        self._blocked: dict[tuple[Webhook, str], dict[Obj[Any], None]] = defaultdict(dict)
        try:
            queries = (
                Query(kind, lambda raw: raw.get("webhooks") or [], keys=frozenset())
                for kind in ADMISSION_CONFIGURATIONS
            )
            self._hooks = [
                Webhook(configuration, spec)
                for found in read_all(view, *queries)
                for configuration in found
                for spec in configuration.facts
            ]
            services = sorted({hook.required_service for hook in self._hooks if hook.required_service})
            answers: list[Obj[None] | None] = view.get([Obj(SERVICES, *service) for service in services])
            self._missing = {service for service, answer in zip(services, answers, strict=True) if answer is None}
        except Unreadable as error:
            self._notes.append(Note(f"Admission webhooks were not checked. {error}", warning=True))

    def blocks(self, operation: str, obj: Obj[Any], namespace_labels: Mapping[str, str] | None) -> bool:
        """True only where that is certain. `namespace_labels` is None if the namespace is gone."""
        blocked = False
        for hook in self._hooks:
            cause = self._fault(hook, namespace_labels)
            if cause and self._intercepts(hook, operation, obj):
                self._blocked[hook, cause][obj] = None
                blocked = True
        return blocked

    def blamed_in(self, message: str, namespace: Obj[Any]) -> bool:
        """Note the webhooks that the namespace controller complains of."""
        blamed = [hook for hook in self._hooks if f'webhook "{hook.name}"' in message]
        for hook in blamed:
            cause = self._fault(hook, namespace.labels) or f"it fails or refuses. {_remedy(hook)}"
            self._blocked[hook, cause] = self._blocked[hook, cause] or {namespace: None}
        return bool(blamed)

    def findings(self) -> Iterator[Decision]:
        yield from self._notes
        for (hook, cause), blocked in self._blocked.items():
            detail = f"the webhook {hook.name} blocks the removal of {first_of(list(blocked), 1)}: {cause}"
            yield Attention(hook.configuration, "held_by_webhook", detail, list(blocked))

    def _fault(self, hook: Webhook, namespace_labels: Mapping[str, str] | None) -> str | None:
        """Why every request that the webhook intercepts in this namespace fails, if so."""
        if namespace_labels is None and hook.spec.get("namespaceSelector"):
            # The API server answers 404 before it comes to the failure policy or the match conditions.
            return (
                "its namespaceSelector cannot be tested on a namespace that is gone. For the clean-up, take DELETE "
                f"out of its rules: kubectl edit {_address(hook)}"
            )
        service = hook.required_service
        if not service or service not in self._missing or hook.spec.get("matchConditions"):
            return None
        selected = hook.selector("namespaceSelector").matches(namespace_labels or {})
        return f"its Service {'/'.join(service)} is gone. {_remedy(hook)}" if selected else None

    def _intercepts(self, hook: Webhook, operation: str, obj: Obj[Any]) -> bool:
        resource = obj.resource
        accepted = {
            "operations": {operation, "*"},
            "apiGroups": {resource.group, "*"},
            "resources": {resource.plural, f"{resource.plural}/*", "*", "*/*"},
        }
        return hook.selector("objectSelector").matches(obj.labels) and any(
            rule.get("scope", "*") in ("*", "Namespaced" if resource.namespaced else "Cluster")
            and all(values.intersection(rule.get(key) or ()) for key, values in accepted.items())
            and self._has_version(hook, rule.get("apiVersions") or [], resource)
            for rule in hook.spec.get("rules") or ()
        )

    def _has_version(self, hook: Webhook, versions: list[str], resource: Resource) -> bool:
        """A rule for another version counts too, but only while that is served."""
        group, slash, version = resource.api_version.rpartition("/")
        if "*" in versions or version in versions:
            return True
        others = (f"{group}{slash}{other}" for other in versions)
        return hook.spec.get("matchPolicy") != "Exact" and self._view.find(resource.kind, *others) is not None


def _address(hook: Webhook) -> str:
    return f"{hook.configuration.resource.kind.lower()} {hook.configuration.name}"


def _remedy(hook: Webhook) -> str:
    return f"Repair it or, if it is obsolete: kubectl delete {_address(hook)}"
