"""Sees to it that a signal's handler runs, whichever thread the kernel gave the signal to.

Python runs handlers on the main thread only, and does not wake it for a signal that another thread took. That often
happens when two come at once, as Ansible's SIGINT and SIGTERM do after Ctrl-C. The other threads would go on writing.
"""

from __future__ import annotations

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_NUDGE = signal.SIGURG  # ignored by default, so a late one does no harm
_AGAIN_AFTER_SECONDS = 0.1


@contextmanager
def prompt_signals() -> Iterator[None]:
    """For the main thread."""
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        waker = threading.Thread(target=_nudge, args=(reader, threading.get_ident()), daemon=True)
        handler = signal.signal(_NUDGE, lambda *_signal: None)
        descriptor = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
        try:
            waker.start()
            yield
        finally:
            signal.set_wakeup_fd(descriptor)
            writer.shutdown(socket.SHUT_WR)
            waker.join(1)
            signal.signal(_NUDGE, handler)


def _nudge(signals: socket.socket, main_thread: int) -> None:
    """After the first signal it keeps on, because a thread that is just falling asleep misses a nudge."""
    while True:
        try:
            numbers = signals.recv(256)
        except TimeoutError:
            pass
        else:
            if not numbers:
                return
            if set(numbers) == {_NUDGE}:
                continue
            signals.settimeout(_AGAIN_AFTER_SECONDS)
        signal.pthread_kill(main_thread, _NUDGE)
