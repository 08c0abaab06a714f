"""Paged lists and single reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar
from urllib.parse import urlencode

from .._common.errors import Unreadable
from .._common.fields import Json, lookup
from .._model.objects import Resource
from .client import JSON, Client
from .errors import ApiError, Call
from .parallel import in_background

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
    """What `reduce` makes of each object, less its Nones. At most two pages are held at a time."""

    def page(token: str) -> Json:
        parameters = {"limit": PAGE_SIZE, "labelSelector": selector, "fieldSelector": field_selector, "continue": token}
        call = Call.on("list", resource, namespace, query=urlencode({k: v for k, v in parameters.items() if v}))
        answer = client.request(call, accept=_METADATA_LIST if metadata_only else JSON)
        if "items" not in answer:
            raise Unreadable(f"Cannot {call} on {client.server}: the answer is not a list.")
        return answer

    restarts = 0
    while True:
        try:
            return [kept for raw in _items(page) if (kept := reduce(raw)) is not None]
        except ApiError as error:
            if error.code != 410 or restarts == _RESTARTS:
                raise
            restarts += 1


def _items(page: Callable[[str], Json]) -> Iterator[Json]:
    """The server prepares each page while the one before it is being used."""
    current = page("")
    while token := lookup(current, ("metadata", "continue")):
        following = in_background(partial(page, token))
        yield from current.pop("items") or ()
        current = following.result()
    yield from current["items"] or ()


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
