"""Reads files that people saved: any line ending, with or without a byte-order mark."""

from __future__ import annotations

import codecs
import os

from .._model.errors import Failure

MEBIBYTE = 1024 * 1024


def read_text(path: str, what: str, limit: int) -> str:
    """The text of a file of at most `limit` bytes. `what` names it in errors."""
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
    # Windows PowerShell's `>` writes UTF-16.
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Failure(f"Cannot read {what} {path}: byte {error.start} is not UTF-8. Save it as UTF-8.") from error
