"""Runs Ansible's commands on the installed collection, in a test's own folder."""

import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

AS_A_MODULE = {"environment": {"PYTHONHASHSEED": "0"}}
both_ways = pytest.mark.parametrize("keywords", [{}, AS_A_MODULE], ids=["in the worker", "as a module"])
LONG_TIMEOUT = 600  # for a task that `Ansible.time_out` ends


class _Process(subprocess.Popen):
    def __exit__(self, error_type, *details):
        if error_type:  # a test that has failed must not wait for a playbook that is stalled
            self.kill()
        return super().__exit__(error_type, *details)

    def signal_worker(self, number):
        """The worker is the youngest child."""
        threads = Path(f"/proc/{self.pid}/task").iterdir()
        os.kill(max(int(pid) for thread in threads for pid in (thread / "children").read_text().split()), number)


@dataclass
class Ansible:
    env: dict
    folder: Path
    _latest: _Process | None = None

    def start(self, *command, env=None):
        """Start a command, with stderr joined to stdout."""
        self._latest = _Process(
            [str(part) for part in command],
            cwd=self.folder,
            env={**self.env, **{name: str(value) for name, value in (env or {}).items()}},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        return self._latest

    def time_out(self):
        """Ring the alarm of the running task's timeout now. A short timeout would ring too early on busy cores."""
        self._latest.signal_worker(signal.SIGALRM)

    def run(self, *command, env=None):
        """Run a command to its end. The result has `returncode` and `stdout`."""
        with self.start(*command, env=env) as process:
            try:
                output, _ = process.communicate(timeout=300)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, output)

    def write(self, name, content):
        """Write text, or anything else as YAML."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str):
            content = yaml.safe_dump(json.loads(json.dumps(content, default=str)), sort_keys=False)
        path.write_text(content)
        return path

    def play(self, tasks, *flags, env=None, **keywords):
        """Run tasks in a play, on localhost unless `hosts` says otherwise."""
        path = self.write("play.yml", [{"hosts": "localhost", "gather_facts": False, **keywords, "tasks": tasks}])
        return self.run("ansible-playbook", path, *flags, env=env)

    def task(self, module, options, *flags, env=None, **keywords):
        """Run one of the collection's modules. Returns its registered result, with the terminal's text as `output`."""
        step = {f"fleetkeep.k8s.{module}": options, "register": "result", "ignore_errors": True}
        result, output = self._saving("result", "registered.json", [step], flags, env, keywords)
        return {**result, "output": output}

    def results(self, tasks, *flags, env=None, **keywords):
        """Run several tasks in one play, which is much quicker than one each."""
        steps = [{**task, "register": f"r{n}", "ignore_errors": True} for n, task in enumerate(tasks)]
        names = ", ".join(f"r{n}" for n in range(len(tasks)))
        results, output = self._saving(f"[{names}]", "results.json", steps, flags, env, keywords)
        assert "DEPRECATION" not in output, output
        return results, output

    def saving(self, expression, tasks, *flags, env=None, **keywords):
        return self._saving(expression, "saved.json", tasks, flags, env, keywords)

    def _saving(self, expression, name, tasks, flags, env, keywords):
        """Run tasks. Returns the expression's value after them, and the terminal's text."""
        saved = self.folder / name
        saved.unlink(missing_ok=True)
        save = {"save": {"dest": saved, "content": f"{{{{ {expression} | to_json }}}}"}, "tags": ["always"]}
        env = {"ANSIBLE_ACTION_PLUGINS": Path(__file__).parent / "action_plugins", **(env or {})}
        done = self.play([*tasks, save], *flags, env=env, **keywords)
        assert done.returncode == 0, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return json.loads(saved.read_text()), done.stdout


def one_line(text):
    """Ansible wraps its warnings and errors."""
    return " ".join(text.split())
