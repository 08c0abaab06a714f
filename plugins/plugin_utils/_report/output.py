"""Writes a report's files, so that no reader ever sees half of one."""

from __future__ import annotations

import os

from ...module_utils._common.errors import Failure
from ...module_utils._common.files import store_of
from .._fleet.folder import REPORT_FILES, SUGGESTED
from . import documents
from .model import Report
from .render import markdown, metrics, page, suggested

_FORMATS = dict(zip(REPORT_FILES, (page.render, documents.render, markdown.render, metrics.render), strict=True))


def write(report: Report, folder: str) -> list[str]:
    """Returns the files' paths."""
    # `map` renders each only when its turn comes.
    contents = {os.path.join(folder, name): map(render, [report]) for name, render in _FORMATS.items()}
    if report.is_assessment:
        contents[os.path.join(folder, SUGGESTED)] = map(suggested.render, [report])
    try:
        (store := store_of(folder)).make_folder(folder)
        store.write(contents)
    except OSError as error:
        raise Failure(f"Cannot write the report into {folder}: {error.strerror}.") from error
    return list(contents)
