"""S3 as a store, through boto3, which is imported only here and finds its own credentials and endpoint."""

from __future__ import annotations

import base64
import errno
import hashlib
import io
import os
import posixpath
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import cache
from typing import IO, Any

from ..errors import Failure, missing_libraries
from .store import Listing, R, StoreFailure, T

LATEST = "latest"
"""The one name that can be a link. It is an object that holds its folder's name."""
_THREADS = 16
_LONGEST_NAME = 1024
_TYPES = {".html": "text/html", ".json": "application/json"}
_lock = threading.Lock()


class S3:
    is_a_disk = False

    def locate(self, path: str) -> str:
        bucket, key = split(path)
        path = f"s3://{bucket}/{key}".rstrip("/")
        if posixpath.basename(key) == LATEST and self.has_file(path):
            with self.open(path) as link:
                name = link.read(_LONGEST_NAME).decode(errors="replace").strip()
            return posixpath.join(posixpath.dirname(path), posixpath.basename(name))
        return path

    def open(self, path: str) -> IO[bytes]:
        with _asking("read", path) as (client, place):
            return io.BufferedReader(_Body(client.get_object(**place)["Body"], path))

    def has_file(self, path: str) -> bool:
        return self.age(path) is not None

    def age(self, path: str) -> float | None:
        """In seconds, by the store's own clock. None if there is no such file."""
        try:
            with _asking("read", path) as (client, place):
                head = client.head_object(**place)
        except FileNotFoundError:
            return None
        now = parsedate_to_datetime(head["ResponseMetadata"]["HTTPHeaders"]["date"])
        return float((now - head["LastModified"]).total_seconds())

    def has_folder(self, path: str) -> bool:
        return any(self.listing(path))

    def listing(self, folder: str) -> Listing:
        files, folders = [], []
        with _asking("list", folder) as (client, place):
            prefix = f"{place['Key']}/".lstrip("/")
            pages = client.get_paginator("list_objects_v2").paginate(
                Bucket=place["Bucket"], Prefix=prefix, Delimiter="/"
            )
            for page in pages:
                files += [one["Key"].removeprefix(prefix) for one in page.get("Contents", ())]
                folders += [one["Prefix"].removeprefix(prefix).rstrip("/") for one in page.get("CommonPrefixes", ())]
        return Listing(*(sorted(set(names) - {"", ".", ".."}) for names in (files, folders)))

    def make_folder(self, path: str) -> None:
        """A folder is only the start of its files' names."""

    def check_writable(self, path: str, option: str) -> None:
        if not split(path)[1]:
            raise Failure(f"Cannot write `{option}` {path}: it is a bucket, and no file in one.")

    def write(self, contents: Mapping[str, Iterable[str]], mode: int = 0o666) -> None:
        for path, pieces in contents.items():
            _put(path, "".join(pieces).encode(errors="backslashreplace"))

    def create(self, path: str, data: bytes) -> bool:
        try:
            _put(path, data, IfNoneMatch="*")
        except FileExistsError:
            return False
        return True

    def remove(self, path: str) -> None:
        if self.has_file(path):
            raise Failure(f"{path} is there already, and fleetkeep removes nothing from a bucket. Choose another name.")

    def link(self, path: str, name: str) -> None:
        _put(path, f"{name}\n".encode())

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        with ThreadPoolExecutor(_THREADS) as pool:
            yield from pool.map(work, items)


def split(path: str) -> tuple[str, str]:
    """The bucket and the key."""
    bucket, *names = path.partition("://")[2].split("/")
    if not re.fullmatch(r"[\w.-]{3,255}", bucket) or ".." in names:
        # What stands in the bucket's place may be a login.
        raise Failure(
            "An address in S3 is s3://BUCKET/FOLDER. Give the server in the environment, as AWS_ENDPOINT_URL."
        )
    return bucket, "/".join(name for name in names if name not in ("", "."))


@cache
def preload() -> None:
    """Load boto3 and its description of S3, so that processes that are forked later need not. It sends nothing."""
    _session().client("s3", aws_access_key_id="none", aws_secret_access_key="none").close()


@cache
def _session() -> Any:
    try:
        import boto3
    except ImportError:
        raise missing_libraries("boto3") from None
    return boto3.Session()


@cache
def _client(_process: int) -> Any:
    """One for each process, because a fork must not share its parent's connections."""
    session = _session()
    from botocore.config import Config

    # Many stores lack the checksums that are boto3's default. All of them check Content-MD5.
    checksums = dict.fromkeys(("request_checksum_calculation", "response_checksum_validation"), "when_required")
    retries = {"mode": "standard", "total_max_attempts": 3}
    config = Config(
        connect_timeout=10, read_timeout=30, retries=retries, max_pool_connections=2 * _THREADS, **checksums
    )
    return session.client("s3", config=config)


def _put(path: str, data: bytes, **condition: str) -> None:
    digest = base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()
    kind = f"{_TYPES.get(posixpath.splitext(path)[1], 'text/plain')}; charset=utf-8"
    with _asking("write", path) as (client, place):
        client.put_object(**place, Body=data, ContentMD5=digest, ContentType=kind, **condition)


@contextmanager
def _asking(verb: str, path: str) -> Iterator[tuple[Any, dict[str, str]]]:
    bucket, key = split(path)
    try:
        with _lock:
            client = _client(os.getpid())
        yield client, {"Bucket": bucket, "Key": key}
    except Failure:
        raise
    except Exception as error:  # boto3's errors have no one base, and some are built in
        said = (getattr(error, "response", None) or {}).get("Error", {})
        if number := {"404": errno.ENOENT, "NoSuchKey": errno.ENOENT, "PreconditionFailed": errno.EEXIST}.get(
            said.get("Code")
        ):
            raise OSError(number, os.strerror(number)) from None
        cause = f"the store answered {said.get('Code')} ({said.get('Message')})" if said else str(error)
        raise StoreFailure(f"Cannot {verb} {path}: {cause.rstrip('.')[:300]}.") from None


class _Body(io.RawIOBase):
    """An answer that breaks off is a failure of the store, and not the end of the file."""

    def __init__(self, body: Any, path: str) -> None:
        self._body, self._path = body, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _asking("read", self._path):
            data = self._body.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._body.close()
        super().close()
