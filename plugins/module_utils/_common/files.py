"""Finds a file's store by its path, and reads it within a limit."""

from __future__ import annotations

import os
import re

from .errors import Failure
from .stores.disk import Disk
from .stores.s3 import S3, split
from .stores.store import Store

MEBIBYTE = 1024 * 1024
_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]+):/", re.IGNORECASE)


def is_an_address(path: str) -> bool:
    return bool(_SCHEME.match(path))


def store_of(path: str) -> Store:
    """It makes no request."""
    if not (scheme := _SCHEME.match(path)):
        return Disk()
    if scheme[1].lower() != "s3":
        raise Failure(f"Files cannot be kept at {scheme[1]}://. Give a local path, or s3://BUCKET/FOLDER.")
    split(path)
    return S3()


def read_bytes(path: str, what: str, limit: int) -> bytes:
    """A file of at most `limit` bytes. `what` names it in errors."""
    try:
        with store_of(path).open(path) as file:
            too_large, data = os.path.isfile(path) and os.path.getsize(path) > limit, bytearray()
            while not too_large and (chunk := file.read(MEBIBYTE)):  # only a regular file tells its size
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


def real_path(path: str) -> str:
    return path if is_an_address(path) else os.path.realpath(path)
