"""Lists many kinds, and keeps track of those that could not be listed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..._common.errors import Unreadable
from ..._common.text import first_of
from ..._model.objects import Obj
from ..._model.scope import matches_any
from ..._model.view import Catalog, Query, View


class Gaps:
    """Each kind that was not seen, as `ignore_referrers` would name it, and why."""

    def __init__(self, catalog: Catalog) -> None:
        self._causes = {f"*.{one.partition('/')[0]}": f"{one} does not answer." for one in catalog.unavailable}

    def read(self, view: View, queries: Sequence[Query[Any]]) -> list[Obj[Any]]:
        found = []
        for query, answer in zip(queries, view.survey(queries), strict=True):
            if isinstance(answer, Unreadable):
                self._causes[query.resource.name] = str(answer)
            else:
                found += answer
        return found

    def described(self, ignoring: Sequence[str] = ()) -> str | None:
        names = sorted(name for name in self._causes if not matches_any(name, ignoring))
        return f"{first_of(names, 10)} cannot be listed. {self._causes[names[0]]}" if names else None
