"""What the tasks of one `ansible-playbook` share. Each runs in a process of its own, forked from the playbook's."""

from __future__ import annotations

import atexit
import contextlib
import fcntl
import hashlib
import os
import socket
from collections.abc import Iterator

from ansible import constants
from ansible.utils.display import Display

# Ansible makes this folder, with a random name, when it starts, and removes it when it exits.
_SCRATCH: str = constants.DEFAULT_LOCAL_TMP
ID = os.path.basename(_SCRATCH).removeprefix("ansible-local-")
# Ansible loads an action before it forks the worker for it, so the playbook's process holds both ends.
_SENDER, _NEVER_READ = socket.socketpair()
_SENDER.setblocking(False)


def keep_open(descriptor: int) -> None:
    """Keep a file, and so its lock, until the playbook and its workers have ended, however they do.

    A file that is on its way through a socket stays open for as long as the socket does.
    """
    with contextlib.suppress(OSError):  # the socket takes a few hundred. Any more stay open for their task
        socket.send_fds(_SENDER, [b"."], [descriptor])


def recall(*key: object) -> str | None:
    with contextlib.suppress(FileNotFoundError):
        return os.readlink(_path(key))
    return None


def remember(value: str, *key: object) -> bool:
    """False if another task has already remembered something under this key, which then stays."""
    with contextlib.suppress(FileExistsError):
        os.symlink(value, _path(key))
        return True
    return False


@contextlib.contextmanager
def exclusive() -> Iterator[None]:
    """Against the run's other tasks."""
    with open(_path(("lock",)), "wb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def scratch(*key: object) -> str:
    """A path that lasts as long as the run."""
    return _path(key)


def say_last(line: str) -> None:
    """After Ansible's own recap."""
    with open(_path(("last line",)), "w", encoding="utf-8") as file:
        file.write(line)


@atexit.register  # which runs in the playbook's process alone, and before Ansible removes the folder
def _say_last() -> None:
    with contextlib.suppress(FileNotFoundError), open(_path(("last line",)), encoding="utf-8") as file:
        Display().display(file.read())


def _path(key: tuple[object, ...]) -> str:
    return os.path.join(_SCRATCH, f"fleetkeep-{hashlib.sha256(ascii(key).encode()).hexdigest()}")
