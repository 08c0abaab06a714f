"""The folder that holds the runs' folders: its link `latest`, its mark, and the removal of old runs."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from datetime import datetime, timezone

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Failure
from ...module_utils._common.files import MEBIBYTE, read_text
from ...module_utils._common.stores.s3 import LATEST
from . import this_run
from .folder import NAMED, RunFolder
from .sharing import Locks

_MARK = ".fleetkeep-root"
_NAMED_BY_US = re.compile(r"[0-9]{8}T[0-9]{6}Z(-[0-9]+)?|job-(?P<job>[0-9]+)(-[0-9]+)?|job-[0-9]+-roles")


def link_latest(root: RunFolder, folder: RunFolder) -> None:
    """Only a folder that was made for this run counts: a reused one would take the link from the others."""
    parent, name = os.path.split(folder.path)
    if parent == root.path and _is_ours(folder):
        try:
            root.store.link(link := os.path.join(parent, LATEST), name)
        except OSError as error:
            raise Failure(f"Cannot make the link {link}: {error.strerror}.") from None


def mark(root: RunFolder, text: str) -> None:
    if root.store.is_a_disk and not root.store.has_folder(root.path):
        raise Failure(f"No volume is mounted at {root.path}.")
    try:
        root.store.write({os.path.join(root.path, _MARK): [text]})
    except OSError as error:
        raise Failure(f"Cannot write to {root.path}: {error.strerror}.") from None


def check_mark(root: RunFolder, text: str) -> None:
    """With no text, any mark will do."""
    path = os.path.join(root.path, _MARK)
    if not root.store.has_file(path) or text not in ("", read_text(path, "the mark", MEBIBYTE)):
        raise Failure(
            f"{root.path} lacks the file {_MARK} that an earlier job left there, so journals would not outlive this "
            "one. Nothing was done. Give the jobs a bucket, or a volume that all of them share, and run configure.yml."
        )


def keep_while_running(folder: RunFolder) -> None:
    """No run removes it while this one lives. Others cannot be told so in a folder of 1.0.0, or a read-only one."""
    if folder.store.is_a_disk and this_run.remember("yes", "reading", os.path.realpath(folder.path)):
        with suppress(Failure, OSError), (locks := Locks(folder.records)).exclusive():
            locks.announce()


def remove_old_runs(
    root: RunFolder, is_old: Callable[[RunFolder, datetime], bool], warn: Callable[[str], None]
) -> list[str]:
    """Returns their paths. A folder is as old as the newest thing in it."""
    removed = []
    for folder in _named_by_us(root):
        try:
            is_ours = _is_ours(folder) and folder.holds_only_ours() and folder.is_of_a_run()
            if is_ours and is_old(folder, max(_times_in(folder.path))):
                locks = Locks(folder.records)
                with locks.exclusive() if os.path.isdir(folder.records) else nullcontext():
                    if not (this_run.recall("reading", os.path.realpath(folder.path)) or locks.any_alive()):
                        shutil.rmtree(folder.path)
                        removed.append(folder.path)
        except (OSError, Failure, AnsibleError) as error:
            if os.path.exists(folder.path):  # else another run was quicker
                warn(f"Cannot remove the old run {folder.path}: {getattr(error, 'strerror', None) or error}")
    return removed


def _is_ours(folder: RunFolder) -> bool:
    """1.1.0 did not note that a user chose the name, but its records say whether a job of AWX made the folder."""
    name = _NAMED_BY_US.fullmatch(os.path.basename(folder.path))
    if not name or folder.notes(NAMED):
        return False
    return not name["job"] or any(one.job == int(name["job"]) for one in folder.readable_records(folder.hosts()))


def _named_by_us(root: RunFolder) -> list[RunFolder]:
    with suppress(FileNotFoundError), os.scandir(root.path) as entries:
        found = (one for one in entries if _NAMED_BY_US.fullmatch(one.name) and one.is_dir(follow_symlinks=False))
        return [RunFolder(path) for path in sorted(one.path for one in found)]
    return []


def _times_in(top: str) -> Iterator[datetime]:
    for path, _folders, files in os.walk(top):
        for name in (".", *files):
            yield datetime.fromtimestamp(os.lstat(os.path.join(path, name)).st_mtime, timezone.utc)
