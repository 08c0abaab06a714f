"""How much each Pod has used its CPUs and GPUs, from a few queries whose number does not grow with the Pods'."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from ..._common.errors import Unreadable
from ..._common.text import first_of
from ..._model.objects import Obj
from ..._model.prometheus import Prometheus, Series
from ..._model.view import View

CPU = "container_cpu_usage_seconds_total"
GPU_METRICS = {"DCGM_FI_PROF_GR_ENGINE_ACTIVE": 100, "DCGM_FI_DEV_GPU_UTIL": 1}
"""The better one first, each with what makes it a percentage."""

# cAdvisor repeats a Pod's total with an empty `container`. POD is the sandbox.
_NOT_THE_WORK = (
    *("", "POD", "istio-proxy", "linkerd-proxy", "kuma-sidecar", "consul-dataplane", "daprd", "queue-proxy"),
    *("oauth-proxy", "kube-rbac-proxy", "vault-agent", "cloud-sql-proxy"),
)
_RATE_SECONDS = 300
_ENOUGH_SAMPLES = 0.9
_LONGEST_FILTER = 1500  # characters. It stands several times in a URL
_OF_A_GPU = "gpu", "UUID", "GPU_I_ID"


@dataclass(slots=True)
class Use:
    """Of a Pod's CPUs together, or of one GPU."""

    peak: float = 0
    coverage: float = 0
    """The share of the window that has samples."""
    is_current: bool = False

    @property
    def is_known(self) -> bool:
        return self.coverage >= _ENOUGH_SAMPLES and self.is_current


class Window(NamedTuple):
    seconds: int
    namespaces: Collection[str | None]
    has_gpus: bool


class Utilization:
    def __init__(self, view: View, source: Prometheus, windows: Sequence[Window], at: datetime) -> None:
        """Raises Unreadable."""
        queries = {
            (window.seconds, metric): _query(metric, window, source.labels)
            for window in windows
            for metric in (CPU, *(GPU_METRICS if window.has_gpus else ()))
        }
        self._found: dict[tuple[object, ...], dict[tuple[str, ...], Use]] = defaultdict(lambda: defaultdict(Use))
        self.has_cpu_series = False
        for (seconds, metric), answer in zip(queries, view.metrics(source, list(queries.values()), at), strict=True):
            _refuse_several_clusters(answer)
            self.has_cpu_series |= metric == CPU and bool(answer)
            for series in answer:
                self._note(seconds, metric, series)

    def cpu(self, pod: Obj[Any], seconds: int) -> Use:
        return next(iter(self._of(pod, seconds, CPU).values()), Use())

    def gpus(self, pod: Obj[Any], seconds: int) -> list[Use]:
        """The second metric stands in where the first has gaps, but does not hide what the first has seen."""
        found: dict[tuple[str, ...], Use] = {}
        for metric in GPU_METRICS:
            for gpu, use in self._of(pod, seconds, metric).items():
                if not (first := found.get(gpu, Use())).is_known:
                    found[gpu] = Use(max(first.peak, use.peak), use.coverage, use.is_current)
        return list(found.values())

    def _of(self, pod: Obj[Any], seconds: int, metric: str) -> Mapping[tuple[str, ...], Use]:
        return self._found.get((seconds, metric, pod.namespace, pod.name), {})

    def _note(self, seconds: int, metric: str, series: Series) -> None:
        labels = series.labels
        if labels.get("stat") == "clusters" or math.isnan(series.value):
            return
        pod = (labels.get(f"exported_{key}") or labels.get(key) for key in ("namespace", "pod"))
        use = self._found[(seconds, metric, *pod)][tuple(labels.get(key, "") for key in _OF_A_GPU)]
        if labels.get("stat") == "steps":
            length, step = _subquery(metric, seconds)
            use.coverage = series.value / (length // step)
        else:
            use.peak = max(use.peak, series.value * GPU_METRICS.get(metric, 1))
            use.is_current |= labels.get("stat") == "now"


def _subquery(metric: str, seconds: int) -> tuple[int, int]:
    """Its range and its step. A rate looks back, and must not reach the Pod that had the name before."""
    return seconds - _RATE_SECONDS * (metric == CPU), min(max(seconds // 480, 60), _RATE_SECONDS - 60)


def _query(metric: str, window: Window, labels: Mapping[str, str]) -> str:
    """The label `stat` tells its parts apart."""
    matchers = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in labels.items()]
    names = "|".join(sorted(map(str, window.namespaces)))  # they are DNS labels, and so no patterns
    places = json.dumps(names if len(names) <= _LONGEST_FILTER else ".+")

    def selected(*more: str) -> str:
        return f"{metric}{{{','.join([*matchers, *more])}}}"

    def of_gpus(over: Callable[[str], str]) -> str:
        """dcgm-exporter's own `pod` and `namespace` are renamed when it is scraped, unless with `honorLabels`."""
        forms = {"exported_": 'exported_pod!=""', "": 'exported_pod=""'}
        return " or ".join(
            f"max by ({prefix}namespace,{prefix}pod,{','.join(_OF_A_GPU)})"
            f"({over(selected(form, f'{prefix}namespace=~{places}'))} >= 0)"
            for prefix, form in forms.items()
        )

    steps = "[{}s:{}s]".format(*_subquery(metric, window.seconds))
    if metric == CPU:
        counters = selected(f"namespace=~{places}", f"container!~{json.dumps('|'.join(_NOT_THE_WORK))}")
        # `max`, because a node may be scraped twice.
        rates = f"max by (namespace,pod,container)(sum without (cpu)(rate({counters}[{_RATE_SECONDS}s])))"
        now = f"sum by (namespace,pod)({rates})"
        peak = f"max_over_time(({now}){steps})"
    else:
        now, peak = of_gpus(str), of_gpus(lambda gauges: f"max_over_time({gauges}[{window.seconds}s])")
    parts = {
        "now": now,
        "peak": peak,
        "steps": f"count_over_time(({now}){steps})",
        "clusters": f"count by (cluster)({selected()})",
    }
    return " or ".join(f'label_replace({part},"stat","{stat}","","")' for stat, part in parts.items())


def _refuse_several_clusters(answer: Sequence[Series]) -> None:
    names = sorted(one.labels.get("cluster", "(none)")[:80] for one in answer if one.labels.get("stat") == "clusters")
    if len(names) > 1:
        raise Unreadable(
            f"Prometheus has series of several clusters: {first_of(names, 5)}. Another's Pod of the same name could "
            "pass for this one's. Choose this cluster's with `prometheus_labels`, such as {cluster: prod-eu}.",
            reason="no_metrics",
        )
