"""The folder of a run: one result, plan and journal for each host and module."""

from __future__ import annotations

import contextlib
import glob
import itertools
import json
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timezone
from urllib.parse import quote

from ...module_utils._common.errors import Failure
from .._task.variables import Variables

DEFAULT_ROOT = "fleetkeep-reports"


@dataclass(frozen=True)
class RunFolder:
    path: str

    @classmethod
    def at(cls, path: object) -> RunFolder:
        return cls(os.path.abspath(os.path.expanduser(str(path).strip())))

    @classmethod
    def create(cls, variables: Variables) -> RunFolder:
        """`fleetkeep_report_dir`, or else a new folder named by the time, under `fleetkeep_report_root`."""
        if named := variables.text("fleetkeep_report_dir"):
            return cls(make_folder(cls.at(named).path))
        root = make_folder(cls.at(variables.text("fleetkeep_report_root") or DEFAULT_ROOT).path)
        stamp = os.path.join(root, f"{datetime.now(timezone.utc):%Y%m%dT%H%M%SZ}")
        candidates = itertools.chain([stamp], (f"{stamp}-{number}" for number in itertools.count(2)))
        while True:
            with contextlib.suppress(FileExistsError):
                os.mkdir(path := next(candidates))
                return cls(path)

    @classmethod
    def of_earlier_run(cls, variables: Variables, name: str, holding: str) -> RunFolder | None:
        """The folder that a variable names, if it is set. Empty or null must not turn into "no limit"."""
        if name not in variables.raw:
            return None
        if not variables.text(name):
            raise Failure(f"`{name}` is set, but empty. Give the folder of an earlier run, or do not set it.")
        folder = cls.at(variables.text(name))
        if not any(os.path.isdir(os.path.join(folder.path, part)) for part in (holding, "results")):
            raise Failure(
                f"`{name}` is {folder.path}, which is not the folder of an earlier run: it has no {holding}/."
            )
        return folder

    def result(self, host: str, module: str) -> str:
        return os.path.join(self._of("results", host), f"{module}.json")

    def plan(self, host: str, module: str) -> str:
        return os.path.join(self._of("plans", host), f"{module}.json")

    def journal(self, host: str, module: str) -> str:
        return os.path.join(self._of("journals", host), f"{module}.jsonl")

    def journaled_modules(self, host: str) -> list[str]:
        folder = self._of("journals", host)
        names = (
            name.removesuffix(".jsonl")
            for name in (os.listdir(folder) if os.path.isdir(folder) else ())
            if name.endswith(".jsonl")
        )
        return sorted(name for name in names if os.path.getsize(self.journal(host, name)))

    def records_a_failure(self, host: str) -> bool:
        for path in glob.glob(os.path.join(glob.escape(self._of("results", host)), "*.json")):
            with contextlib.suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
                if json.load(file)["failure"]:
                    return True
        return False

    def forget(self, hosts: Iterable[str]) -> None:
        """Remove an earlier run's results and plans, which would pass for this run's. Journals are only appended to."""
        for host, part in itertools.product(hosts, ("results", "plans")):
            shutil.rmtree(self._of(part, host), ignore_errors=True)

    def _of(self, part: str, host: str) -> str:
        if not host.strip("."):
            raise Failure(f"The host name {host!r} cannot name a folder.")
        return os.path.join(self.path, part, quote(host, safe=""))


def make_folder(path: str) -> str:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise Failure(f"Cannot make the folder {path}: {error.strerror}.") from None
    if not os.access(path, os.W_OK):
        raise Failure(f"Cannot write to the folder {path}: permission denied.")
    return path


def with_parent(path: str) -> str:
    make_folder(os.path.dirname(path))
    return path
