"""The summary, as a message for a Slack-compatible webhook."""

from __future__ import annotations

from ....module_utils._engine.webhook import MAX_BLOCK, escaped
from ..model import Report
from ..wording import one_line
from . import table


def message(report: Report, folder: str, url: str = "") -> dict[str, object]:
    body = escaped(table.body(report))
    if len(body) > MAX_BLOCK:
        body = body[:MAX_BLOCK].rpartition("\n")[0] + "\n..."
    place = f"<{escaped(url)}>" if url else f"`{escaped(one_line(folder, 300))}`"
    return {"text": f"*fleetkeep* {table.title(report)}\n```\n{body}\n```\nReport: {place}"}
