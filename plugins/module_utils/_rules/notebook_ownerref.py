"""Which objects belong to a Kubeflow Notebook and have lost their reference to it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .._common.errors import Failure
from .._common.fields import Json, lookup
from .._model.decisions import Attention, Decision, Edit, Kept, Note, Patch, Verdict
from .._model.objections import spared
from .._model.objects import SERVICES, STATEFUL_SETS, Obj, Resource
from .._model.view import Query, View, read, read_all
from .._options.entries import Entry, read_entries
from .._options.repairs import EXTRA_CHILD

NOTEBOOK_VERSIONS = ("kubeflow.org/v1", "kubeflow.org/v1beta1", "kubeflow.org/v1alpha1")


class Child(NamedTuple):
    kind: str
    api_versions: tuple[str, ...]
    name: str | None
    """A template. StatefulSets have none: they are found by their pods' label."""
    by_selector: bool = False

    def is_of(self, resource: Resource) -> bool:
        return resource.kind == self.kind and resource.api_version in self.api_versions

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
_Notebooks = Mapping[tuple[str | None, str], Obj[None]]


class _Serves(NamedTuple):
    """The Notebook that a StatefulSet or a Service says it is for."""

    selector: str | None
    pod_label: str | None = None


_FACTS: dict[Resource, Callable[[Json], _Serves]] = {
    STATEFUL_SETS: lambda raw: _Serves(
        lookup(raw, ("spec", "selector", "matchLabels", "statefulset")),
        lookup(raw, ("spec", "template", "metadata", "labels", "notebook-name")),
    ),
    SERVICES: lambda raw: _Serves(lookup(raw, ("spec", "selector", "statefulset"))),
}


class _Match(NamedTuple):
    """An object that looks like a Notebook's child. With an `objection` it is not adopted."""

    obj: Obj[Any]
    notebook: Obj[None] | None
    objection: Verdict | None = None


class NotebookOwnerref:
    def __init__(self, options: Mapping[str, Any]) -> None:
        extra = read_entries(options["extra_children"] or (), "extra_children", "name", EXTRA_CHILD, _extra_child)
        self._children = list(dict.fromkeys([*(CHILDREN[kind] for kind in options["children"]), *extra]))

    def decide(self, view: View) -> Iterator[Decision]:
        notebook_kind = view.find("Notebook", *NOTEBOOK_VERSIONS)
        if notebook_kind is None:
            yield Note("Kubeflow Notebooks are not installed (no notebooks.kubeflow.org)")
            return
        served = {child: resource for child in self._children if (resource := _find(view, child))}
        if absent := dict.fromkeys(child.kind for child in self._children if child not in served):
            yield Note(f"not installed: {', '.join(absent)}")
        # One list for each kind, whichever versions name it, or an object would be judged twice.
        kinds = {resource.name: resource for resource in reversed(served.values())}
        queries = (Query(resource, _FACTS.get(resource), keys=frozenset()) for resource in kinds.values())
        lists = dict(zip(kinds, read_all(view, *queries), strict=True))
        # Read last, so that a Notebook made meanwhile does not look like a missing one.
        notebooks = {(obj.namespace, obj.name): obj for obj in read(view, Query[None](notebook_kind))}

        # What the task leaves out still has its say, so that narrowing a task never gives a child to another Notebook.
        unchosen = {
            child: resource
            for child in CHILDREN.values()
            for resource in kinds.values()
            if child not in served and child.is_of(resource)
        }
        matches: dict[Obj[Any], list[_Match]] = defaultdict(list)
        chosen: dict[Obj[Any], tuple[str, ...]] = {}
        for child, resource in {**served, **unchosen}.items():
            objects = lists[resource.name]
            for match in _by_name(child, objects, notebooks) if child.name else _by_label(objects, notebooks):
                matches[match.obj].append(match)
                if child in served and _is_chosen(view, match.notebook):
                    chosen[match.obj] = (match.notebook or match.obj).address
        # Siblings follow each other, so that one fresh read of their Notebook serves them all.
        for obj in sorted(chosen, key=chosen.__getitem__):
            yield spared(view, obj) or _judge(obj, matches[obj])


def _is_chosen(view: View, notebook: Obj[None] | None) -> bool:
    return view.scope.labels.matches(notebook.labels) if notebook else not view.scope.labels


def _by_name(child: Child, objects: Sequence[Obj[Any]], notebooks: _Notebooks) -> Iterator[_Match]:
    named = {(obj.namespace, obj.name): obj for obj in objects}
    for notebook in notebooks.values():
        if obj := named.get((notebook.namespace, child.name_for(notebook))):
            objection = None
            if child.by_selector and obj.facts.selector != notebook.name:
                detail = f"it has the name of {notebook}, but its selector is not statefulset={notebook.name}"
                objection = Attention(obj, "not_the_notebooks", f"{detail}, so it is not adopted. Rename one of them.")
            yield _Match(obj, notebook, objection)


def _by_label(stateful_sets: Sequence[Obj[_Serves]], notebooks: _Notebooks) -> Iterator[_Match]:
    families: dict[tuple[str | None, str], list[Obj[Any]]] = defaultdict(list)
    for obj in stateful_sets:
        selector, label = obj.facts
        if label:
            # The controller copies a Notebook's labels over its pods' own, so the copy of a Notebook can bear the
            # original's name there. It never does that to the selector.
            name = selector if selector and (obj.namespace, selector) in notebooks else label
            families[obj.namespace, name].append(obj)
    for (namespace, name), family in families.items():
        notebook = notebooks.get((namespace, name))
        living = [obj for obj in family if not obj.deleted]
        first = _first(living, notebook) if notebook and living else None
        for obj in family:
            objection: Verdict | None = None
            if obj.owners and all(owner.kind != "Notebook" for owner in obj.owners):
                objection = _other_owner(obj)
            elif notebook is None:
                advice = "Restore the Notebook, or delete the StatefulSet yourself."
                objection = Attention(obj, "notebook_missing", f"its Notebook {name} does not exist. {advice}")
            elif obj is not first:
                detail = f"{notebook} has {len(living)} StatefulSets, and this one is not adopted. Delete the spare."
                objection = Attention(obj, "second_statefulset", detail)
            yield _Match(obj, notebook, objection)


def _first(family: list[Obj[Any]], notebook: Obj[None]) -> Obj[Any] | None:
    """The Notebook's real StatefulSet, or None if nothing tells them apart."""

    def signs(obj: Obj[Any]) -> tuple[bool, bool, bool]:
        return _is_owned_by(obj, notebook), bool(obj.owners), obj.name == notebook.name

    best = max(family, key=lambda obj: (signs(obj), obj.name))
    return best if len(family) == 1 or any(signs(best)) else None


def _is_owned_by(obj: Obj[Any], notebook: Obj[None]) -> bool:
    return any(owner.uid == notebook.uid for owner in obj.owners)


def _other_owner(obj: Obj[Any]) -> Kept:
    return Kept(obj, "other_owner", f"{obj.owners[0].kind} {obj.owners[0].name} owns it")


def _judge(obj: Obj[Any], matches: list[_Match]) -> Verdict:
    if obj.deleted:
        return Kept(obj, "being_deleted", f"Kubernetes has been deleting it since {obj.deleted}")
    claimants = list(dict.fromkeys(match.notebook for match in matches if match.notebook and not match.objection))
    if not claimants:
        return next(match.objection for match in matches if match.objection)
    notebook = next((claimant for claimant in claimants if _is_owned_by(obj, claimant)), claimants[0])
    if _is_owned_by(obj, notebook):
        return Kept(obj, "owned", f"{notebook} owns it")
    if stale := [owner for owner in obj.owners if (owner.kind, owner.name) == ("Notebook", notebook.name)]:
        detail = f"it refers to an earlier {notebook} (UID {stale[0].uid}), so the garbage collector will delete it"
        return Attention(obj, "stale_owner", f"{detail}. To keep it, remove that reference and run again.")
    if obj.owners:
        return _other_owner(obj)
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
        depends_on=notebook,
        also_needs=f"`delete` on `{obj.resource.name}` and `update` on `notebooks/finalizers`, "
        "where the cluster enforces permissions on owner references",
    )


def _find(view: View, child: Child) -> Resource | None:
    resource = next(filter(child.is_of, _FACTS), None) or view.find(child.kind, *child.api_versions)
    if resource and not resource.namespaced:
        raise Failure(f"In `extra_children`: a {child.kind} is cluster-scoped, so a Notebook cannot own it.")
    return resource


def _extra_child(entry: Entry) -> Child | None:
    api_version, kind, name = (str(entry.text(key.name)) for key in EXTRA_CHILD)
    if not entry.is_sound:
        return None
    if not re.fullmatch(r"([a-z0-9][-a-z0-9.]*/)?v[a-z0-9]+", api_version) or not kind.isalnum():
        raise Failure(f"{api_version!r} and {kind!r} are not an API version and a kind, like v1 and Secret.")
    if kind == "Notebook" and api_version in NOTEBOOK_VERSIONS:
        raise Failure("a Notebook cannot be the child of a Notebook.")
    if "{notebook}" not in name or re.search(r"[{}]", re.sub(r"\{(namespace|notebook)\}", "", name)):
        raise Failure(f"the name {name!r} must hold {{notebook}}, and no other placeholder than {{namespace}}.")
    if re.search(r"[\s/]", name):
        raise Failure(f"the name {name!r} holds a space or a slash. Give it without a namespace.")
    return Child(kind, (api_version,), name)
