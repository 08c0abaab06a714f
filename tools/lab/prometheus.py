"""A real Prometheus on loopback, from conda-forge, with a history of Pods that used what they are said to."""

from __future__ import annotations

import itertools
import json
import struct
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import urllib3

from . import binaries
from .api import Json
from .controlplane import free_port
from .server import Server

Level = float | Callable[[float], float | None]
"""A constant, or a function of how many minutes ago it was, which gives None where nothing was scraped."""
_MINUTES_AHEAD = 8  # so that the series are still current when a slow test asks


class Series(NamedTuple):
    labels: dict[str, str]
    samples: Sequence[tuple[float, float]]
    """Each with its time, in seconds."""


def gauge(name: str, level: Level, minutes: int, **labels: str) -> Series:
    """A sample a minute."""
    now, of = time.time(), level if callable(level) else lambda _ago: level
    values = ((ago, of(ago)) for ago in range(minutes, -_MINUTES_AHEAD, -1))
    return Series({"__name__": name, **labels}, [(now - 60 * ago, value) for ago, value in values if value is not None])


def cpu(pod: Json, cores: Level = 0.004, minutes: int = 75, container: str = "main", **labels: str) -> Series:
    """As the kubelet's cAdvisor reports it."""
    names = {"namespace": pod["metadata"]["namespace"], "pod": pod["metadata"]["name"], "container": container}
    rates = gauge("container_cpu_usage_seconds_total", cores, minutes, **names, **{"cpu": "total", **labels})
    totals = itertools.accumulate(60 * rate for _time, rate in rates.samples)
    return rates._replace(samples=[(at, total) for (at, _rate), total in zip(rates.samples, totals, strict=True)])


def gpu(
    pod: Json,
    level: Level = 0,
    minutes: int = 75,
    number: int = 0,
    metric: str = "DCGM_FI_PROF_GR_ENGINE_ACTIVE",
    honor_labels: bool = False,
    **labels: str,
) -> Series:
    """As dcgm-exporter reports it."""
    own = {"namespace": pod["metadata"]["namespace"], "pod": pod["metadata"]["name"]}
    renamed = {"namespace": "gpu-operator", "pod": "dcgm-exporter-x", **{f"exported_{key}": own[key] for key in own}}
    card = {"gpu": str(number), "UUID": f"GPU-{own['pod']}-{number}"}
    return gauge(metric, level, minutes, **{**(own if honor_labels else renamed), **card, **labels})


class Prometheus(Server):
    def __init__(self, history: Iterable[Series], config: Json | None = None, flags: Sequence[str] = ()) -> None:
        self._history, self._config, self._flags = list(history), config or {}, flags
        self._pool = urllib3.PoolManager(retries=False, timeout=120)

    def _command(self, folder: Path) -> list[str]:
        program = binaries.from_conda_forge("prometheus", "prometheus>=2.33") / "prometheus"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        (config := folder / "config.json").write_text(json.dumps(self._config))
        flags = [f"--config.file={config}", f"--web.listen-address=127.0.0.1:{self.port}", *self._flags]
        flags += [f"--storage.tsdb.path={folder}/data", "--storage.tsdb.retention.time=1y"]
        flags += ["--storage.tsdb.min-block-duration=1y", "--web.enable-remote-write-receiver"]
        return [str(program), *flags]

    def query(self, text: str) -> list[Json]:
        answer = json.loads(self._pool.request("GET", f"{self.url}/api/v1/query", fields={"query": text}).data)
        return list(answer["data"]["result"])

    def queries_served(self) -> int:
        lines = self._pool.request("GET", f"{self.url}/metrics").data.decode().splitlines()
        counts = (one for one in lines if one.startswith("prometheus_http_requests_total") and '/v1/query"' in one)
        return sum(int(line.split()[-1]) for line in counts)

    def _answers(self) -> bool:
        try:
            if self._pool.request("GET", f"{self.url}/-/ready").status != 200:
                return False
        except urllib3.exceptions.HTTPError:
            return False
        self._load()
        return True

    def _load(self) -> None:
        """An empty Prometheus takes old samples, if they come in one request that begins with the oldest.

        promtool could do this too, but conda-forge has no build of it.
        """
        history = sorted((one for one in self._history if one.samples), key=lambda one: one.samples[0])
        message = b"".join(_field(1, b"".join(_encoded(one))) for one in history)
        # In Snappy's form, as one literal.
        body = _varint(len(message)) + (b"\xfc" + struct.pack("<I", len(message) - 1) + message if message else b"")
        answer = self._pool.request("POST", f"{self.url}/api/v1/write", body=body)
        if answer.status != 204:
            raise RuntimeError(f"Prometheus refused its history: {answer.data[:300]!r}")


def _encoded(series: Series) -> Iterator[bytes]:
    """The fields of remote write's TimeSeries."""
    for name, value in sorted(series.labels.items()):
        yield _field(1, _field(1, name.encode()) + _field(2, value.encode()))
    for seconds, level in series.samples:
        yield _field(2, struct.pack("<BdB", 0x09, level, 0x10) + _varint(int(seconds * 1000)))


def _field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
