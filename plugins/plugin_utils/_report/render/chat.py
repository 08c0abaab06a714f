"""The summary, as a message."""

from __future__ import annotations

from ....module_utils._common.text import disarmed
from ....module_utils._engine.webhook import MAX_BLOCK, escaped
from ..model import Report
from ..wording import one_line
from . import table


def for_a_webhook(report: Report, folder: str, url: str = "") -> dict[str, object]:
    """In Slack's form."""
    body = _within(escaped(table.body(report, disarmed)), MAX_BLOCK)
    place = f"<{escaped(url)}>" if url else f"`{escaped(one_line(folder, 300))}`"
    return {"text": f"*fleetkeep* {table.title(report)}\n```\n{body}\n```\nReport: {place}"}


def for_apprise(report: Report, folder: str, url: str, room: int) -> str:
    place = f"Report: {url or one_line(folder, 300)}"
    text = f"{table.title(report)}\n\n{table.body(report, disarmed)}".replace("`", "'")
    return f"{_within(text, room - len(place))}\n\n{place}"


def _within(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[:room].rpartition(chr(10))[0] or text[:room]}\n..."
