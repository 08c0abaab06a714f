"""Errors whose text is written for the person who runs the task."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class Failure(Exception):
    """Ends the task with this message and no traceback."""

    def __init__(self, *message: str, reason: str = "invalid", option: str | None = None) -> None:
        super().__init__(*message)
        self.reason = reason
        """A code, as in a result's `failure_reason`. No code reads the message."""
        self.option = option
        """The one that has the mistake."""


def reason_of(error: BaseException) -> str:
    return error.reason if isinstance(error, Failure) else "invalid"


@contextmanager
def about(option: str) -> Iterator[None]:
    """A Failure in this block is a mistake in that option."""
    try:
        yield
    except Failure as failure:
        failure.option = option
        raise


class Mistakes(Failure):
    """Gathers what is wrong with some settings, so that one run names it all. A `with` block raises it, if any."""

    def __init__(self) -> None:
        super().__init__()
        self.each: list[str] = []

    def __str__(self) -> str:
        return " ".join(self.each)

    def __enter__(self) -> Mistakes:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Failure):
            self.add(error)
        if self.each and (error is None or isinstance(error, Failure)):
            raise self from None

    def add(self, mistake: Failure | str, prefix: str = "") -> None:
        new = mistake.each if isinstance(mistake, Mistakes) else [str(mistake)]
        self.each = list(dict.fromkeys([*self.each, *(prefix + one for one in new)]))

    @contextmanager
    def noted(self, prefix: str = "") -> Iterator[None]:
        """Go on after a Failure."""
        try:
            yield
        except Failure as failure:
            self.add(failure, prefix)


def missing_libraries(*packages: str) -> Failure:
    return Failure(
        f"The Python that runs this task lacks {', '.join(packages)}. Run: {sys.executable} -m pip install "
        f"{' '.join(packages)} (or point `ansible_python_interpreter` at a Python that has them)."
    )


class Malformed(Failure):
    """One object does not have the shape that its kind should have."""


class Unreadable(Failure):
    """The API server would not give what was asked for."""

    code = 0
    """The HTTP status, or 0 where no answer came."""
    attempt = ""
    """What was asked for, as in "list pods cluster-wide"."""


class SwitchedOff(Exception):
    """The options ask for nothing at all. The task succeeds with this message and sends no request."""
