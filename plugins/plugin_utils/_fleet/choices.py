"""What the variables say about a run as a whole: its folders and its batches."""

from __future__ import annotations

import itertools
import os
import re

from ...module_utils._common.errors import Failure
from .._task.ansible_internals import Task
from .._task.awx import AwxJob
from .._task.variables import Variables
from . import this_run
from .folder import DEFAULT_ROOT, RunFolder

READ_JOURNALS = ("undo", "restore")
"""These roles take an earlier run's folder, as `fleetkeep_<role>_dir`."""


def folder_of_playbook(variables: Variables) -> RunFolder:
    if named := variables.text("fleetkeep_report_dir"):
        return RunFolder.at(named, is_named=True)
    root = variables.text("fleetkeep_report_root") or DEFAULT_ROOT
    if job := AwxJob.of(variables):  # which can import several of our playbooks
        turn = next(turn for turn in itertools.count(1) if this_run.remember("taken", "folder of the job", root, turn))
        return RunFolder.of_job(root, job.number, "" if turn == 1 else str(turn))
    return RunFolder.new_under(root)


def folder_of_roles(variables: Variables) -> RunFolder | None:
    """Under `fleetkeep_report_root`, all the roles of one playbook run share one new folder."""
    named, root = variables.text("fleetkeep_report_dir"), variables.text("fleetkeep_report_root")
    if named or not root:
        return RunFolder.at(named, is_named=True) if named else None
    if job := AwxJob.of(variables):
        return RunFolder.of_job(root, job.number, "roles")
    if not this_run.recall("folder", root) and not this_run.remember(
        made := RunFolder.new_under(root).path, "folder", root
    ):
        os.rmdir(made)  # another host's task was quicker
    return RunFolder(str(this_run.recall("folder", root)))


def root_folder(variables: Variables) -> RunFolder:
    return RunFolder.at(variables.text("fleetkeep_report_root") or DEFAULT_ROOT)


def served_folder(variables: Variables, folder: RunFolder) -> RunFolder:
    """The one that `fleetkeep_report_url` is the address of: the root, or without one the run's own folder."""
    top = root_folder(variables)
    return top if variables.text("fleetkeep_report_root") or os.path.dirname(folder.path) == top.path else folder


def earlier_folder(variables: Variables, name: str) -> RunFolder | None:
    given = variables.unless_empty(name, "Give the folder of an earlier run")
    if given is None:
        return None
    folder = RunFolder.at(given)
    if not folder.is_of_a_run():
        raise Failure(f"`{name}` is {folder.path}, which is not the folder of an earlier run: it has no results/.")
    if os.path.islink(folder.path):  # another run may move `latest` meanwhile
        this_run.remember(os.path.realpath(folder.path), "link", folder.path)
        folder = RunFolder(str(this_run.recall("link", folder.path)))
    folder.keep_while_running()
    return folder


def refuse_per_host(task: Task) -> None:
    """Ansible chooses a play's hosts and batches before it reads any host's variables."""
    for name in ("fleetkeep_target", "fleetkeep_serial"):
        if task.variables.text(name) and name not in task.variables_of_the_play():
            raise Failure(
                f"`{name}` has no effect as a variable of a host or group. Give it with -e. Nothing was done."
            )


def batches(variables: Variables) -> list[str]:
    """`fleetkeep_serial`, as a list or as a survey's text."""
    value = variables.unless_empty("fleetkeep_serial", "Give batch sizes, such as 100% for all hosts at once")
    sizes = re.findall(r"[^\s,\[\]'\"]+", re.sub(r"\s+%", "%", str(value or "")))
    if not all(re.fullmatch(r"[0-9]+%?", size) for size in sizes):
        raise Failure(f"`fleetkeep_serial` must be batch sizes, such as 1 or [1, 10%, 100%], not {value!r}.")
    if sizes not in ([], ["100%"]) and (job := AwxJob.of(variables)) and job.is_slice:
        raise Failure(
            "`fleetkeep_serial` cannot work in a sliced job: the slices start at once, so no canary would hold the "
            "others back. Set it to 100%, or launch the job with one slice. Nothing was done."
        )
    return sizes or ["100%"]


def tolerance(variables: Variables) -> float | None:
    variables.unless_empty("fleetkeep_max_fail_percentage", "Give a number from 0 to 100")
    text = variables.text("fleetkeep_max_fail_percentage").removesuffix("%").strip()
    if text and not (re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) and float(text) <= 100):
        raise Failure(f"`fleetkeep_max_fail_percentage` must be a number from 0 to 100, not {text!r}.")
    return float(text) if text else None
