"""deploy/prometheus/alerts.yml, with promtool and against the metrics of real runs."""

import re
import subprocess

import pytest

from tests.support.reports import write
from tools.collection import ROOT
from tools.lab import objects
from tools.lab.promtool import find


def promtool(*arguments, **how):
    done = subprocess.run([find(), *arguments], capture_output=True, text=True, **how)
    return done.returncode, done.stdout + done.stderr


def test_each_alert_fires_for_its_cause_and_for_no_other():
    status, said = promtool("test", "rules", ROOT / "tests/fixtures/alerts-test.yml")

    assert (status, "SUCCESS" in said) == (0, True), said


@pytest.mark.parametrize(("options", "at_cap"), [({"over_limit": "defer"}, 1), ({}, 1), ({"max_changes": 2}, 0)])
def test_a_real_run_has_the_metrics_that_the_alerts_read(api, keeper, ns, tmp_path, options, at_cap):
    for name in "ab":
        api.create(objects.job(ns, name, ttl="1h"))
    (results := tmp_path / "results/eu").mkdir(parents=True)
    keeper.run("job_reaper", **{"max_changes": 1, **options}, result_file=results / "job_reaper.json")
    write(tmp_path)
    metrics = (tmp_path / "metrics.prom").read_text()

    assert f'fleetkeep_module_at_cap{{cluster="eu",module="job_reaper",mode="applied"}} {at_cap}' in metrics
    assert promtool("check", "metrics", input=metrics) == (0, "")
    for name, labels in re.findall(
        r"(fleetkeep_\w+)(?:\{(.*?)\})?", (ROOT / "deploy/prometheus/alerts.yml").read_text()
    ):
        lines = [line for line in metrics.splitlines() if line.startswith(name)]
        assert any(all(pair in line for pair in re.findall(r'\w+="\w+"', labels)) for line in lines), name
