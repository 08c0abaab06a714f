"""Lists many kinds, and keeps track of those that could not be listed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._common.errors import Unreadable
from .._common.text import first_of
from .._model.objects import Obj, Resource
from .._model.scope import matches_any
from .._model.view import Query, View


class Unseen:
    def __init__(self, unavailable: Iterable[str] = ()) -> None:
        """`unavailable` are API versions that do not answer."""
        self.errors: dict[Resource, Unreadable] = {}
        self._groups = {version.partition("/")[0]: f"{version} does not answer." for version in unavailable}

    def read(self, view: View, queries: Sequence[Query[Any]]) -> list[Obj[Any]]:
        found = []
        for query, answer in zip(queries, view.survey(queries), strict=True):
            if isinstance(answer, Unreadable):
                self.errors[query.resource] = answer
            else:
                found += answer
        return found

    def has(self, group_kind: tuple[str, str]) -> bool:
        return group_kind[0] in self._groups or any(resource.group_kind == group_kind for resource in self.errors)

    @property
    def causes(self) -> dict[str, str]:
        """By each kind's name, as `ignore_referrers` would have it."""
        groups = {f"*.{group}": cause for group, cause in self._groups.items()}
        return groups | {resource.name: str(error) for resource, error in self.errors.items()}

    def described(self, ignoring: Sequence[str] = ()) -> str | None:
        names = sorted(name for name in self.causes if not matches_any(name, ignoring))
        return f"{first_of(names, 10)} cannot be listed. {self.causes[names[0]]}" if names else None
