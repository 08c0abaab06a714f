"""Paged lists and single reads."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlencode

from .._model.errors import Unreadable
from .._model.fields import Json, lookup
from .._model.objects import Resource
from .client import JSON, Client
from .errors import ApiError, Call

T = TypeVar("T")

PAGE_SIZE = 500
_RESTARTS = 3
_METADATA_LIST = f"{JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,{JSON}"
_METADATA = f"{JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,{JSON}"


def list_objects(
    client: Client,
    resource: Resource,
    namespace: str | None,
    reduce: Callable[[Json], T | None],
    *,
    selector: str = "",
    field_selector: str = "",
    metadata_only: bool = False,
) -> list[T]:
    """What `reduce` makes of each object, less its Nones. Only one page is held at a time."""
    found: list[T] = []
    token, restarts = "", 0
    while True:
        parameters = {"limit": PAGE_SIZE, "labelSelector": selector, "fieldSelector": field_selector, "continue": token}
        query = urlencode({key: value for key, value in parameters.items() if value})
        call = Call.on("list", resource, namespace, query=query)
        try:
            page = client.request(call, accept=_METADATA_LIST if metadata_only else JSON)
        except ApiError as error:
            if error.code != 410 or restarts == _RESTARTS:
                raise
            found, token, restarts = [], "", restarts + 1
            continue
        if "items" not in page:
            raise Unreadable(f"Cannot {call} on {client.server}: the answer is not a list.")
        token = lookup(page, ("metadata", "continue"))
        found.extend(kept for raw in page.pop("items") or () if (kept := reduce(raw)) is not None)
        if not token:
            return found


def get_object(
    client: Client, resource: Resource, namespace: str | None, name: str, *, metadata_only: bool = False
) -> Json | None:
    """The object, or None if the server says that it does not exist."""
    try:
        return client.request(Call.on("get", resource, namespace, name), accept=_METADATA if metadata_only else JSON)
    except ApiError as error:
        if error.object_is_missing:
            return None
        raise
