"""The claims that finished workloads own, and that would go with them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..._model.decisions import Attention, Decision, Expiry
from ..._model.objects import CLAIMS, Obj, Owner
from ..._model.view import Query, View, read
from ..shared.along import NOTHING, TTL_KEYS, Dependents, has_an_owner, summed_up, wait_for, why_it_must_stay
from ..shared.lifetimes import Ages
from .choice import Choice, served
from .owners import Owners

# What can stand between a workload and a claim, apart from other workloads and Pods.
_BETWEEN = {("batch", "Job"): ("batch/v1",), ("ray.io", "RayCluster"): ("ray.io/v1", "ray.io/v1alpha1")}


def with_claims(
    view: View, decisions: list[Decision], listed: list[Obj[Any]], choice: Choice, ages: Ages
) -> list[Decision]:
    """A workload stays if it owns a claim, or anything else that was listed, that must."""
    namespaces = {decision.obj.namespace for decision in decisions if isinstance(decision, Expiry)}
    if not namespaces:
        return decisions
    owned: Query[None] = Query(CLAIMS, keys=TTL_KEYS, where=namespaces.__contains__, only=has_an_owner)

    def query_for(owner: Owner) -> Query[None] | None:
        kind, between = choice.known.get((owner.group, owner.kind.lower())), _BETWEEN.get((owner.group, owner.kind), ())
        resource = served(view, kind) if kind else view.find(owner.kind, *between)
        return replace(owned, resource=resource) if resource else None

    claims, owners = read(view, owned), Owners(listed)
    owners.find(view, list(claims), query_for)
    chains = [owners.by_uid[o.uid] for claim in claims for o in owners.above(claim) if o.uid in owners.by_uid]
    dependents = Dependents(obj for obj in (*claims, *chains, *listed) if obj.owners)
    judged = set(listed)

    def settled(expiry: Expiry) -> Decision:
        going = dependents.of(expiry.obj)
        for obj in going:
            if why := why_it_must_stay(view, obj, ages.matcher.first(obj) if obj in judged else None, expiry):
                return Attention(expiry.obj, "owns_what_stays", f"{obj} would go with it, and must stay: {why}.")
        wait_for(expiry, going)
        expiry.along = summed_up(obj for obj in going if obj.resource == CLAIMS) if going else NOTHING
        expiry.recheck = bool(expiry.along.counts)
        return expiry

    return [settled(decision) if isinstance(decision, Expiry) else decision for decision in decisions]
