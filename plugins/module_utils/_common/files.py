"""Reads files within a limit, and writes them whole or not at all."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Mapping

from .errors import Failure

MEBIBYTE = 1024 * 1024


def read_bytes(path: str, what: str, limit: int) -> bytes:
    """A file of at most `limit` bytes. `what` names it in errors."""
    try:
        with open(path, "rb") as file:
            too_large, data = os.fstat(file.fileno()).st_size > limit, bytearray()
            while not too_large and (chunk := file.read(MEBIBYTE)):  # a pipe has no size
                data += chunk
                too_large = len(data) > limit
    except OSError as error:
        raise Failure(f"Cannot read {what} {path}: {error.strerror}.") from error
    if too_large:
        raise Failure(f"Cannot read {what} {path}: it is larger than the limit of {limit // MEBIBYTE} MiB.")
    return bytes(data)


def read_text(path: str, what: str, limit: int) -> str:
    return text_of(read_bytes(path, what, limit), f"{what} {path}")


def text_of(data: bytes, what: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Failure(f"Cannot read {what}: byte {error.start} is not UTF-8. Save it as UTF-8.") from error


def replace_files(contents: Mapping[str, Iterable[str]], mode: int) -> None:
    """Write each path's text. None is replaced until all are on disk, so a full disk leaves the old set."""
    drafts = {path: os.path.join(os.path.dirname(path), f".fleetkeep-{os.urandom(6).hex()}") for path in contents}
    try:
        for path, draft in drafts.items():
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            # JSON can carry half a surrogate pair, which UTF-8 cannot.
            with open(descriptor, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.writelines(contents[path])
                file.flush()
                os.fsync(descriptor)
        for path, draft in drafts.items():
            os.replace(draft, path)
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                os.unlink(draft)
