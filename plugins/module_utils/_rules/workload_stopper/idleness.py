"""Whether a workload is idle. No data is never idle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ..._common.durations import Duration
from ..._common.errors import Unreadable
from ..._common.times import NEVER, format_time
from ..._model.amounts import figure
from ..._model.decisions import Attention, Fault, Kept, Note, Verdict
from ..._model.objects import Obj
from ..._model.prometheus import Prometheus
from ..._model.view import View
from ..._policy.pods import Pod
from ..._policy.stop_state import Workload
from .utilization import CPU, GPU_METRICS, Use, Utilization, Window


class Question(NamedTuple):
    obj: Obj[Workload]
    pods: Sequence[Obj[Pod]]
    """Its running ones, of which it has some."""
    length: Duration
    gpu_below: float | None = None
    cpu_below: float | None = None


class Idleness:
    """One for a whole run, so that a Prometheus that has failed is not waited for again."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.source = Prometheus.of(options)
        self._gpu_below, self._cpu_below = options["gpu_below"], options["cpu_below"]
        self._usage: Utilization | None = None
        self._failure: Unreadable | None = None
        self._at = NEVER

    def measure(self, view: View, questions: Sequence[Question], at: datetime) -> Iterator[Note | Fault]:
        self._at, self._usage = at, None
        by_length: dict[int, list[Obj[Pod]]] = defaultdict(list)
        for one in questions:
            if not self._without_metrics(one):
                by_length[self._seconds(one)] += one.pods
        windows = [
            Window(seconds, {pod.namespace for pod in pods}, any(pod.facts.devices for pod in pods))
            for seconds, pods in by_length.items()
        ]
        try:
            self._usage = (
                Utilization(view, self.source, windows, at) if windows and self.source and not self._failure else None
            )
        except Unreadable as error:
            self._failure = Unreadable(f"{error} So nothing counts as idle.", reason=error.reason)
        if self._failure:
            yield Fault(self._failure)
        elif self._usage and not self._usage.has_cpu_series:
            advice = "Check that it scrapes the kubelets' cAdvisor, and `prometheus_labels`."
            yield Note(f"Prometheus has no series of {CPU}, so nothing counts as idle. {advice}", warning=True)

    def of(self, question: Question) -> str | Verdict:
        """How idle it is, or why it is not. It must have been measured."""
        obj, usage, seconds = question.obj, self._usage, self._seconds(question)
        if verdict := self._without_metrics(question):
            return verdict
        if not usage:
            return Kept(obj, "no_data", "Prometheus gave no usable answer")
        gpu_below = question.gpu_below or self._gpu_below
        cpu_below = question.cpu_below or self._cpu_below or obj.facts.kind.cpu_below
        cpus = {pod: usage.cpu(pod, seconds) for pod in question.pods}
        gpus = {pod: usage.gpus(pod, seconds) for pod in question.pods if pod.facts.devices}
        window = f"in the last {question.length.text}"
        for pod, cpu in cpus.items():
            if (peak := _peak(gpus.get(pod, ()))) >= gpu_below:
                return Kept(obj, "busy", f"a GPU of {pod} reached {figure(peak)}% {window}")
            if cpu.peak >= cpu_below:
                return Kept(obj, "busy", f"{pod} reached {figure(cpu.peak)} cores {window}")
        for pod, uses in gpus.items():
            if (known := sum(use.is_known for use in uses)) < pod.facts.devices:
                said = f"Prometheus has enough samples for {known} of the {pod.facts.devices} GPUs of {pod} {window}"
                advice = f"Check that dcgm-exporter names the Pod in {' or '.join(GPU_METRICS)}."
                return Attention(obj, "no_data", f"{said}, so it does not count as idle. {advice}")
        for pod, cpu in cpus.items():
            if not cpu.is_known:
                return Kept(obj, "no_data", f"Prometheus has too few samples of the CPU of {pod} {window}")
        most = [f"{figure(_peak([use for uses in gpus.values() for use in uses]))}% of a GPU"] if gpus else []
        most.append(f"{figure(round(_peak(list(cpus.values())), 3))} cores")
        return f"it used at most {' and '.join(most)} {window}"

    def _seconds(self, question: Question) -> int:
        return int(((question.length.after(self._at) or NEVER) - self._at).total_seconds())

    def _without_metrics(self, question: Question) -> Kept | None:
        obj, start = question.obj, self._at - timedelta(seconds=self._seconds(question))
        youngest = max(question.pods, key=lambda pod: started(obj, pod))
        if (time := started(obj, youngest)) > start:
            return Kept(obj, "too_young", f"{youngest} has run only since {format_time(time)}")
        if (active := obj.facts.active_at) and active > start:
            return Kept(obj, "busy", f"its controller saw it in use at {format_time(active)}")
        return None


def started(obj: Obj[Workload], pod: Obj[Pod]) -> datetime:
    """A Pod that outlived our stop, because someone took that back at once, counts from then."""
    return max(filter(None, (pod.facts.started, obj.facts.mark and obj.facts.mark.time)))


def _peak(uses: Sequence[Use]) -> float:
    return max((use.peak for use in uses), default=0)
