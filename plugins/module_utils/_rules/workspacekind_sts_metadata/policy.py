"""The fallback for CRDs without `statefulSetMetadata`: a MutatingAdmissionPolicy and a binding for each kind.

An annotation on the policy, its ledger, lists the keys. A removed key leaves the policy's rules first, then the
StatefulSets, and the ledger last, so that a killed run still knows what it was removing.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from ..._model.decisions import Change, Create, Delete, Edit, Patch, Step, map_edits
from ..._model.errors import Failure, Malformed, Unreadable
from ..._model.fields import Json, holds
from ..._model.objects import MANAGED_BY, Obj, Resource
from ..._model.view import Query, View, read_all
from .metadata import WORKSPACE_NAME, Metadata, overlay, read_metadata

LEDGER = "fleetkeep/sts-metadata"
FOR_KIND = "fleetkeep/workspace-kind"
POLICY = "MutatingAdmissionPolicy"
_VERSIONS = tuple(f"admissionregistration.k8s.io/{version}" for version in ("v1", "v1beta1", "v1alpha1"))
_MAX_EXPRESSION = 100_000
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
        self._kinds = [kind for name in (POLICY, f"{POLICY}Binding") if (kind := view.find(name, *_VERSIONS))]
        self.served = len(self._kinds) == 2
        self._existing: dict[tuple[Resource, str], Obj[Json]] = {}
        try:
            queries = (Query(kind, lambda raw: raw["spec"], selector=f"{MANAGED_BY}=fleetkeep") for kind in self._kinds)
            self._existing = {(obj.resource, obj.name): obj for found in read_all(view, *queries) for obj in found}
        except Unreadable as error:
            # Whoever never uses the fallback need not grant access to policies.
            if required or error.code != 403:
                raise

    def existing(self, kind: str) -> Obj[Json] | None:
        return self._existing.get((self._kinds[0], _name(kind))) if self.served else None

    def ledger(self, kind: str) -> Metadata:
        policy = self.existing(kind)
        return read_ledger(policy.annotations.get(LEDGER) if policy else None)

    def changes(self, kind: str, wanted: Metadata, workspaces: str, first: Step, last: Step) -> Iterator[Change]:
        """`workspaces` is their API version. The StatefulSets lose their keys between the steps `first` and `last`."""
        name, policy, about = _name(kind), self.existing(kind), f"for the WorkspaceKind {kind}"
        binding = self._existing.get((self._kinds[1], name))
        if not any(wanted.values()):
            for obj, step in ((binding, first), (policy, last)):
                if obj:
                    yield Delete(obj, "policy_unneeded", f"its last key {about} is removed", step=step)
            return
        spec, meanwhile = _spec(kind, wanted, workspaces), _text(overlay(self.ledger(kind), wanted))
        if policy is None:
            body = _body(spec, {FOR_KIND: kind, LEDGER: meanwhile})
            yield Create(
                Obj(self._kinds[0], None, name), "policy_missing", f"sets the keys {about}", body=body, step=first
            )
        else:
            path = ("metadata", "annotations")
            edits = [
                Edit(("spec", key), policy.facts.get(key), spec[key])
                for key in spec
                if not holds(policy.facts.get(key), spec[key])
            ]
            if edits := edits + map_edits(path, {LEDGER: policy.annotations.get(LEDGER)}, {LEDGER: meanwhile}):
                yield Patch(policy, "policy_outdated", f"sets the keys {about}", edits=edits, step=first)
            if edits := map_edits(path, {LEDGER: meanwhile}, {LEDGER: _text(wanted)}):
                yield Patch(policy, "policy_outdated", f"forgets the removed keys {about}", edits=edits, step=last)
        if binding is None:
            link = {"policyName": name, "paramRef": {"selector": {}, "parameterNotFoundAction": "Allow"}}
            body = _body(link, {FOR_KIND: kind})
            yield Create(
                Obj(self._kinds[1], None, name), "policy_missing", f"binds the policy {about}", body=body, step=first
            )


def _name(kind: str) -> str:
    return f"fleetkeep-sts-metadata-{kind if len(kind) <= 200 else hashlib.sha256(kind.encode()).hexdigest()}"


def _text(metadata: Metadata) -> str:
    return json.dumps(metadata, sort_keys=True, ensure_ascii=False)


def _body(spec: Json, annotations: dict[str, str]) -> Json:
    return {"metadata": {"labels": {MANAGED_BY: "fleetkeep"}, "annotations": annotations}, "spec": spec}


def _cel(value: Any) -> str:
    """JSON's strings and maps are CEL's too, as long as nothing is escaped as a surrogate pair."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _spec(kind: str, wanted: Metadata, workspaces: str) -> Json:
    maps = ", ".join(f"{name}: {_cel(values)}" for name, values in wanted.items() if values)
    mutation = f"Object{{metadata: Object.metadata{{{maps}}}}}"
    if len(mutation.encode()) > _MAX_EXPRESSION:
        raise Failure(
            f"The keys of the WorkspaceKind {kind} exceed the {_MAX_EXPRESSION:,} bytes that a policy can hold."
        )
    of_this_kind = (
        f"params != null && params.metadata.name == object.metadata.labels[{_cel(WORKSPACE_NAME)}]"
        f" && params.spec.kind == {_cel(kind)}"
    )
    rule = {
        "apiGroups": ["apps"],
        "apiVersions": ["v1"],
        "resources": ["statefulsets"],
        "operations": ["CREATE", "UPDATE"],
    }
    return {
        "paramKind": {"apiVersion": workspaces, "kind": "Workspace"},
        "matchConstraints": {
            "objectSelector": {"matchExpressions": [{"key": WORKSPACE_NAME, "operator": "Exists"}]},
            "resourceRules": [rule],
        },
        "matchConditions": [{"name": "of-this-kind", "expression": of_this_kind}],
        "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": mutation}}],
        "failurePolicy": "Ignore",
        "reinvocationPolicy": "Never",
    }
