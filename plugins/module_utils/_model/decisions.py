"""What rules can say. Every decision about an object has a `reason` to count by and a `detail` to read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from operator import eq
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from .._common.errors import Failure, Malformed
from .._common.fields import Json, holds, lookup
from .._common.times import parse_time
from .amounts import NOTHING_FREED, Amounts, Freed
from .marks import KEEP, KEEP_UNTIL
from .objects import FIELD_MANAGER, NOT_RESTORABLE, Obj
from .view import View

Facts = TypeVar("Facts")
_MORE_TIME = timedelta(days=14)


@dataclass(slots=True, eq=False)
class Verdict:
    obj: Obj[Any]
    reason: str
    detail: str


@dataclass(slots=True, eq=False)
class Kept(Verdict):
    """The object stays as it is."""

    expires: datetime | None = None


@dataclass(slots=True, eq=False)
class Attention(Verdict):
    """A person should look. One cause that holds many objects lists them in `affected`."""

    affected: Sequence[Obj[Any]] = ()


class Step(NamedTuple):
    """A place in an ordered group of changes. It is written only when the group's earlier steps are.

    The engine reads and decides again between steps, so each step sees what a new run would see.
    """

    group: str
    number: int
    settle: bool = False
    """Give the cluster a moment to act on the earlier steps first."""


class Cause(NamedTuple):
    """Why a policy makes a change, and whom that concerns."""

    source: str
    """What gave the object its lifetime: a rule, an option, or annotations."""
    rule: str | None
    owner: str | None


class Dependents(NamedTuple):
    """What Kubernetes deletes with an object."""

    counts: Mapping[str, int]
    """By `plural.group`."""
    journaled: Sequence[Obj[Any]] = ()
    """Those that no controller made. Each has its own journal entry, and counts against `max_changes`."""
    not_restorable: Sequence[Obj[Any]] = ()
    names: Sequence[str] = ()
    """Of the first thousand, with the journaled ones first."""

    def within(self, planned: Dependents) -> bool:
        """Whether nothing would be lost that was not planned. A controller's Pods may come and go."""
        uids = {obj.uid for obj in (*planned.journaled, *planned.not_restorable)}
        return all(obj.uid in uids for obj in (*self.journaled, *self.not_restorable))


NO_DEPENDENTS = Dependents({})
Poll = Callable[[View, str | None], Callable[[Obj[Any]], bool]]
"""Reads one namespace, or all. It returns a test of whether an object must be judged again."""


@dataclass(slots=True, eq=False, kw_only=True)
class Change(Verdict):
    """A write, which is conditional on the UID and resourceVersion of `obj`."""

    action: ClassVar[str]
    verb: ClassVar[str]
    """As in "would delete 3 Jobs"."""
    past: ClassVar[str]
    manager: ClassVar[str] = FIELD_MANAGER
    plural: ClassVar[str] = "changes"
    """As in "3 deletions would be announced"."""
    despite_keep: ClassVar[bool] = False
    """It takes back what fleetkeep did to the object, so no mark keeps it from that."""
    despite_limits: ClassVar[bool] = False
    """It is made even during a freeze, and by a run that stops at its cap."""

    irreversible: bool = False
    """Counts against `max_changes`, and `undo` leaves it."""
    undoable: bool = True
    since: str = ""
    """When it became due, if not at the object's creation. The oldest go first under `over_limit: defer`."""
    cause: Cause | None = None
    dependents: Dependents = NO_DEPENDENTS
    freed: Freed = field(default_factory=lambda: NOTHING_FREED)
    share_of_time: float | None = None
    """Of a stop for off hours: the part of a week that they are."""
    to_start: str = ""
    """Of a stop: the command with which its owner starts the object again."""
    step: Step | None = None
    depends_on: Obj[Any] | None = None
    """Another object that is read just before the write, and must be as it was judged: the same UID (or still
    absent), the same marks, and no more or less deleted."""
    last_check: Callable[[View], bool] | None = None
    """Reads the cluster just before the write. If it says no, the object is judged again."""
    recheck: bool = False
    """It rests on many objects. So the rules run again just before the write, once for the writes of that moment."""
    poll: Poll | None = None
    """A quick read that many changes share. No write is sent five seconds or more after the last one began."""
    despite_kept_namespace: bool = False
    despite_chosen_namespaces: bool = False
    """It may remove a cluster-scoped object although the task is limited to some namespaces."""
    also_needs: str = ""
    """Permissions beyond the verb itself, for the message of a 403."""

    @property
    def key(self) -> tuple[object, ...]:
        """Finds this change again in a later plan."""
        return self.action, self.obj.address, self.step.number if self.step else None

    @property
    def frees(self) -> Amounts:
        return Amounts.total(self.freed.values())

    @property
    def cost(self) -> int:
        """What it uses of `max_changes`."""
        return 1 + len(self.dependents.journaled) if self.irreversible else 0

    def intent(self) -> Json:
        """The values to be written, which an approval is for."""
        raise NotImplementedError

    def particulars(self) -> Json:
        """What results, plans and journals say of it, beyond its object and its reason."""
        found: Json = {"rule": self.cause.rule, "owner": self.cause.owner} if self.cause else {}
        return {**found, "frees": self.frees.as_json()} if self.freed else found

    def for_its_owner(self) -> str | None:
        """The text of an Event that is recorded whatever `events` says."""
        return None

    def holds_in(self, raw: Json | None) -> bool:
        """Whether the object, as it is now, is in the intended state."""
        raise NotImplementedError


@dataclass(slots=True, eq=False, kw_only=True)
class Delete(Change):
    action: ClassVar[str] = "delete"
    verb: ClassVar[str] = "delete"
    past: ClassVar[str] = "deleted"
    plural: ClassVar[str] = "deletions"

    irreversible: bool = True
    propagation: str = "Background"

    @property
    def leaves_whole_manifests(self) -> bool:
        """Whether a journal would hold all that is needed to bring it back."""
        return self.obj.resource.name not in NOT_RESTORABLE and not self.dependents.not_restorable

    def intent(self) -> Json:
        names = ["/".join(filter(None, (o.resource.name, o.namespace, o.name))) for o in self.dependents.journaled]
        return {"propagation_policy": self.propagation, **({"takes_along": sorted(names)} if names else {})}

    def particulars(self) -> Json:
        return {**Change.particulars(self), "takes_along": dict(self.dependents.counts)} if self.cause else {}

    def holds_in(self, raw: Json | None) -> bool:
        return raw is None or raw["metadata"]["uid"] != self.obj.uid or "deletionTimestamp" in raw["metadata"]


@dataclass(slots=True, eq=False, kw_only=True)
class CascadedDelete(Delete):
    """A deletion that Kubernetes makes because of one of ours. Only journals have it."""

    goes_with: str | None
    """That object's UID."""

    def particulars(self) -> Json:
        return {"goes_with": self.goes_with}


class Edit(NamedTuple):
    """One field's change. None is an absent field; a list is replaced whole."""

    path: tuple[str, ...]
    old: Any
    new: Any


def map_edits(path: tuple[str, ...], old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Edit]:
    """The edits that turn one mapping into another, key by key."""
    return [
        Edit((*path, key), old.get(key), new.get(key)) for key in sorted({*old, *new}) if old.get(key) != new.get(key)
    ]


def _narrowed(edit: Edit) -> Iterator[Edit]:
    """A list is written whole, but only what differs in it is worth reading."""
    path, old, new = edit
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = ({str(index): item for index, item in enumerate(items)} for items in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        yield from (part for inner in map_edits(path, old, new) for part in _narrowed(inner))
    else:
        yield edit


@dataclass(slots=True, eq=False, kw_only=True)
class Patch(Change):
    action: ClassVar[str] = "patch"
    verb: ClassVar[str] = "patch"
    past: ClassVar[str] = "patched"

    edits: Sequence[Edit]
    if_reverted: str = ""
    """Read the object back after a moment, and make this the error if the edits are gone."""
    exact: bool = False
    """The server adds nothing to these values, so one with more in it is another value."""

    def intent(self) -> Json:
        return {"set": [{"path": list(edit.path), "value": edit.new} for edit in self.edits]}

    def holds_in(self, raw: Json | None) -> bool:
        if raw is None or raw["metadata"]["uid"] != self.obj.uid:
            return self.obj.deleted is not None  # it went with its last finalizer
        return all((eq if self.exact else holds)(lookup(raw, edit.path), edit.new) for edit in self.edits)

    def visible_edits(self) -> Sequence[Edit]:
        return [part for whole in self.edits for part in _narrowed(whole)] if self.exact else self.edits

    def reversed_on(self, obj: Obj[Any]) -> Patch:
        return replace(self, obj=obj, edits=[Edit(edit.path, edit.new, edit.old) for edit in self.edits])


@dataclass(slots=True, eq=False, kw_only=True)
class Notice(Patch):
    """Marks an object as one that will be changed after `until`. Its owner is told first."""

    verb: ClassVar[str] = "give notice for"
    past: ClassVar[str] = "gave notice for"

    announces: Change
    until: str
    cause: Cause

    @property
    def key(self) -> tuple[object, ...]:
        return self.reason, self.obj.address

    @property
    def cost(self) -> int:
        return self.announces.cost

    def intent(self) -> Json:
        return {"notice": self.cause.source}

    def particulars(self) -> Json:
        said = {key: value for key, value in self.announces.particulars().items() if key != "frees"}  # not yet
        return {**said, f"{self.announces.verb}_after": self.until}

    def marks_that_keep(self) -> dict[str, str]:
        """What to offer its owner, the mildest first."""
        day = min(parse_time(self.until).date(), date.max - _MORE_TIME) + _MORE_TIME
        return {f"{_MORE_TIME.days} more days": f"{KEEP_UNTIL}={day}", "For ever": f"{KEEP}=true"}

    def for_its_owner(self) -> str | None:
        change = self.announces
        marks = " or ".join(self.marks_that_keep().values())
        text = f"it will be {change.past} after {self.until}, unless you annotate it {marks}: {change.detail}"
        return f"{text}. To start it again: {change.to_start}" if change.to_start else text


@dataclass(slots=True, eq=False, kw_only=True)
class Withdrawal(Patch):
    """Takes a notice off an object, even one that is kept: left there, it would count when the keeping ends."""

    verb: ClassVar[str] = "withdraw the notice for"
    past: ClassVar[str] = "withdrew the notice for"
    despite_keep: ClassVar[bool] = True

    undoable: bool = False
    despite_kept_namespace: bool = True

    def intent(self) -> Json:
        return {"withdraw": True}


@dataclass(slots=True, eq=False, kw_only=True)
class Create(Change):
    action: ClassVar[str] = "create"
    verb: ClassVar[str] = "create"
    past: ClassVar[str] = "created"

    body: Json
    """The object, less its apiVersion, kind, name and namespace, which come from `obj`."""

    def intent(self) -> Json:
        return {"body": self.body}

    def whole_body(self) -> Json:
        return self.body

    def holds_in(self, raw: Json | None) -> bool:
        return raw is not None and holds(raw, self.body)


@dataclass(slots=True, eq=False, kw_only=True)
class Restoration(Create):
    """Makes a deleted object anew. `body` is only the metadata that is added: a time, and its owners' present UIDs."""

    verb: ClassVar[str] = "restore"
    past: ClassVar[str] = "restored"

    undoable: bool = False
    despite_kept_namespace: bool = True
    manifest: Callable[[], Json]
    fingerprint: str
    """Of the manifest. An approval is for that, because a preview cannot know what is added."""

    def intent(self) -> Json:
        return {"manifest_sha256": self.fingerprint}

    def whole_body(self) -> Json:
        manifest, added = self.manifest(), self.body["metadata"]
        annotations = {**manifest["metadata"]["annotations"], **added["annotations"]}
        return {**manifest, "metadata": {**manifest["metadata"], **added, "annotations": annotations}}

    def holds_in(self, raw: Json | None) -> bool:
        return raw is not None and holds(raw["metadata"].get("annotations"), self.body["metadata"]["annotations"])


class Note(NamedTuple):
    """Text for the result's `msg`, or for a warning."""

    text: str
    warning: bool = False


class Doubt(Note):
    """A warning that the task's rules may hold a slip."""


class NoMatch(Note):
    """The task asks for objects by name, and finds none. That fails it, unless another cluster may have them."""


class Gap(Note):
    """Says that something could not be read, and what follows from that."""


class Fault(NamedTuple):
    """Fails the task, but only after the changes that do not depend on what went wrong."""

    failure: Failure


class Output(NamedTuple):
    """A result key of the module's own. `value` is given a test of whether a change took (or would take) effect."""

    key: str
    value: Callable[[Callable[[Change], bool]], object]


class Matched(NamedTuple):
    """How many objects each of the task's `rules` decides about."""

    counts: Mapping[str, int]


Decision = Verdict | Note | Fault | Output | Matched


class Rules(Protocol):
    """One clean-up. It is made from the task's options, and refuses bad ones before any request is sent."""

    def decide(self, view: View) -> Iterable[Decision]: ...


def each(objects: Iterable[Obj[Facts]], judge: Callable[[Obj[Facts]], Iterable[Decision]]) -> Iterator[Decision]:
    """Judge objects one by one. A malformed one needs attention, and the others are still handled."""
    for obj in objects:
        try:
            yield from list(judge(obj))
        except Malformed as error:
            yield Attention(obj, "malformed", f"{error}. It is left alone until that is corrected.")
