"""The fallback for CRDs without `statefulSetMetadata`: a MutatingAdmissionPolicy and a binding for each kind.

An annotation on the policy, its ledger, lists the keys. A removed key leaves the policy's rules first, then the
StatefulSets, and the ledger last, so that a killed run still knows what it was removing.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterator
from typing import Any

from ..._common.errors import Failure, Malformed, Unreadable
from ..._common.fields import Json, holds
from ..._model import marks
from ..._model.decisions import Attention, Change, Create, Delete, Edit, Patch, Step, map_edits
from ..._model.objects import MANAGED_BY, Obj, Resource
from ..._model.view import Query, View, read_all
from . import steps
from .metadata import WORKSPACE_NAME, Metadata, overlay, read_metadata

LEDGER, FOR_KIND = marks.STS_METADATA, marks.WORKSPACE_KIND
POLICY = "MutatingAdmissionPolicy"
_VERSIONS = tuple(f"admissionregistration.k8s.io/{version}" for version in ("v1", "v1beta1", "v1alpha1"))
_MAX_EXPRESSION = 100_000
_ANNOTATIONS = ("metadata", "annotations")
MISSING_FEATURE = (
    "`fallback: admission_policy` needs MutatingAdmissionPolicy, which this API server does not serve. On Kubernetes "
    "1.34, start it with --feature-gates=MutatingAdmissionPolicy=true and "
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true. Or upgrade Kubeflow Notebooks."
)


def read_ledger(text: str | None) -> Metadata:
    try:
        return read_metadata(json.loads(text or "{}"))
    except ValueError:
        raise Malformed(f"the {LEDGER} annotation of its admission policy is not JSON") from None


class Policies:
    def __init__(self, view: View, *, required: bool) -> None:
        self._resources = [found for kind in (POLICY, f"{POLICY}Binding") if (found := view.find(kind, *_VERSIONS))]
        self.served = len(self._resources) == 2
        self._existing: dict[tuple[Resource, str], Obj[Json]] = {}
        try:
            lists = read_all(view, *(Query(resource, lambda raw: raw["spec"]) for resource in self._resources))
            self._existing = {(obj.resource, obj.name): obj for found in lists for obj in found}
        except Unreadable as error:
            # Whoever never uses the fallback need not grant access to policies.
            if required or error.code != 403:
                raise

    def of(self, kind: str) -> list[Obj[Json]]:
        """What exists of a kind's policy and binding."""
        found = [obj for resource in self._resources if (obj := self._existing.get((resource, _name(kind))))]
        for obj in found:
            if obj.labels.get(MANAGED_BY) != "fleetkeep":
                raise Malformed(f"{obj} has the name of its policy, but not the label {MANAGED_BY}=fleetkeep")
        return found

    def ledger(self, kind: str) -> Metadata:
        policy = next((obj for obj in self.of(kind) if obj.resource.kind == POLICY), None)
        return read_ledger(policy.annotations.get(LEDGER) if policy else None)

    def orphans(self, kinds: Collection[str]) -> Iterator[Attention]:
        """A policy outlives its kind, and would govern a new kind of that name."""
        for obj in self._existing.values():
            kind = obj.annotations.get(FOR_KIND, "")
            if obj.resource.kind == POLICY and obj.name == _name(kind) and kind not in kinds:
                command = f"kubectl delete {POLICY.lower()},{POLICY.lower()}binding {obj.name}"
                yield Attention(obj, "policy_orphaned", f"its WorkspaceKind is gone. If that is for good: {command}")

    def changes(self, kind: Obj[Any], wanted: Metadata) -> Iterator[Change]:
        first, second, last = (Step(kind.name, number) for number in (steps.POLICY, steps.BINDING, steps.KIND))
        name, about = _name(kind.name), f"for {kind}"
        policy, binding = (self._existing.get((each, name)) or Obj(each, None, name) for each in self._resources)
        if not any(wanted.values()):
            for obj, step in ((binding, second), (policy, last)):
                if obj.uid:
                    yield Delete(
                        obj,
                        "policy_unneeded",
                        f"its last key {about} is removed",
                        step=step,
                        despite_chosen_namespaces=True,
                    )
            return
        meanwhile = _json(overlay(self.ledger(kind.name), wanted))
        link = {"policyName": name, "paramRef": {"selector": {}, "parameterNotFoundAction": "Allow"}}
        annotations = {FOR_KIND: kind.name, LEDGER: meanwhile}
        yield from _ensure(policy, _spec(kind, wanted), annotations, f"sets the keys {about}", first)
        yield from _ensure(binding, link, {FOR_KIND: kind.name}, f"binds the policy {about}", second)
        if edits := map_edits(_ANNOTATIONS, {LEDGER: meanwhile}, {LEDGER: _json(wanted)}):
            yield Patch(policy, "policy_outdated", f"forgets the removed keys {about}", edits=edits, step=last)


def _ensure(obj: Obj[Json], spec: Json, annotations: dict[str, str], detail: str, step: Step) -> Iterator[Change]:
    if not obj.uid:
        body = {"metadata": {"labels": {MANAGED_BY: "fleetkeep"}, "annotations": annotations}, "spec": spec}
        yield Create(obj, "policy_missing", detail, body=body, step=step)
        return
    edits = [
        Edit(("spec", key), obj.facts.get(key), value)
        for key, value in spec.items()
        if not holds(obj.facts.get(key), value)
    ]
    edits += map_edits(_ANNOTATIONS, obj.annotations, {**obj.annotations, **annotations})
    if edits:
        yield Patch(obj, "policy_outdated", detail, edits=edits, step=step)


def _name(kind: str) -> str:
    return f"fleetkeep-sts-metadata-{kind if len(kind) <= 200 else hashlib.sha256(kind.encode()).hexdigest()}"


def _json(value: object) -> str:
    """JSON's strings and maps are CEL's too, as long as nothing is escaped as a surrogate pair."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _spec(kind: Obj[Any], wanted: Metadata) -> Json:
    maps = ", ".join(f"{name}: {_json(values)}" for name, values in wanted.items() if values)
    mutation = f"Object{{metadata: Object.metadata{{{maps}}}}}"
    if len(mutation.encode()) > _MAX_EXPRESSION:
        raise Failure(f"The keys of {kind} exceed the {_MAX_EXPRESSION:,} bytes that a policy can hold.")
    of_this_kind = (
        f"params != null && params.metadata.name == object.metadata.labels[{_json(WORKSPACE_NAME)}]"
        f" && params.spec.kind == {_json(kind.name)}"
    )
    rule = {
        "apiGroups": ["apps"],
        "apiVersions": ["v1"],
        "resources": ["statefulsets"],
        "operations": ["CREATE", "UPDATE"],
    }
    return {
        "paramKind": {"apiVersion": kind.resource.api_version, "kind": "Workspace"},
        "matchConstraints": {
            "objectSelector": {"matchExpressions": [{"key": WORKSPACE_NAME, "operator": "Exists"}]},
            "resourceRules": [rule],
        },
        "matchConditions": [{"name": "of-this-kind", "expression": of_this_kind}],
        "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": mutation}}],
        "failurePolicy": "Ignore",
        "reinvocationPolicy": "Never",
    }
