"""What a policy does to an object whose time is up."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from ..._model import marks
from ..._model.amounts import NOTHING_FREED, Freed
from ..._model.decisions import NO_DEPENDENTS, Cause, Change, Dependents, Poll, Verdict
from ..._model.view import View
from ..rules import Rule


@dataclass(slots=True, eq=False)
class Due(Verdict):
    """An object on its way through the pipeline. The later steps hold it back, or add what they know."""

    at: datetime
    """With a notice, it may still lie ahead."""
    since: datetime
    rule: Rule | None
    source: str
    """What gave it its lifetime: a rule, an option, or annotations."""
    rests_on_use: bool = False
    share_of_time: float | None = None
    """For what recurs on a schedule, and so gets no notice: the part of a week that it lasts."""
    freed: Freed = field(default_factory=lambda: NOTHING_FREED)
    dependents: Dependents = NO_DEPENDENTS
    recheck: bool = False
    last_check: Callable[[View], bool] | None = None
    poll: Poll | None = None


class Action(NamedTuple):
    verb: str
    """A notice's mark is `fleetkeep/<verb>-after`."""
    change: Callable[[Due, Cause, datetime], Change]
    deletes: bool
    """Then dependents go too, and whatever gives the object a longer life holds it back."""

    @property
    def mark(self) -> str:
        return marks.not_before(self.verb)
