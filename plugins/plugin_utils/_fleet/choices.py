"""What the variables say about a run as a whole: its folders and its batches."""

from __future__ import annotations

import itertools
import os
import re
import secrets

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.files import real_path, store_of
from ...module_utils._common.stores.store import Store
from .._task.ansible_internals import Task
from .._task.awx import AwxJob
from .._task.variables import Variables
from . import this_run
from .folder import DEFAULT_ROOT, RunFolder, time_name
from .root import keep_while_running

READ_JOURNALS = ("undo", "restore")
"""These roles take an earlier run's folder, as `fleetkeep_<role>_dir`."""


def check_folders(variables: Variables, report_options: Json) -> None:
    """It makes no request."""
    for name in ("root", "dir"):
        _store(variables.text(f"fleetkeep_report_{name}"), f"fleetkeep_report_{name}")
    for name in ("approved", *READ_JOURNALS):
        _store(variables.text(f"fleetkeep_{name}_dir"), f"fleetkeep_{name}_dir")
    if report_options["retention"] and not store_of(variables.text("fleetkeep_report_root")).is_a_disk:
        raise Failure(
            "`fleetkeep_report_retention` does not work in a bucket, from which fleetkeep removes nothing. Leave it "
            "out, and give the bucket a lifecycle rule."
        )


def _store(path: str, variable: str) -> Store:
    try:
        return store_of(path)
    except Failure as failure:
        raise Failure(f"`{variable}`: {failure}") from None


def folder_of_playbook(variables: Variables, *, is_minutely: bool) -> RunFolder:
    """A run that comes every minute would fill a bucket. There it works in a draft."""
    if named := _named_folder(variables):
        return named
    root = root_folder(variables)
    is_a_draft = is_minutely and not root.store.is_a_disk
    if job := AwxJob.of(variables):  # which can import several of our playbooks
        turn = next(turn for turn in itertools.count(1) if this_run.remember("taken", "job's folder", root.path, turn))
        folder = _of_job(root, job, "" if turn == 1 else f"-{turn}")
    elif is_a_draft:
        folder = RunFolder(os.path.join(root.path, f"{time_name()}-{secrets.randbelow(10**9)}"))
    else:
        folder = root.new_folder()
    return folder.as_a_draft() if is_a_draft else folder


def folder_of_roles(variables: Variables) -> RunFolder | None:
    """Under `fleetkeep_report_root`, all the roles of one playbook run share one new folder."""
    if (named := _named_folder(variables)) or not variables.text("fleetkeep_report_root"):
        return named
    root = root_folder(variables)
    if job := AwxJob.of(variables):
        return _of_job(root, job, "-roles")
    with this_run.exclusive():
        if not this_run.recall("folder", root.path):
            this_run.remember(root.new_folder().path, "folder", root.path)
    return RunFolder(str(this_run.recall("folder", root.path)))


def _named_folder(variables: Variables) -> RunFolder | None:
    if not (named := variables.text("fleetkeep_report_dir")):
        return None
    job = AwxJob.of(variables)
    return RunFolder.at(named, is_named=True, slice_of=job.number if job and job.is_slice else None)


def _of_job(root: RunFolder, job: AwxJob, suffix: str) -> RunFolder:
    return RunFolder(
        os.path.join(root.path, f"job-{job.number}{suffix}"), slice_of=job.number if job.is_slice else None
    )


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
    if not this_run.recall("earlier", given):  # once, because another run may move `latest` meanwhile
        folder = RunFolder.at(given)
        if not folder.is_of_a_run():
            raise Failure(f"`{name}` is {folder.path}, which is not the folder of an earlier run: it has no results/.")
        this_run.remember(real_path(folder.path) if os.path.islink(folder.path) else folder.path, "earlier", given)
    folder = RunFolder(str(this_run.recall("earlier", given)))
    keep_while_running(folder)
    return folder


def folder_to_take_back(variables: Variables, role: str) -> RunFolder | None:
    """For the roles in READ_JOURNALS."""
    folder = earlier_folder(variables, name := f"fleetkeep_{role}_dir")
    if folder and not folder.hosts_with_journals():
        records = folder.readable_records(folder.hosts())
        if (calls := [call for record in records for call in record.calls]) and all(call.check_mode for call in calls):
            raise Failure(
                f"`{name}` is {folder.path}, the folder of a preview, which changed nothing. Give that of the run that "
                "applied it. The playbook `history` finds it."
            )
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
