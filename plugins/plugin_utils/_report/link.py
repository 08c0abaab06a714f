"""The address of a run's page."""

from __future__ import annotations

import os
import re
from urllib.parse import quote

from ...module_utils._common.errors import Failure


def to_page(url: str, served: str, folder: str) -> str:
    """`url` is where a web server shows the folder `served`."""
    if not re.fullmatch(r"https?://[^\s?#@{}<>|`]+", url, re.IGNORECASE) or not url.isprintable():
        raise Failure("`fleetkeep_report_url` must be a plain address, such as https://reports.example.org/fleetkeep")
    path = os.path.relpath(os.path.join(folder, "report.html"), served)
    if path.startswith(os.pardir + os.sep):
        raise Failure(f"`fleetkeep_report_url` is the address of {served}, and {folder} lies outside it")
    return f"{url.rstrip('/')}/{quote(path)}"
