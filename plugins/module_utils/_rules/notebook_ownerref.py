"""Which objects belong to a Kubeflow Notebook and have lost their reference to it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .._model.decisions import Attention, Decision, Edit, Kept, Note, Patch, Verdict
from .._model.errors import Failure
from .._model.fields import Json, lookup
from .._model.objects import SERVICES, STATEFUL_SETS, Obj, Resource
from .._model.view import Query, View, read, read_all, spared

NOTEBOOK_VERSIONS = ("kubeflow.org/v1", "kubeflow.org/v1beta1", "kubeflow.org/v1alpha1")


class Child(NamedTuple):
    kind: str
    api_versions: tuple[str, ...]
    name: str | None
    """A template. StatefulSets have none: they are found by their pods' label."""
    by_selector: bool = False

    def name_for(self, notebook: Obj[None]) -> str:
        return str(self.name).replace("{namespace}", str(notebook.namespace)).replace("{notebook}", notebook.name)


def _istio(group: str) -> tuple[str, ...]:
    return tuple(f"{group}.istio.io/{version}" for version in ("v1", "v1beta1", "v1alpha3"))


CHILDREN = {
    child.kind: child
    for child in (
        Child("StatefulSet", ("apps/v1",), None),
        Child("Service", ("v1",), "{notebook}", by_selector=True),
        Child("VirtualService", _istio("networking"), "notebook-{namespace}-{notebook}"),
        Child("AuthorizationPolicy", _istio("security"), "notebook-{namespace}-{notebook}-block-downloads"),
    )
}
# The Notebook that an object says it serves.
_PROOFS: dict[Resource, Callable[[Json], Any]] = {
    STATEFUL_SETS: lambda raw: lookup(raw, ("spec", "template", "metadata", "labels", "notebook-name")),
    SERVICES: lambda raw: lookup(raw, ("spec", "selector", "statefulset")),
}
_Notebooks = Mapping[tuple[str | None, str], Obj[None]]


class NotebookOwnerref:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._children = [CHILDREN[kind] for kind in dict.fromkeys(options["children"])]
        self._children += [_extra_child(entry) for entry in options["extra_children"] or ()]

    def decide(self, view: View) -> Iterator[Decision]:
        notebook_kind = view.find("Notebook", *NOTEBOOK_VERSIONS)
        if notebook_kind is None:
            yield Note("Kubeflow Notebooks are not installed (no notebooks.kubeflow.org)")
            return
        served = {child: resource for child in self._children if (resource := _find(view, child))}
        if absent := [child.kind for child in self._children if child not in served]:
            yield Note(f"not installed: {', '.join(absent)}")
        resources = list(dict.fromkeys(served.values()))
        queries = (Query(resource, _PROOFS.get(resource), keys=frozenset()) for resource in resources)
        lists = dict(zip(resources, read_all(view, *queries), strict=True))
        # Read last, so that a Notebook made meanwhile does not look like a missing one.
        notebooks = {
            (notebook.namespace, notebook.name): notebook for notebook in read(view, Query[None](notebook_kind))
        }

        claims: dict[Obj[Any], dict[Obj[None], None]] = defaultdict(dict)
        doubts: dict[Obj[Any], Verdict] = {}
        for child, resource in served.items():
            found = _by_name(child, lists[resource], notebooks) if child.name else _by_label(lists[resource], notebooks)
            for obj, notebook, doubt in found:
                if not view.scope.labels.matches(notebook.labels) if notebook else view.scope.labels:
                    continue
                if doubt:
                    doubts[obj] = doubt
                elif notebook:
                    claims[obj][notebook] = None
        yield from (spared(view, obj) or doubt for obj, doubt in doubts.items() if obj not in claims)
        # Siblings follow each other, so that one fresh read of their Notebook serves them all.
        for obj, claimants in sorted(claims.items(), key=lambda claim: next(iter(claim[1])).address):
            yield spared(view, obj) or _judge(obj, list(claimants))


_Found = Iterator[tuple[Obj[Any], Obj[None] | None, Verdict | None]]


def _by_name(child: Child, objects: Sequence[Obj[Any]], notebooks: _Notebooks) -> _Found:
    named = {(obj.namespace, obj.name): obj for obj in objects}
    for notebook in notebooks.values():
        if obj := named.get((notebook.namespace, child.name_for(notebook))):
            doubt = None
            if child.by_selector and obj.facts != notebook.name:
                detail = f"it has the name of {notebook}, but its selector is not statefulset={notebook.name}"
                doubt = Attention(obj, "not_the_notebooks", f"{detail}, so it is not adopted. Rename one of the two.")
            yield obj, notebook, doubt


def _by_label(stateful_sets: Sequence[Obj[Any]], notebooks: _Notebooks) -> _Found:
    families: dict[tuple[str | None, str], list[Obj[Any]]] = defaultdict(list)
    for obj in stateful_sets:
        if obj.facts and not obj.deleted:
            families[obj.namespace, obj.facts].append(obj)
    for (namespace, name), family in families.items():
        notebook = notebooks.get((namespace, name))
        first = _first(family, notebook) if notebook else None
        for obj in family:
            doubt = None
            if notebook is None:
                detail = (
                    f"its Notebook {name} does not exist. Restore the Notebook, or delete the StatefulSet yourself."
                )
                doubt = Attention(obj, "notebook_missing", detail)
            elif obj is not first:
                detail = f"{notebook} has {len(family)} StatefulSets, and this one is not adopted. Delete the spare."
                doubt = Attention(obj, "second_statefulset", detail)
            yield obj, notebook, doubt


def _first(family: list[Obj[Any]], notebook: Obj[None]) -> Obj[Any] | None:
    def rank(obj: Obj[Any]) -> tuple[bool, bool, bool, str]:
        return _is_owned_by(obj, notebook), bool(obj.owners), obj.name == notebook.name, obj.name

    best = max(family, key=rank)
    return best if len(family) == 1 or any(rank(best)[:3]) else None


def _is_owned_by(obj: Obj[Any], notebook: Obj[None]) -> bool:
    return any(owner.uid == notebook.uid for owner in obj.owners)


def _judge(obj: Obj[Any], claimants: list[Obj[None]]) -> Verdict:
    notebook = next((claimant for claimant in claimants if _is_owned_by(obj, claimant)), claimants[0])
    if _is_owned_by(obj, notebook):
        return Kept(obj, "owned", f"{notebook} owns it")
    if obj.deleted:
        return Kept(obj, "being_deleted", f"Kubernetes has been deleting it since {obj.deleted}")
    if stale := [owner for owner in obj.owners if (owner.kind, owner.name) == ("Notebook", notebook.name)]:
        detail = f"it refers to an earlier {notebook} (UID {stale[0].uid}), so the garbage collector will delete it"
        return Attention(obj, "stale_owner", f"{detail}. To keep it, remove that reference and run again.")
    if obj.owners:
        return Kept(obj, "other_owner", f"{obj.owners[0].kind} {obj.owners[0].name} owns it")
    if len(claimants) > 1:
        names = " and ".join(sorted(claimant.name for claimant in claimants))
        return Attention(obj, "ambiguous_owner", f"its name fits the Notebooks {names}. Set its owner yourself.")
    if notebook.deleted:
        return Kept(obj, "notebook_being_deleted", f"{notebook} is being deleted")
    return Patch(
        obj,
        "owner_missing",
        f"it belongs to {notebook} and has no owner",
        edits=[Edit(("metadata", "ownerReferences"), None, [notebook.as_controller()])],
        premise=notebook,
        also_needs=f"`delete` on `{obj.resource.name}` and `update` on `notebooks/finalizers`, "
        "where the cluster enforces permissions on owner references",
    )


def _find(view: View, child: Child) -> Resource | None:
    for known in _PROOFS:
        if (child.kind, child.api_versions) == (known.kind, (known.api_version,)):
            return known
    resource = view.find(child.kind, *child.api_versions)
    if resource and not resource.namespaced:
        raise Failure(f"`extra_children`: a {child.kind} is cluster-scoped, so a Notebook cannot own it.")
    return resource


def _extra_child(entry: Mapping[str, str]) -> Child:
    api_version, kind, name = (str(entry[key] or "").strip() for key in ("api_version", "kind", "name"))
    if not re.fullmatch(r"([a-z0-9][-a-z0-9.]*/)?v[a-z0-9]+", api_version) or not kind.isalnum():
        raise Failure(
            f"`extra_children`: {api_version!r} and {kind!r} are not an API version and a kind, like v1 and Secret."
        )
    if "{notebook}" not in name or re.search(r"[{}]", re.sub(r"\{(namespace|notebook)\}", "", name)):
        raise Failure(
            f"`extra_children`: the name {name!r} must hold {{notebook}}, and no other placeholder than {{namespace}}."
        )
    return Child(kind, (api_version,), name)
