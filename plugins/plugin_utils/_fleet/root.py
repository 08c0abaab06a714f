"""The folder that holds the runs' folders: its link `latest`, and the removal of old runs."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timezone

from ansible.errors import AnsibleError

from ...module_utils._common.errors import Failure
from . import this_run
from .folder import NAMED, RunFolder

LATEST = "latest"
_NAMED_BY_US = re.compile(r"[0-9]{8}T[0-9]{6}Z(-[0-9]+)?|job-(?P<job>[0-9]+)(-[0-9]+)?|job-[0-9]+-roles")


def link_latest(root: RunFolder, folder: RunFolder) -> None:
    """Only a folder that was made for this run counts: a reused one would take the link from the others."""
    parent, name = os.path.split(folder.path)
    link, draft = (os.path.join(parent, one) for one in (LATEST, f".{LATEST}-{this_run.ID}"))
    if parent != root.path or not _is_ours(folder):
        return
    if os.path.lexists(link) and not os.path.islink(link):
        raise Failure(f"{link} is not a link, so it is left as it is, and does not lead to this run.")
    try:
        os.symlink(name, draft)
        os.replace(draft, link)
    except OSError as error:
        raise Failure(f"Cannot make the link {link}: {error.strerror}.") from None


def remove_old_runs(
    root: RunFolder, is_old: Callable[[RunFolder, datetime], bool], warn: Callable[[str], None]
) -> list[str]:
    """Returns their paths. A folder is as old as the newest thing in it."""
    removed = []
    for folder in _named_by_us(root):
        try:
            is_ours = _is_ours(folder) and folder.holds_only_ours() and folder.is_of_a_run()
            if is_ours and is_old(folder, max(_times_in(folder.path))):
                with folder.exclusive():
                    if not folder.is_in_use():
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
    records = filter(None, map(folder.readable_record, folder.hosts()))
    return not name["job"] or any(record.job == int(name["job"]) for record in records)


def _named_by_us(root: RunFolder) -> list[RunFolder]:
    with suppress(FileNotFoundError), os.scandir(root.path) as entries:
        found = (one for one in entries if _NAMED_BY_US.fullmatch(one.name) and one.is_dir(follow_symlinks=False))
        return [RunFolder(path) for path in sorted(one.path for one in found)]
    return []


def _times_in(top: str) -> Iterator[datetime]:
    for path, _folders, files in os.walk(top):
        for name in (".", *files):
            yield datetime.fromtimestamp(os.lstat(os.path.join(path, name)).st_mtime, timezone.utc)
