"""Where a journal's lines are: in one file that is appended to, or in a folder with a numbered file for each batch."""

from __future__ import annotations

import json
import os
import re

from ..._common.errors import Failure
from ..._common.files import MEBIBYTE, store_of
from ..._common.json_files import check_format

FORMAT, VERSION = "fleetkeep.journal", 1
_LINE_START = f'{{"format": "{FORMAT}"'.encode()
_PART = re.compile(r"([0-9]{8})-.+\.jsonl")


def could_be_torn(line: bytes) -> bool:
    return line.startswith(_LINE_START) or _LINE_START.startswith(line.rstrip())


def files_of(journal: str) -> list[str]:
    """In the order of their lines. None if nothing was ever written."""
    parts = _parts(journal)
    numbers = {number for number, _path in parts}
    if missing := next((number for number in range(1, len(numbers) + 1) if number not in numbers), None):
        raise Failure(f"The journal {journal} is damaged: its part {missing} is missing.")
    return [journal] * store_of(journal).has_file(journal) + [path for _number, path in parts]


def check_appendable(journal: str) -> None:
    if not _is_in_parts(journal):
        store_of(journal).check_writable(journal, "journal")


def open_to_append(journal: str, run: str) -> OneFile | Parts:
    check_appendable(journal)
    return Parts(journal, run) if _is_in_parts(journal) else OneFile(journal)


class OneFile:
    least_batch = 1

    def __init__(self, path: str) -> None:
        """Refuses what is not a journal of ours, and keeps the file private."""
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            first = os.pread(self._file, MEBIBYTE, 0).split(b"\n", 1)[0]
            try:
                check_format(json.loads(first), FORMAT, VERSION, f"The journal {path}")
            except (ValueError, RecursionError):
                if not could_be_torn(first):
                    raise Failure(f"`journal` {path} exists and is not a journal. Choose another path.") from None
            if os.fstat(self._file).st_mode & 0o077:
                os.fchmod(self._file, 0o600)
        except BaseException:
            self.close()
            raise

    def may_end_torn(self) -> bool:
        size = os.fstat(self._file).st_size
        return size > 0 and os.pread(self._file, 1, size - 1) != b"\n"

    def append(self, data: bytes) -> None:
        while data:  # one call, so that two runs' lines do not mix; more only when the disk fills
            data = data[os.write(self._file, data) :]
        os.fsync(self._file)

    def close(self) -> None:
        os.close(self._file)


class Parts:
    """No part is ever overwritten. Two runs that append at once may use one number, but never one name."""

    least_batch = 200
    """Each costs a request."""

    def __init__(self, path: str, run: str) -> None:
        self._path, self._run, self._store = path, run, store_of(path)
        self._number = 0

    def may_end_torn(self) -> bool:
        """A file that was copied here from a disk may."""
        return self._store.has_file(self._path)

    def append(self, data: bytes) -> None:
        self._number = 1 + (self._number or max((number for number, _path in _parts(self._path)), default=0))
        # If it is there, it is from an attempt whose answer was lost.
        self._store.create(os.path.join(self._path, f"{self._number:08}-{self._run}.jsonl"), data)

    def close(self) -> None:
        pass


def _is_in_parts(journal: str) -> bool:
    return not store_of(journal).is_a_disk or bool(_parts(journal))


def _parts(journal: str) -> list[tuple[int, str]]:
    found = map(_PART.fullmatch, store_of(journal).listing(journal).files)
    return [(int(part[1]), os.path.join(journal, part[0])) for part in found if part]
