"""Times, as Kubernetes and our files write them."""

from __future__ import annotations

from datetime import date, datetime, timedelta, timezone

from .errors import Malformed

NEVER = datetime.max.replace(tzinfo=timezone.utc)


def parse_time(text: str) -> datetime:
    """An ISO 8601 time, in UTC unless it names a zone."""
    try:
        moment = datetime.fromisoformat(text.upper().replace("Z", "+00:00"))
        return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)
    except (ValueError, OverflowError):
        raise Malformed(f"{text[:80]!r} is not a time such as 2026-12-25T10:00:00Z") from None


def parse_end(text: str) -> datetime:
    """A time, or a date, which includes that day."""
    start = parse_time(text.strip())
    is_a_date = len(text.strip()) <= len("2026-12-25") and start.date() < date.max
    return start + timedelta(days=is_a_date)


def format_time(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
