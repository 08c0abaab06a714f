"""Writes a report's files, so that no reader ever sees half of one."""

from __future__ import annotations

import contextlib
import os
import secrets

from ...module_utils._model.errors import Failure
from . import documents, markdown, metrics, page
from .model import Report

_FORMATS = {
    "report.html": page.render,
    "report.json": documents.render,
    "report.md": markdown.render,
    "metrics.prom": metrics.render,
}


def write(report: Report, folder: str) -> list[str]:
    """Returns the files' paths. None is replaced until all have been written, so a full disk leaves the old set."""
    drafts = {name: os.path.join(folder, f".{name}.{secrets.token_hex(4)}.tmp") for name in _FORMATS}
    try:
        os.makedirs(folder, exist_ok=True)
        for name, render in _FORMATS.items():
            # JSON can carry half a surrogate pair, which UTF-8 cannot.
            with open(drafts[name], "x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.write(render(report))
                file.flush()
                os.fsync(file.fileno())
        for name, draft in drafts.items():
            os.replace(draft, os.path.join(folder, name))
    except OSError as error:
        raise Failure(f"Cannot write the report into {folder}: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                os.unlink(draft)
    return [os.path.join(folder, name) for name in _FORMATS]
