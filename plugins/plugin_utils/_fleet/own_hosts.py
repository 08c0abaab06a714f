"""The hosts that this run holds in a folder, and the records of what it begins on them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from ...module_utils._common.errors import Failure
from ...module_utils._engine.journal.writing import new_run_name
from . import this_run
from .folder import NAMED, REPORT_FILES, RunFolder
from .host_record import Call, HostRecord

_CALL_NUMBER = re.compile(r"\.[0-9]+$")


class OwnHosts:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder

    def record(self, host: str) -> HostRecord | None:
        """None if this run does not hold the host."""
        record = self._folder.record(host)
        return record if record and record.owner == this_run.ID else None

    def records(self, hosts: Iterable[str]) -> list[HostRecord]:
        return list(filter(None, self._folder.store.each(self.record, hosts)))

    def refusal(self, host: str) -> str:
        return (
            f"Another run is using the files of {host} in {self._folder.path}, so nothing was done on that host. Wait "
            "for it to end, or give each run a folder of its own with `fleetkeep_report_root`."
        )

    def left_unfinished(self, hosts: Iterable[str]) -> list[str]:
        """The hosts whose last playbook died before it had finished them, and which this run would take over."""
        records, sharing = self._folder.readable_records(hosts), self._folder.sharing
        return [record.host for record in records if record.in_progress and not sharing.keeps_its_hosts(record.owner)]

    def hold(self, hosts: Sequence[str], *, for_playbook: bool, job: int | None = None) -> dict[str, HostRecord]:
        """Take the hosts that no other run holds, and return their records.

        A playbook removes their earlier results and plans, which would pass for its own. A role leaves those of other
        modules, because people fill one folder with several playbooks and then report on it.
        """
        folder, sharing = self._folder, self._folder.sharing
        folder.store.make_folder(folder.records)
        with sharing.exclusive():
            sharing.announce()
            if folder.is_named:
                folder.note(NAMED, "yes")
            found = {record.host: record for record in folder.readable_records(hosts)}
            held, taken = dict[str, HostRecord](), []
            for host in hosts:
                record = found.get(host) or HostRecord(host, "")
                if record.owner != this_run.ID and sharing.keeps_its_hosts(record.owner):
                    continue
                if not held:  # a report that says nothing of what follows would no longer be true
                    self._remove(os.path.join(folder.path, name) for name in REPORT_FILES)
                if for_playbook and record.owner != this_run.ID:
                    self._forget(record, None)
                if for_playbook or record.owner != this_run.ID:
                    taken.append(
                        record := HostRecord(host, this_run.ID, record.calls, in_progress=for_playbook, job=job)
                    )
                held[host] = record
            folder.save(*taken)
        return held

    def expect(self, host: str, modules: Sequence[str], left_out: Sequence[str]) -> None:
        """If the task ends before one of them, an earlier run's result must not pass for its own."""
        record = self._held(host)
        for module in set(modules) - {call.module for call in record.calls if call.owner == this_run.ID}:
            self._forget(record, module)
        record.pending, record.left_out = list(modules), list(left_out)
        self._folder.save(record)

    def begin_call(self, host: str, module: str, check_mode: bool, fingerprint: str, journal: str | None) -> Call:
        record = self._held(host)
        record.pending = [name for name in record.pending if not module.startswith(name)]
        number = 1 + sum((call.module, call.owner) == (module, this_run.ID) for call in record.calls)
        if number == 1:
            self._forget(record, module)
        record.calls.append(Call(module, number, this_run.ID, check_mode, new_run_name(), fingerprint, journal))
        self._folder.save(record)
        return record.calls[-1]

    def fail_call(self, host: str, call: Call, why: str) -> None:
        if record := self.record(host):
            next(known for known in record.calls if known.run == call.run).failure = why
            self._folder.save(record)

    def of_related_runs(self, job: int | None) -> list[str]:
        """Those of the other slices of an AWX job, and of the runs that were alive at any time during this one."""
        folder, sharing = self._folder, self._folder.sharing
        return [
            record.host
            for record in folder.readable_records(folder.hosts())
            if (job is not None and record.job == job)
            or sharing.changed_during_this_run(folder.record_path(record.host))
            or sharing.is_alive(record.owner)
        ]

    def _held(self, host: str) -> HostRecord:
        if record := self.hold([host], for_playbook=False).get(host):
            return record
        raise Failure(self.refusal(host))

    def _forget(self, record: HostRecord, module: str | None) -> None:
        """Every call of that module, or of all."""

        def is_meant(name: str) -> bool:
            return module in (None, name, _CALL_NUMBER.sub("", name))

        folder, host = self._folder, record.host
        record.calls = [call for call in record.calls if not is_meant(call.name)]
        parts = ("results", "plans")
        self._remove(
            folder.file(part, host, name) for part in parts for name in folder.names(part, host) if is_meant(name)
        )

    def _remove(self, paths: Iterable[str]) -> None:
        """Only on a disk has there been an earlier run."""
        for path in paths if self._folder.store.is_a_disk else ():
            try:
                self._folder.store.remove(path)
            except OSError as error:
                raise Failure(f"Cannot remove {path}, which an earlier run left: {error.strerror}.") from None
