"""Where files are kept. A file's path says in which store it is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, NamedTuple, Protocol, TypeVar

from ..errors import Failure

T = TypeVar("T")
R = TypeVar("R")


class StoreFailure(Failure):
    """The store does not answer, or refuses the account. That says nothing about any one file."""

    def __init__(self, message: str) -> None:
        super().__init__(message, reason="store_failed")


class Listing(NamedTuple):
    """Sorted names."""

    files: list[str]
    folders: list[str]


class Store(Protocol):
    """What is wrong with one file is an OSError."""

    is_a_disk: bool
    """Only there can a file be locked, appended to and removed."""

    def locate(self, path: str) -> str:
        """The path in full."""

    def open(self, path: str) -> IO[bytes]: ...

    def has_file(self, path: str) -> bool: ...

    def has_folder(self, path: str) -> bool: ...

    def listing(self, folder: str) -> Listing:
        """Empty if there is no such folder."""

    def make_folder(self, path: str) -> None: ...

    def check_writable(self, path: str, option: str) -> None:
        """As far as that can be told without writing."""

    def write(self, contents: Mapping[str, Iterable[str]], mode: int = 0o666) -> None:
        """Each path's text. No reader sees half of a file."""

    def create(self, path: str, data: bytes) -> bool:
        """A private file, unless there is one. It is on stable storage when this returns."""

    def remove(self, path: str) -> None:
        """If it is there."""

    def link(self, path: str, name: str) -> None:
        """Make the path lead to the folder of that name beside it."""

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, for work that waits for this store."""
