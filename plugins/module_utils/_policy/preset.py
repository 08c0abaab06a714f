"""What sets one reaper, or the stopper, apart from the others."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from .._common.durations import Duration
from .._model.decisions import Decision, Kept, Note, Verdict
from .._model.objects import Obj
from .._model.view import Query, View
from .actions.action import Action, Due
from .match import Match, Matches
from .rules import Rule, Rulebook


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
    until_then: Verdict | None = None
    """What to say of it while that end is far off, in place of the story."""
    share_of_time: float | None = None
    """As in `Due`."""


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
    if_deployed = "re-create it"
    """Completes "Flux would ..."."""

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

    def settled(self, view: View, obj: Obj[Any], match: Match) -> Verdict | None:
        """For an object that need not pass the other steps, such as one that the policy says nothing about."""
        return None

    def prepare(
        self, view: View, objects: Sequence[Obj[Any]], matches: Matches, present: datetime
    ) -> Iterable[Decision]:
        """Read what `end` must know about those that are not exempt. `present` is the time whatever `as_of` says."""
        return ()

    def consequences(self, view: View, due: Sequence[Due]) -> Iterable[Decision]:
        """In place of the cascade, for an action that deletes nothing: each one, or what holds it back."""
        return due

    def summed_up(self, view: View, decisions: Iterable[Decision]) -> Iterable[Decision]:
        """The final decisions, with any result keys of its own."""
        return decisions

    def lacks_notice(self, rule: Rule, notice: Duration | None) -> str | None:
        """Why that rule may only be previewed with such a notice, if so."""
        return None

    def off_limits(self, view: View, obj: Obj[Any]) -> Kept | None:
        """For what the action never touches, not even as a dependent."""
        return None
