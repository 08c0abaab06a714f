"""Notebooks and their children."""

from tools.lab import objects


def owners(api, *children):
    """Each child's owner references, as they are now."""
    return [api.get(child)["metadata"].get("ownerReferences") for child in children]


def stateful_set_of(namespace, notebook, name, **meta):
    """A Notebook's StatefulSet under a name of its own, as OpenDataHub makes it for a long name."""
    return objects.stateful_set(namespace, name, {"statefulset": notebook, "notebook-name": notebook}, **meta)


def extra(api_version, kind, name):
    return {"api_version": api_version, "kind": kind, "name": name}
