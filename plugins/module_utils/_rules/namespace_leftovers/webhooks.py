"""Fail-closed admission webhooks that block deletions and the removal of finalizers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..._model.decisions import Attention, Decision, Note
from ..._model.errors import Unreadable
from ..._model.fields import Json, lookup
from ..._model.objects import SERVICES, Obj, Resource
from ..._model.selectors import Selector
from ..._model.view import Query, View, read_all

CONFIGURATIONS = [
    Resource(
        "admissionregistration.k8s.io/v1", f"{kind}WebhookConfiguration", f"{kind.lower()}webhookconfigurations", False
    )
    for kind in ("Validating", "Mutating")
]


class Webhook(NamedTuple):
    configuration: Obj[Any]
    name: str
    spec: Json

    @property
    def service(self) -> tuple[str, str] | None:
        service = lookup(self.spec, ("clientConfig", "service"))
        return (service["namespace"], service["name"]) if service else None

    def intercepts(self, operation: str, obj: Obj[Any], namespace_labels: Mapping[str, str]) -> bool:
        """True only where that is certain: match conditions are not evaluated."""
        return (
            any(self._rule_matches(rule, operation, obj.resource) for rule in self.spec.get("rules") or ())
            and Selector.of(self.spec.get("namespaceSelector") or {}).matches(namespace_labels)
            and Selector.of(self.spec.get("objectSelector") or {}).matches(obj.labels)
            and not self.spec.get("matchConditions")
        )

    def _rule_matches(self, rule: Json, operation: str, resource: Resource) -> bool:
        wanted = {"operations": operation, "apiGroups": resource.group, "resources": resource.plural}
        if self.spec.get("matchPolicy") == "Exact":
            wanted["apiVersions"] = resource.api_version.rpartition("/")[2]
        in_scope = rule.get("scope", "*") in ("*", "Namespaced" if resource.namespaced else "Cluster")
        return in_scope and all({value, "*", "*/*"} & set(rule.get(key) or ()) for key, value in wanted.items())


class Webhooks:
    """Remembers which objects each one was found to block."""

    def __init__(self, view: View) -> None:
        self._notes: list[Note] = []
        self._closed: list[Webhook] = []
        self._dead: list[Webhook] = []
        self._blocked: dict[int, dict[Obj[Any], None]] = defaultdict(dict)
        try:
            queries = (Query(kind, lambda raw: raw.get("webhooks") or [], keys=frozenset()) for kind in CONFIGURATIONS)
            self._closed = [
                Webhook(configuration, spec["name"], spec)
                for found in read_all(view, *queries)
                for configuration in sorted(found, key=lambda obj: obj.name)
                for spec in configuration.facts
                if spec.get("failurePolicy") != "Ignore"
            ]
            services = sorted({hook.service for hook in self._closed if hook.service})
            answers: list[Obj[None] | None] = view.get([Obj(SERVICES, *service) for service in services])
            missing = {service for service, answer in zip(services, answers, strict=True) if answer is None}
            self._dead = [hook for hook in self._closed if hook.service in missing]
        except Unreadable as error:
            self._notes.append(Note(f"Admission webhooks were not checked. {error}", warning=True))

    def blocks(self, operation: str, obj: Obj[Any], namespace_labels: Mapping[str, str]) -> bool:
        hooks = [hook for hook in self._dead if hook.intercepts(operation, obj, namespace_labels)]
        for hook in hooks:
            self._blocked[self._closed.index(hook)][obj] = None
        return bool(hooks)

    def blamed_in(self, message: str, namespace: Obj[Any]) -> bool:
        """Note the webhooks that the namespace controller says it failed to call."""
        blamed = [index for index, hook in enumerate(self._closed) if f'webhook "{hook.name}"' in message]
        for index in blamed:
            self._blocked[index] = self._blocked[index] or {namespace: None}
        return bool(blamed)

    def findings(self) -> Iterator[Decision]:
        yield from self._notes
        for index, blocked in self._blocked.items():
            hook = self._closed[index]
            state = (
                f"its Service {'/'.join(hook.service or ())} is gone" if hook in self._dead else "it fails or refuses"
            )
            detail = (
                f"the webhook {hook.name} blocks the removal of {next(iter(blocked))}"
                f"{f' and {len(blocked) - 1:,} more' if len(blocked) > 1 else ''}: {state}. Repair it or, if it is "
                f"obsolete: kubectl delete {hook.configuration.resource.kind.lower()} {hook.configuration.name}"
            )
            yield Attention(hook.configuration, "held_by_webhook", detail, list(blocked))
