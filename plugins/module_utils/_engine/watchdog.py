"""Ties a task to whoever waits for its result, so that nothing is written for a run that has ended."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .signals import prompt_signals

_INTERVAL_SECONDS = 0.1


class Abandoned(BaseException):
    """Like Ansible's timeout, it is no Exception, so that nothing on its way out handles it and goes on."""

    def __str__(self) -> str:
        return "its playbook or connection has ended"


@contextmanager
def tied_to(is_alive: Callable[[], bool]) -> Iterator[None]:
    """Raise Abandoned in the main thread, which this must be, as soon as `is_alive` says no."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(_INTERVAL_SECONDS):
            if not is_alive():
                signal.pthread_kill(main_thread, signal.SIGUSR1)
                return

    def abandon(*_signal: object) -> None:
        if not finished.is_set():
            finished.set()  # once, so that the way out is not cut short
            raise Abandoned

    if not is_alive():
        raise Abandoned
    main_thread, watcher = threading.get_ident(), threading.Thread(target=watch, daemon=True)
    # These would end the process at once, and leave its children running and its result unwritten.
    fatal = [number for number in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(number) == signal.SIG_DFL]
    before = {number: signal.signal(number, abandon) for number in (signal.SIGUSR1, *fatal)}
    watcher.start()
    try:
        with prompt_signals():
            yield
    finally:
        finished.set()
        watcher.join(1)
        for number, handler in before.items():
            signal.signal(number, handler)
