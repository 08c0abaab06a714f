"""Runs a module's engine in the test's own process, as the action plugin does in Ansible's worker."""

import importlib
import json
import os
import resource
import subprocess
import sys

from plugins.module_utils._common.errors import Mistakes
from plugins.module_utils._engine.caller import Caller
from plugins.module_utils._engine.run import Run
from plugins.plugin_utils._task.resolution import resolve
from plugins.plugin_utils._task.sources import TASK, Source
from tools.collection import ROOT


def cleanup_of(module):
    return importlib.import_module(f"plugins.modules.{module}").CLEANUP


def validated(module, options):
    """An option given as None is unset."""
    given = {name: value for name, value in json.loads(json.dumps(options, default=str)).items() if value is not None}
    with Mistakes() as mistakes:
        return resolve(module, [Source(TASK, given)], mistakes).values


def run_engine(module, options, *, check=False, env=None, **facts):
    environ = {**os.environ, **(env or {})}
    try:
        options = validated(module, options)
    except Mistakes as mistakes:
        return {"changed": False, "failed": True, "msg": str(mistakes)}
    return Run(cleanup_of(module), options, environ, check, Caller(with_diff=True, **facts)).execute(print)


def run_with_limit(module, options, folder, limit, most):
    """As an ordinary module, under a limit of `resource`, and with at most 20 seconds of processor time."""

    def restrict():
        resource.setrlimit(limit, (most, most))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    (folder / "arguments.json").write_text(json.dumps({"ANSIBLE_MODULE_ARGS": options}, default=str))
    command = [sys.executable, "-B", "-m", f"plugins.modules.{module}", folder / "arguments.json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, preexec_fn=restrict)
    assert done.stdout.strip(), done.stderr[-2000:]
    return json.loads(done.stdout)


def outcomes(result):
    assert "changes" in result, result
    return {entry["name"]: entry["outcome"] for entry in result["changes"]}


def reasons(entries):
    return {entry["name"]: entry["reason"] for entry in entries}


def changed_objects(result):
    return sorted((entry["action"], entry["kind"], entry["name"]) for entry in result["changes"])
