"""What the hosts of one playbook run know about each other.

Each host's tasks run in a process of their own, and reading every other host's variables would cost the square of the
fleet's size. So they leave notes in a folder, which Ansible removes when it exits.
"""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from urllib.parse import quote, unquote

from ansible import constants


class Board:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    @classmethod
    def create(cls) -> Board:
        return cls(tempfile.mkdtemp(prefix="fleetkeep-", dir=constants.DEFAULT_LOCAL_TMP))

    def post(self, topic: str, key: str, text: str = "") -> None:
        path = self._path(topic, key)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace")

    def read(self, topic: str, key: str) -> str | None:
        path = self._path(topic, key)
        return path.read_text(encoding="utf-8") if path.exists() else None

    def notes(self, topic: str) -> dict[str, str]:
        folder = self._path(topic, "any").parent
        keys = (unquote(name.removeprefix("_")) for name in sorted(os.listdir(folder))) if folder.exists() else ()
        return {key: self.read(topic, key) or "" for key in keys}

    def _path(self, topic: str, key: str) -> Path:
        return Path(self.folder, quote(topic, safe=""), f"_{quote(key, safe='')}")
