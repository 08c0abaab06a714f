"""The folder of a run. Nothing else knows its layout:

hosts/<host>.json                 what was begun, and by which run
hosts/.named, hosts/.retention    that a user named the folder, and how long its runs asked to keep it
results/<host>/<call>.json
plans/<host>/<call>.json
journals/<host>/<call>.jsonl      only ever appended to
report.html, report.json, report.md, metrics.prom
suggested.yml                     of an assessment
"""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from urllib.parse import quote, unquote

from ...module_utils._common.errors import Failure
from ...module_utils._engine.journal.writing import new_run_name
from . import this_run
from .host_record import Call, HostRecord
from .locks import Locks

DEFAULT_ROOT = "fleetkeep-reports"
REPORT_FILES = ("report.html", "report.json", "report.md", "metrics.prom")
SUGGESTED = "suggested.yml"
NAMED, RETENTION = "named", "retention"
_CALL_NUMBER = re.compile(r"\.[0-9]+$")
_SUFFIXES = {"results": ".json", "plans": ".json", "journals": ".jsonl"}


@dataclass(frozen=True)
class RunFolder:
    path: str
    is_named: bool = False
    """By its user, with `fleetkeep_report_dir`."""

    @classmethod
    def at(cls, path: object, *, is_named: bool = False) -> RunFolder:
        return cls(os.path.abspath(os.path.expanduser(str(path).strip())), is_named)

    @classmethod
    def new_under(cls, root: str) -> RunFolder:
        """A folder named by the time."""
        stamp = os.path.join(_make(cls.at(root).path), f"{datetime.now(timezone.utc):%Y%m%dT%H%M%SZ}")
        candidates = itertools.chain([stamp], (f"{stamp}-{number}" for number in itertools.count(2)))
        while True:
            with contextlib.suppress(FileExistsError):
                os.mkdir(path := next(candidates))
                return cls(path)

    @classmethod
    def of_job(cls, root: str, job: int, suffix: str) -> RunFolder:
        """The folder of an AWX job, which its slices share."""
        return cls(os.path.join(cls.at(root).path, f"job-{job}-{suffix}" if suffix else f"job-{job}"))

    @classmethod
    def all_under(cls, root: str, on_error: Callable[[str], None]) -> Iterator[RunFolder]:
        """At any depth, and the root itself if it is one. No link is followed."""
        for path, folders, _files in os.walk(
            cls.at(root).path,
            onerror=lambda error: on_error(f"Cannot read the folder {error.filename}: {error.strerror}."),
        ):
            folders.sort()
            if "hosts" in folders or "results" in folders:
                folders[:] = [name for name in folders if name not in ("hosts", *_SUFFIXES)]
                yield cls(path)

    def is_of_a_run(self) -> bool:
        return any(os.path.isdir(os.path.join(self.path, part)) for part in ("hosts", *_SUFFIXES))

    def holds_only_ours(self) -> bool:
        return set(os.listdir(self.path)) <= {"hosts", *_SUFFIXES, *REPORT_FILES, SUGGESTED}

    def is_in_use(self) -> bool:
        return this_run.recall("reading", os.path.realpath(self.path)) is not None or Locks(self._records).any_alive()

    def keep_while_running(self) -> None:
        """No run removes it while this one lives. Others cannot be told so in a folder of 1.0.0, or a read-only one."""
        if this_run.remember("yes", "reading", os.path.realpath(self.path)):
            with contextlib.suppress(Failure, OSError), (locks := Locks(self._records)).exclusive():
                locks.announce()

    def is_same_as(self, other: RunFolder) -> bool:
        return os.path.realpath(self.path) == os.path.realpath(other.path)

    def file(self, part: str, host: str, name: str) -> str:
        """`part` is results, plans or journals."""
        return os.path.join(self._of(part, host), name + _SUFFIXES[part])

    def new_file(self, part: str, host: str, name: str) -> str:
        _make(self._of(part, host))
        return self.file(part, host, name)

    def names(self, part: str, host: str) -> list[str]:
        suffix = _SUFFIXES[part]
        return [name.removesuffix(suffix) for name in _names_in(self._of(part, host)) if name.endswith(suffix)]

    def journals(self, host: str) -> dict[str, str]:
        return {name: self.file("journals", host, name) for name in self.names("journals", host)}

    def note(self, name: str, text: str) -> None:
        """Add a line to one of the hidden files that tell retention about this folder."""
        if text not in self.notes(name):
            with open(os.path.join(_make(self._records), f".{name}"), "a", encoding="utf-8") as file:
                file.write(f"{text}\n")

    def notes(self, name: str) -> list[str]:
        with contextlib.suppress(FileNotFoundError), open(os.path.join(self._records, f".{name}"), "rb") as file:
            return file.read().decode(errors="replace").splitlines()
        return []

    def hosts(self) -> list[str]:
        results = os.path.join(self.path, "results")
        names = [name for name in _names_in(results) if os.path.isdir(os.path.join(results, name))]
        names += [name.removesuffix(".json") for name in _names_in(self._records) if name.endswith(".json")]
        return sorted(set(map(unquote, names)))

    def record(self, host: str) -> HostRecord | None:
        path = self._record_path(host)
        return HostRecord.read(path) if os.path.exists(path) else None

    def own_record(self, host: str) -> HostRecord | None:
        """None if this run does not hold the host."""
        record = self.record(host)
        return record if record and record.owner == this_run.ID else None

    def save(self, record: HostRecord) -> None:
        record.write(self._record_path(record.host))

    def is_alive(self, run: str) -> bool:
        return Locks(self._records).is_alive(run)

    def left_unfinished(self, hosts: Iterable[str]) -> list[str]:
        """The hosts whose last playbook died before it had finished them."""
        records = filter(None, map(self.readable_record, hosts))
        return [record.host for record in records if record.in_progress and not self.is_alive(record.owner)]

    def refusal(self, host: str) -> str:
        return (
            f"Another run is using the files of {host} in {self.path}, so nothing was done on that host. Wait for it "
            "to end, or give each run a folder of its own with `fleetkeep_report_root`."
        )

    def hold(self, hosts: Iterable[str], *, for_playbook: bool, job: int | None = None) -> dict[str, HostRecord]:
        """Take the hosts that no other live run holds, and return their records.

        A playbook removes their earlier results and plans, which would pass for its own. A role leaves those of other
        modules, because people fill one folder with several playbooks and then report on it.
        """
        locks = Locks(_make(self._records))
        held: dict[str, HostRecord] = {}
        with locks.exclusive():
            locks.announce()
            if self.is_named:
                self.note(NAMED, "yes")
            for host in hosts:
                record = self.readable_record(host) or HostRecord(host, "")
                if record.owner != this_run.ID and locks.is_alive(record.owner):
                    continue
                if not held:  # a report that says nothing of what follows would no longer be true
                    _remove(os.path.join(self.path, name) for name in REPORT_FILES)
                if for_playbook and record.owner != this_run.ID:
                    self._forget(record, None)
                if for_playbook or record.owner != this_run.ID:
                    self.save(record := HostRecord(host, this_run.ID, record.calls, in_progress=for_playbook, job=job))
                held[host] = record
        return held

    def expect(self, host: str, modules: Sequence[str], left_out: Sequence[str]) -> None:
        """If the task ends before one of them, an earlier run's result must not pass for its own."""
        record = self._held(host)
        for module in set(modules) - {call.module for call in record.calls if call.owner == this_run.ID}:
            self._forget(record, module)
        record.pending, record.left_out = list(modules), list(left_out)
        self.save(record)

    def begin_call(self, host: str, module: str, check_mode: bool, fingerprint: str, journal: str | None) -> Call:
        record = self._held(host)
        record.pending = [name for name in record.pending if not module.startswith(name)]
        number = 1 + sum((call.module, call.owner) == (module, this_run.ID) for call in record.calls)
        if number == 1:
            self._forget(record, module)
        record.calls.append(Call(module, number, this_run.ID, check_mode, new_run_name(), fingerprint, journal))
        self.save(record)
        return record.calls[-1]

    def fail_call(self, host: str, call: Call, why: str) -> None:
        if record := self.own_record(host):
            next(known for known in record.calls if known.run == call.run).failure = why
            self.save(record)

    def hosts_of_related_runs(self, job: int | None) -> list[str]:
        """Those of the other slices of an AWX job, and of the runs that were alive at any time during this one."""
        since = Locks(self._records).announced_at()
        records = filter(None, map(self.readable_record, self.hosts()))
        return [
            record.host
            for record in records
            if (job is not None and record.job == job)
            or self.is_alive(record.owner)
            or os.path.getmtime(self._record_path(record.host)) > since
        ]

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Against other runs. So of several that share the folder, the last to look at it is the last to report."""
        with Locks(self._records).exclusive() if os.path.isdir(self._records) else contextlib.nullcontext():
            yield

    def _held(self, host: str) -> HostRecord:
        if record := self.hold([host], for_playbook=False).get(host):
            return record
        raise Failure(self.refusal(host))

    @property
    def _records(self) -> str:
        return os.path.join(self.path, "hosts")

    def _record_path(self, host: str) -> str:
        return f"{self._of('hosts', host)}.json"

    def readable_record(self, host: str) -> HostRecord | None:
        with contextlib.suppress(Failure):
            return self.record(host)
        return None

    def _forget(self, record: HostRecord, module: str | None) -> None:
        """Every call of that module, or of all."""

        def is_meant(name: str) -> bool:
            return module in (None, name, _CALL_NUMBER.sub("", name))

        record.calls = [call for call in record.calls if not is_meant(call.name)]
        for part in ("results", "plans"):
            names = filter(is_meant, self.names(part, record.host))
            _remove(self.file(part, record.host, name) for name in names)

    def _of(self, part: str, host: str) -> str:
        if not host.strip("."):
            raise Failure(f"The host name {host!r} cannot name a folder.")
        return os.path.join(self.path, part, quote(host, safe=""))


def _names_in(folder: str) -> Sequence[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Failure(f"Cannot read the folder {folder}: {error.strerror}.") from None


def _make(path: str) -> str:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise Failure(f"Cannot make the folder {path}: {error.strerror}.") from None
    if not os.access(path, os.W_OK):
        raise Failure(f"Cannot write to the folder {path}: permission denied.")
    return path


def _remove(paths: Iterable[str]) -> None:
    for path in paths:
        try:
            os.unlink(path)
        except FileNotFoundError:
            pass
        except OSError as error:
            raise Failure(f"Cannot remove {path}, which an earlier run left: {error.strerror}.") from None
