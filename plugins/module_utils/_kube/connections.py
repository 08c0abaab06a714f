"""What our connections do unlike urllib3's: a request goes out in one piece, and the whole answer has a time limit."""

from __future__ import annotations

import http.client
import io
import time
from typing import Any


class _Deadline(io.RawIOBase):
    """Reads a socket until its timeout has passed in total. A plain timeout starts anew with every byte."""

    def __init__(self, sock: Any, file: Any) -> None:
        self._sock = sock
        self._file = file
        self._end = time.monotonic() + sock.gettimeout()
        self._begun = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._begun:  # most answers take one read, for which the socket's timeout is right
            remaining = self._end - time.monotonic()
            if remaining <= 0:
                raise TimeoutError("timed out")
            self._sock.settimeout(remaining)
        self._begun = True
        return int(self._file.readinto(buffer))

    def close(self) -> None:
        self._file.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(_Deadline(sock, self.fp.detach()))


def tuned(connection: Any) -> type:
    """A subclass of one of urllib3's connection classes."""

    class Connection(connection):
        response_class = _TimedResponse

        def request(self, *args: Any, **kwargs: Any) -> None:
            """Headers and body would be sent apart. That wakes the server twice, and our other threads too."""
            pieces: list[bytes] = []
            self.send: Any = pieces.append
            try:
                super().request(*args, **kwargs)
            finally:
                del self.send
            self.send(b"".join(pieces))

    return Connection
