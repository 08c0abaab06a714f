"""What sets one reaper apart from the others."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from .._model.decisions import Kept, Note, Verdict
from .._model.objects import Obj
from .._model.view import Query, View
from .actions.action import Action
from .match import Match
from .rules import Rulebook


class End(NamedTuple):
    """When an object's time is up."""

    at: datetime
    """NEVER for `forever`."""
    since: datetime
    """When the object finished, or was made. `min_age` counts from then."""
    story: str
    reason: str = "ttl_expired"
    option: str | None = None
    """The one that gave the TTL, if any did."""
    unless: Kept | None = None
    """Why it stays although it has an end."""


class Preset(ABC):
    """Its kinds, how it reads the time from which a TTL counts, and what it does then."""

    action: Action
    ttl_options: Sequence[str] = ()
    """The options with a TTL that the task sets."""
    weighed_marks: Collection[str] = ()
    """The annotations that `end` has taken into account."""
    keys: Collection[str] = ()
    """Further labels and annotations that it must read."""
    must_list_every_kind = False
    """Otherwise a kind that the account may not list is only named in the result."""
    recreating_means = ""
    """Completes "Flux would re-create it"."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.book = self.rulebook(options)

    @staticmethod
    @abstractmethod
    def rulebook(options: Mapping[str, Any]) -> Rulebook:
        """Other reapers call this too, with only the options that are set."""

    @abstractmethod
    def queries(self, view: View) -> Iterable[Query[Any] | Note]:
        """What to examine."""

    @abstractmethod
    def end(self, view: View, obj: Obj[Any], match: Match) -> End | Verdict:
        """Raises BadTtl."""

    def unconcerned(self, obj: Obj[Any], match: Match) -> Kept | None:
        """For an object that is listed, and that the policy says nothing about."""
        return None

    def off_limits(self, view: View, obj: Obj[Any]) -> Kept | None:
        """For what this reaper never deletes, not even as a dependent."""
        return None
