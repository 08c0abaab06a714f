"""What a run's folder says of one host. Each step is recorded before it starts, so a run that dies hides nothing."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.json_files import check_format, read_json, timestamp, write_json

FORMAT, VERSION = "fleetkeep.host", 1
T = TypeVar("T", "Call", "Assignment", "HostRecord")


@dataclass
class Call:
    """One run of one module. If it has no result file, it did not get to its end."""

    module: str
    number: int
    """A role can run several times for one host."""
    owner: str
    """The playbook run that made the call."""
    check_mode: bool
    run: str
    """Its name in the journal."""
    fingerprint: str = ""
    """Of its options, by which a later call finds its own plan."""
    journal: str | None = None
    """The journal, if the user chose one outside the folder."""
    failure: str | None = None
    started: str = field(default_factory=timestamp)

    @property
    def name(self) -> str:
        """Names its files, and its column in the report."""
        return self.module if self.number == 1 else f"{self.module}.{self.number}"

    @property
    def result_keys(self) -> Json:
        return {"module": self.module, **({"call": self.number} if self.number > 1 else {})}


@dataclass
class Assignment:
    """What a playbook found out about one module of a host, before it wrote to any cluster."""

    cluster: Json = field(default_factory=dict)
    failure: str | None = None
    failure_reason: str = ""
    protected: list[str] = field(default_factory=list)
    expected: bool = True
    """False for a module that the policy does not run."""
    duplicate_of: str | None = None
    previewed_for: str | None = None
    """Another host that is the same cluster, and asks for a preview."""
    succeeded: bool = False


@dataclass
class HostRecord:
    host: str
    owner: str
    """The playbook run that holds the host's files, for as long as it lives."""
    calls: list[Call] = field(default_factory=list)
    pending: list[str] = field(default_factory=list)
    """The modules that the host's task has yet to begin."""
    left_out: list[str] = field(default_factory=list)
    """The modules that the policy asks for, and that tags leave out."""
    # Only the collection's playbooks set the rest.
    in_progress: bool = False
    job: int | None = None
    """The AWX job, which all of its slices share."""
    modules: dict[str, Assignment] | None = None
    """None until the host has been identified."""
    failure: str | None = None
    failure_reason: str = ""
    not_reached: bool = False
    asks_for_preview: bool = False
    is_current_context: bool = False
    inventory: list[str] = field(default_factory=list)
    """The run's -i, for the command that restores. Not in AWX, where it is a file of one job."""

    @property
    def duplicate_of(self) -> str | None:
        """The host that stands for this one, if that is so for every module."""
        firsts = [assignment.duplicate_of for assignment in (self.modules or {}).values() if assignment.expected]
        return firsts[0] if firsts and all(firsts) else None

    @classmethod
    def read(cls, path: str) -> HostRecord | None:
        try:
            document = read_json(path, "the host's record")
        except Failure as failure:
            if isinstance(failure.__cause__, (FileNotFoundError, NotADirectoryError)):
                return None
            raise
        check_format(document, FORMAT, VERSION, f"The host's record {path}")
        try:
            record = _built(HostRecord, document)
            record.calls = [_built(Call, call) for call in document["calls"]]
            if record.modules is not None:
                record.modules = {name: _built(Assignment, one) for name, one in document["modules"].items()}
        except (AttributeError, KeyError, TypeError):
            raise Failure(f"The host's record {path} is damaged.") from None
        return record

    def write(self, path: str) -> None:
        modules = None if self.modules is None else {name: vars(one) for name, one in self.modules.items()}
        record = {**vars(self), "calls": list(map(vars, self.calls)), "modules": modules}  # asdict is slow
        write_json(path, "fleetkeep_report_dir", {"format": FORMAT, "version": VERSION, **record})


def _built(kind: type[T], document: Any) -> T:
    return kind(**{known.name: document[known.name] for known in fields(kind) if known.name in document})
