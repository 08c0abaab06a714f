"""A program that serves on loopback for as long as a `with` block lasts."""

from __future__ import annotations

import shutil
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TypeVar

from .api import wait_until
from .controlplane import spawn

_Self = TypeVar("_Self", bound="Server")


class Server(ABC):
    @abstractmethod
    def _command(self, folder: Path) -> list[str]:
        """`folder` is for its configuration and data."""

    @abstractmethod
    def _answers(self) -> bool:
        """Whether it is ready for use."""

    def __enter__(self: _Self) -> _Self:
        self._folder = Path(tempfile.mkdtemp(prefix="fleetkeep-"))
        self._process = spawn(self._command(self._folder), self._folder / "log")
        try:
            wait_until(self._is_ready, type(self).__name__)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _is_ready(self) -> bool:
        if self._process.poll() is not None:
            raise ChildProcessError(f"{type(self).__name__} exited:\n{(self._folder / 'log').read_text()[-2000:]}")
        return self._answers()
