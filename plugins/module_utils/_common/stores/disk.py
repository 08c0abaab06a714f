"""The local file system as a store."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import IO

from ..errors import Failure
from .store import Listing, R, T


class Disk:
    is_a_disk = True

    def locate(self, path: str) -> str:
        return os.path.abspath(os.path.expanduser(path))

    def open(self, path: str) -> IO[bytes]:
        return open(path, "rb")

    def has_file(self, path: str) -> bool:
        return os.path.exists(path) and not os.path.isdir(path)

    def has_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def listing(self, folder: str) -> Listing:
        found = Listing([], [])
        try:
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                (found.folders if entry.is_dir() else found.files).append(entry.name)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            raise Failure(f"Cannot read the folder {folder}: {error.strerror}.") from None
        return found

    def make_folder(self, path: str) -> None:
        try:
            os.makedirs(path, exist_ok=True)
        except OSError as error:
            raise Failure(f"Cannot make the folder {path}: {error.strerror}.") from None
        if not os.access(path, os.W_OK):
            raise Failure(f"Cannot write to the folder {path}: permission denied.")

    def check_writable(self, path: str, option: str) -> None:
        folder = os.path.dirname(os.path.abspath(path))
        if not os.path.isdir(folder):
            raise Failure(f"Cannot write `{option}` {path}: the folder {folder} does not exist.")
        if os.path.exists(path) and not os.path.isfile(path):
            raise Failure(f"Cannot write `{option}` {path}: it is not a regular file.")
        if not os.access(path if option == "journal" and os.path.exists(path) else folder, os.W_OK):
            raise Failure(f"Cannot write `{option}` {path}: permission denied.")

    def write(self, contents: Mapping[str, Iterable[str]], mode: int = 0o666) -> None:
        """None is replaced until all are on disk, so a full disk leaves the old set."""
        drafts = {path: _draft_of(path) for path in contents}
        try:
            for path, draft in drafts.items():
                _fill(draft, (text.encode(errors="backslashreplace") for text in contents[path]), mode)
            for path, draft in drafts.items():
                os.replace(draft, path)
        finally:
            for draft in drafts.values():
                with suppress(OSError):
                    os.unlink(draft)

    def create(self, path: str, data: bytes) -> bool:
        try:
            _fill(path, [data], 0o600)
        except FileExistsError:
            return False
        return True

    def remove(self, path: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(path)

    def link(self, path: str, name: str) -> None:
        if os.path.lexists(path) and not os.path.islink(path):
            raise Failure(f"{path} is not a link, so it is left as it is, and does not lead to this run.")
        os.symlink(name, draft := _draft_of(path))
        os.replace(draft, path)

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        return map(work, items)


def _draft_of(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".fleetkeep-{os.urandom(6).hex()}")


def _fill(path: str, pieces: Iterable[bytes], mode: int) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())
