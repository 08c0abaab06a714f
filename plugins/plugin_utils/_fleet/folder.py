"""The folder of a run, on a disk or in a bucket. Nothing else knows its layout:

hosts/<host>.json                 what was begun, and by which run
hosts/.named, hosts/.retention    that a user named the folder, and how long its runs asked to keep it
results/<host>/<call>.json
plans/<host>/<call>.json
journals/<host>/<call>.jsonl      only ever appended to
report.html, report.json, report.md, metrics.prom
suggested.yml                     of an assessment
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from urllib.parse import quote, unquote

from ...module_utils._common.errors import Failure
from ...module_utils._common.files import MEBIBYTE, read_text, real_path, store_of
from ...module_utils._common.json_files import MAX_BYTES
from ...module_utils._common.stores.store import Listing, Store, StoreFailure
from . import this_run
from .host_record import HostRecord
from .sharing import Heartbeats, Locks

DEFAULT_ROOT = "fleetkeep-reports"
REPORT_FILES = ("report.html", "report.json", "report.md", "metrics.prom")
SUGGESTED = "suggested.yml"
NAMED, RETENTION = "named", "retention"
_SUFFIXES = {"hosts": ".json", "results": ".json", "plans": ".json", "journals": ".jsonl"}


@dataclass(frozen=True)
class RunFolder:
    path: str
    is_named: bool = False
    """By its user, with `fleetkeep_report_dir`."""
    slice_of: int | None = None
    """The AWX job whose slices share it."""
    draft_of: str | None = None
    """The folder that gets its journals, and the rest only if it has got one."""

    @classmethod
    def at(cls, path: object, *, is_named: bool = False, slice_of: int | None = None) -> RunFolder:
        text = str(path).strip()
        return cls(store_of(text).locate(text), is_named, slice_of)

    @property
    def store(self) -> Store:
        return store_of(self.path)

    @property
    def sharing(self) -> Locks | Heartbeats:
        return Locks(self.records) if self.store.is_a_disk else Heartbeats(self.records, self.slice_of)

    @property
    def records(self) -> str:
        return os.path.join(self.path, "hosts")

    def new_folder(self) -> RunFolder:
        """In this root, named by the time."""
        self.store.make_folder(self.path)
        stamp = os.path.join(self.path, time_name())
        paths = itertools.chain([stamp], (f"{stamp}-{number}" for number in itertools.count(2)))
        return next(folder for folder in map(RunFolder, paths) if folder.sharing.reserve())

    def runs(self, on_error: Callable[[str], None]) -> Iterator[RunFolder]:
        """In this root, at any depth, and the root itself if it is one. No link is followed."""

        def folders_in(path: str) -> list[str]:
            try:
                return self.store.listing(path).folders
            except StoreFailure:
                raise
            except Failure as failure:
                on_error(str(failure))
                return []

        level = [self.path]
        while level:
            paths, level = level, []
            for path, names in zip(paths, self.store.each(folders_in, paths), strict=True):
                if is_a_run := not _SUFFIXES.keys().isdisjoint(names):
                    yield RunFolder(path)
                inner = (os.path.join(path, name) for name in names if not (is_a_run and name in _SUFFIXES))
                level += itertools.filterfalse(os.path.islink, inner)

    def as_a_draft(self) -> RunFolder:
        return RunFolder(this_run.scratch("draft", self.path), draft_of=self.path)

    def kept(self) -> RunFolder:
        """Where the run's files stay. A draft is copied there if the run has written to a cluster."""
        if not self.draft_of or not (final := RunFolder(self.draft_of)).hosts_with_journals():
            return self
        for host in self.hosts():
            files = [self.file(part, host, name) for part in ("results", "plans") for name in self.names(part, host)]
            for path in (*files, self.record_path(host)):
                final.store.write({final.path + path.removeprefix(self.path): [read_text(path, "the file", MAX_BYTES)]})
        return final

    def is_of_a_run(self) -> bool:
        return not _SUFFIXES.keys().isdisjoint(self.store.listing(self.path).folders)

    def holds_only_ours(self) -> bool:
        return set(itertools.chain(*self.store.listing(self.path))) <= {*_SUFFIXES, *REPORT_FILES, SUGGESTED}

    def is_same_as(self, other: RunFolder) -> bool:
        return real_path(self.path) == real_path(other.path)

    def file(self, part: str, host: str, name: str) -> str:
        """`part` is results, plans or journals."""
        return os.path.join(self._of(part, host), name + _SUFFIXES[part])

    def new_file(self, part: str, host: str, name: str) -> str:
        store_of(folder := self._of(part, host)).make_folder(folder)
        return self.file(part, host, name)

    def names(self, part: str, host: str) -> list[str]:
        """A journal can be a folder."""
        names = {*itertools.chain(*_visible(self._of(part, host)))}
        return sorted(name.removesuffix(_SUFFIXES[part]) for name in names if name.endswith(_SUFFIXES[part]))

    def journals(self, host: str) -> dict[str, str]:
        return {name: self.file("journals", host, name) for name in self.names("journals", host)}

    def hosts_with_journals(self) -> list[str]:
        return list(map(unquote, _visible(os.path.join(self.path, "journals")).folders))

    def hosts(self) -> list[str]:
        names = [name.removesuffix(".json") for name in _visible(self.records).files if name.endswith(".json")]
        names += _visible(os.path.join(self.path, "results")).folders
        return sorted(set(map(unquote, names))) or self.hosts_with_journals()

    def note(self, name: str, text: str) -> None:
        """Add a line to one of the hidden files that tell retention about this folder. Call it within `exclusive`."""
        if text not in (lines := self.notes(name)):
            self.store.write({os.path.join(self.records, f".{name}"): (f"{line}\n" for line in (*lines, text))})

    def notes(self, name: str) -> list[str]:
        path = os.path.join(self.records, f".{name}")
        return read_text(path, "the note", MEBIBYTE).splitlines() if self.store.has_file(path) else []

    def record_path(self, host: str) -> str:
        return f"{self._of('hosts', host)}.json"

    def record(self, host: str) -> HostRecord | None:
        return HostRecord.read(self.record_path(host))

    def readable_records(self, hosts: Iterable[str]) -> list[HostRecord]:
        def readable(host: str) -> HostRecord | None:
            try:
                return self.record(host)
            except StoreFailure:
                raise
            except Failure:
                return None

        return list(filter(None, self.store.each(readable, hosts)))

    def save(self, *records: HostRecord) -> None:
        list(self.store.each(lambda record: record.write(self.record_path(record.host)), records))

    def _of(self, part: str, host: str) -> str:
        if not host.strip("."):
            raise Failure(f"The host name {host!r} cannot name a folder.")
        return os.path.join((part == "journals" and self.draft_of) or self.path, part, quote(host, safe=""))


def time_name() -> str:
    return f"{datetime.now(timezone.utc):%Y%m%dT%H%M%SZ}"


def _visible(folder: str) -> Listing:
    return Listing(
        *([name for name in names if not name.startswith(".")] for names in store_of(folder).listing(folder))
    )
