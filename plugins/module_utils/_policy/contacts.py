"""Whose an object is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._common.text import printable
from .._model.objects import Obj
from .._model.view import View

_LONGEST_NAME = 200
_HELMS_OWN = "owner", "helm"


def owner_of(view: View, obj: Obj[Any], keys: Sequence[str]) -> str | None:
    """By the first of these annotations or labels that it has, or else its Namespace."""
    for marked in filter(None, (obj, view.scope.existing.get(obj.namespace or ""))):
        for key in keys if marked.annotations or marked.labels else ():
            label = marked.labels.get(key)
            if name := marked.annotations.get(key, "").strip() or ((key, label) != _HELMS_OWN and label):
                return printable(name[:_LONGEST_NAME])
    return None
