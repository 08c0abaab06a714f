"""Runs the engine with a task's settings.

Where the module would run on the controller, in the controller's own Python, the engine runs right here in Ansible's
worker. That saves packing the module and starting a second Python for each cluster, which costs more than a clean-up
with nothing to do. Everywhere else it runs as an ordinary module.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import ssl
import sys
from dataclasses import asdict

from ...module_utils._common.fields import Json
from ...module_utils._common.text import printable
from ...module_utils._engine.caller import FOR_THE_TERMINAL
from ...module_utils._engine.connect import Connections
from ...module_utils._engine.run import Run
from ...module_utils._engine.watchdog import Abandoned, tied_to
from ...module_utils._kube.kubeconfig import split_paths
from .ansible_internals import Task
from .progress import showing_progress
from .settings import Settings
from .sources import COLLECTION

# Both are loaded once, before Ansible forks a worker for each host. OpenSSL loads its algorithms on first use.
ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
with contextlib.suppress(ImportError):  # the engine says so
    import urllib3  # noqa: F401


def execute(task: Task, settings: Settings, shared: Connections | None = None) -> Json:
    # A worker has a session of its own, so what ends the playbook need not reach it.
    playbook = multiprocessing.parent_process()
    try:
        with tied_to(lambda: playbook is None or os.getppid() == playbook.pid):
            return _execute(task, settings, shared)
    except Abandoned:
        os._exit(1)  # nobody waits for a result, and Ansible would go on to the next item of a loop


def _execute(task: Task, settings: Settings, shared: Connections | None) -> Json:
    cleanup = settings.cleanup
    label = f"[{settings.caller.host}] {cleanup.name}"

    def say(text: str) -> None:
        for line in filter(str.strip, text.splitlines()):
            task.say(f"{label}: {printable(line)}")

    if _fits_in_worker(task):
        run = Run(cleanup, settings.options, {**os.environ, **task.environment}, settings.preview, settings.caller)
        with showing_progress(label, run.progress):
            return run.execute(say, shared)
    options = {name: value for name, value in settings.options.items() if value is not None}
    environment = {}
    if task.is_local and "KUBECONFIG" in os.environ:  # Ansible starts the module in the playbook's folder
        environment["KUBECONFIG"] = os.pathsep.join(map(os.path.abspath, split_paths(os.environ["KUBECONFIG"])))
    with showing_progress(label, lambda: "still running"):
        arguments = {**options, "_caller": asdict(settings.caller)}
        result = task.run_module(f"{COLLECTION}.{cleanup.name}", arguments, settings.preview, environment)
    say("".join(result.pop(FOR_THE_TERMINAL, ())))
    return result


def _fits_in_worker(task: Task) -> bool:
    if not task.is_local or task.needs_own_process:
        return False
    # macOS can crash a forked process that uses the network, and PYTHONPATH and the like need a new interpreter.
    if sys.platform != "linux" or any(name.startswith(("PYTHON", "SSL_CERT_")) for name in task.environment):
        return False
    variables = task.delegate_variables if task.delegate else task.variables
    return variables.get("ansible_python_interpreter") in (None, sys.executable)
