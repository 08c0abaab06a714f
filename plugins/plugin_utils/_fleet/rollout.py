"""The state of a playbook's run over a fleet: which hosts may be written to, and when a canary stops the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ...module_utils._common.errors import Failure
from .._task.variables import Variables
from .board import Board
from .folders import RunFolder

_ADMITTED, _UNUSABLE, _FAILED, _NOT_REACHED, _HALT = "admitted", "unusable", "failed", "not-reached", "halt"


class Rollout:
    def __init__(self, handle: Mapping[str, Any]) -> None:
        self.folder = RunFolder(handle["report_dir"])
        self._board = Board(handle["board"])

    @classmethod
    def begin(cls, folder: RunFolder) -> dict[str, str]:
        """The handle that later tasks are given."""
        return {"report_dir": folder.path, "board": Board.create().folder}

    @classmethod
    def current(cls, variables: Variables) -> Rollout | None:
        """None outside the collection's playbooks."""
        handle = variables.get("_fleetkeep_rollout")
        return cls(handle) if handle else None

    @property
    def halted(self) -> bool:
        return self._board.read(_HALT, "") is not None

    def admit(self, host: str, position: int, uid: str | None) -> None:
        self._board.post(_ADMITTED, host, uid or "")
        if uid:
            self._board.post(f"cluster-{uid}", host, str(position))

    def pass_over(self, host: str) -> None:
        self._board.post(_NOT_REACHED, host)

    def give_up(self, host: str, why: str) -> None:
        self._board.post(_UNUSABLE, host, why)
        self._board.post(_FAILED, host)

    def note_failure(self, host: str, module: str, why: str) -> None:
        self._board.post(_FAILED, host, f"{module}: {why}")

    @contextmanager
    def attempt(self, host: str, module: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.note_failure(host, module, str(error) or type(error).__name__)
            raise

    def uid_of(self, host: str) -> str | None:
        return self._board.read(_ADMITTED, host) or None

    def why_skipped(self, host: str) -> str | None:
        if self._board.read(_ADMITTED, host) is None:
            return "the cluster was not reached"
        first = self._first_of_cluster(host)
        return None if first == host else f"it is the same cluster as {first}"

    def close_batch(self, batch: Sequence[str], tolerance: float | None) -> bool:
        """Halt if the batch failed by more than the tolerance or, without one, entirely: as Ansible counts."""
        failed = sum(self._board.read(_FAILED, host) is not None for host in batch)
        halt = failed == len(batch) if tolerance is None else failed * 100 > tolerance * len(batch)
        if halt:
            self._board.post(_HALT, "")
        return halt

    def report_options(self, hosts: Sequence[str]) -> dict[str, Any]:
        """What the report needs to know beyond the results."""
        firsts = {host: self._first_of_cluster(host) for host in hosts}
        failures = self._board.notes(_UNUSABLE)
        for host, why in self._board.notes(_FAILED).items():
            if why and not self.folder.records_a_failure(host):
                failures[host] = why
        not_reached = list(self._board.notes(_NOT_REACHED))
        for host in {*hosts} - {*failures, *not_reached, *self._board.notes(_ADMITTED)}:
            failures[host] = "Ansible could not start its tasks. See the playbook's output."
        duplicates = {host: first for host, first in firsts.items() if first != host}
        return {
            "report_dir": self.folder.path,
            "clusters": list(hosts),
            "not_reached": not_reached,
            "failures": failures,
            "duplicates": duplicates,
        }

    def _first_of_cluster(self, host: str) -> str:
        uid = self.uid_of(host)
        positions = self._board.notes(f"cluster-{uid}") if uid else {host: "0"}
        return min(positions, key=lambda name: int(positions[name]))


def batches(variables: Variables) -> list[str]:
    """`fleetkeep_serial`, as a list or as a survey's text."""
    value = variables.get("fleetkeep_serial")
    sizes = re.findall(r"[^\s,\[\]'\"]+", re.sub(r"\s+%", "%", str(value or "")))
    if not all(re.fullmatch(r"[0-9]+%?", size) for size in sizes):
        raise Failure(f"`fleetkeep_serial` must be batch sizes, such as 1 or [1, 10%, 100%], not {value!r}.")
    return sizes or ["100%"]


def tolerance(variables: Variables) -> float | None:
    text = variables.text("fleetkeep_max_fail_percentage").rstrip("% ")
    if text and not (re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) and float(text) <= 100):
        raise Failure(f"`fleetkeep_max_fail_percentage` must be a number from 0 to 100, not {text!r}.")
    return float(text) if text else None
