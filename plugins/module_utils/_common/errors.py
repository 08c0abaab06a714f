"""Errors whose text is written for the person who runs the task."""

from __future__ import annotations


class Failure(Exception):
    """Ends the task with this message and no traceback."""


class Malformed(Failure):
    """One object does not have the shape that its kind should have."""


class Unreadable(Failure):
    """The API server would not give what was asked for."""

    code = 0
    """The HTTP status, or 0 where no answer came."""


class SwitchedOff(Exception):
    """The options ask for nothing at all. The task succeeds with this message and sends no request."""
