"""Paged lists and single reads."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar
from urllib.parse import urlencode

from .._common.errors import Unreadable
from .._common.fields import Json, lookup
from .._common.files import MEBIBYTE
from .._model.objects import LAST_APPLIED, Resource
from .client import JSON, Client
from .errors import ApiCall, ApiError
from .parallel import in_background
from .transport import TooLarge

T = TypeVar("T")

PAGE_SIZE = 500
PAGE_BYTES = 8 * MEBIBYTE
_RESTARTS = 3
_METADATA_LIST = f"{JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,{JSON}"
_METADATA = f"{JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1,{JSON}"
# The one form that has a Secret's type and not its data.
_TABLE = f"{JSON};as=Table;g=meta.k8s.io;v=v1"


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

    limit = PAGE_SIZE
    accept = _METADATA_LIST if metadata_only else _TABLE if resource.name == "secrets" else JSON

    def page(token: str) -> Json:
        """The API counts objects, which can be a megabyte each. So each page's limit follows from the last's size."""
        nonlocal limit
        parameters = {"limit": limit, "labelSelector": selector, "fieldSelector": field_selector, "continue": token}
        call = ApiCall.on("list", resource, namespace, query=urlencode({k: v for k, v in parameters.items() if v}))
        most_bytes = 2 * PAGE_BYTES if limit > 1 else math.inf  # an aggregated API may ignore the limit
        try:
            answer, size = client.request_within(call, most_bytes, accept=accept)
        except TooLarge:
            limit = max(limit // 8, 1)
        else:
            if "rows" in answer:
                answer["items"] = _secrets(answer)
            if "items" not in answer:
                raise Unreadable(f"Cannot {call} on {client.server}: the answer is not a list.")
            if answer["items"]:
                fitting = len(answer["items"]) * PAGE_BYTES // size
                limit = max(min(fitting, 2 * limit, PAGE_SIZE), 1)  # slowly, or it would meet the large ones again
            return answer
        return page(token)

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
    call = ApiCall.on("get", resource, namespace, name)
    try:
        if resource.name == "secrets" and not metadata_only:
            return _secrets(client.request(call, accept=_TABLE))[0]
        return client.request(call, accept=_METADATA if metadata_only else JSON)
    except ApiError as error:
        if error.object_is_missing:
            return None
        raise


def form_of_answers(resource: Resource) -> str:
    """To a write. The server would send a Secret back whole."""
    return _METADATA if resource.name == "secrets" else JSON


def _secrets(table: Json) -> list[Json]:
    column = [definition["name"] for definition in table["columnDefinitions"]].index("Type")
    secrets = [{"metadata": row["object"]["metadata"], "type": row["cells"][column]} for row in table.pop("rows") or ()]
    for secret in secrets:
        (secret["metadata"].get("annotations") or {}).pop(LAST_APPLIED, None)
    return secrets
