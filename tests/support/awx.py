"""Launches jobs from recorded definitions, as AWX 24 does: through ansible-runner's transmit, worker and process.

The facts are from awx/main: tasks/jobs.py (a job's files and arguments), models/credential (injectors),
models/mixins.py (surveys), models/workflow.py (artifacts) and models/jobs.py (slices), and were seen on AWX 24.6.1.
"""

import itertools
import json
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from types import SimpleNamespace

import yaml
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tools.collection import ROOT

_numbers = itertools.count(1)
_SHOWN_OF_AN_EVENT = 1024


@dataclass
class Job:
    status: str
    output: str
    artifacts: dict
    shown: list
    """The text of each event, as far as AWX shows it."""


class _Unsafe(yaml.SafeDumper):
    """AWX marks text from a launch, so that Ansible never evaluates it."""


_Unsafe.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


class Awx:
    def __init__(self, ansible, calls, bearer_tokens=None):
        """`bearer_tokens` are the inputs of existing credentials of AWX's own Kubernetes type, by name."""
        self._ansible = ansible
        self.calls = calls
        self._bearer_tokens = bearer_tokens or {}
        self.inventory = self._inventory()

    def launch(self, name, answers=None, limit=None, *, form=True):
        template = self.calls.one("job_template", name)
        return self._sliced(template, _answered(template, answers or {}, form), limit)

    def workflow(self, answers=None, limit=None):
        """Yields each node's job as it ends, and None at an approval. Going on approves."""
        (workflow,) = self.calls.all("workflow_job_template")
        assert workflow["ask_limit_on_launch"] or not limit
        nodes = {node["identifier"]: node for node in self.calls.all("workflow_job_template_node")}
        links = {name: (node.get("always_nodes", []), node.get("success_nodes", [])) for name, node in nodes.items()}
        later = {name for always, success in links.values() for name in always + success}
        ready, artifacts = list(nodes.keys() - later), {}
        variables = {**_answered(workflow, answers or {}), **_within(workflow["name"])}
        while ready:
            (name,) = ready
            node, job = nodes[name], None
            if "approval_node" not in node:
                template = self.calls.one("job_template", node["unified_job_template"])
                job = self._sliced(template, {**artifacts, **variables}, limit)
                artifacts.update(job.artifacts)
            yield job
            always, success = links[name]
            ready = always + (success if not job or job.status == "successful" else [])

    def _sliced(self, template, variables, limit):
        """Slices are the steps of a workflow job that has the template's name. They run in turn here."""
        hosts, count = self.inventory["all"]["hosts"], int(template["job_slice_count"])
        if (count := min(count, len(hosts))) == 1:
            return self.job(template, variables, hosts, limit)
        variables = {**variables, **_within(template["name"])}
        jobs = [self.job(template, variables, hosts[first::count], limit) for first in range(count)]
        return Job(
            "successful" if all(job.status == "successful" for job in jobs) else "failed",
            "".join(job.output for job in jobs),
            {name: value for job in jobs for name, value in job.artifacts.items()},
            [text for job in jobs for text in job.shown],
        )

    def job(self, template, variables, hosts, limit=None):
        assert template["ask_limit_on_launch"] or not limit
        variables = {**variables, "awx_job_id": next(_numbers), "awx_job_template_name": template["name"]}
        inventory = {**self.inventory, "all": {**self.inventory["all"], "hosts": hosts}}
        sent, worker, received = self._folders("sent", "worker", "received")
        shutil.copytree(ROOT / "deploy", sent / "project/deploy")
        (sent / "inventory").mkdir()
        (sent / "inventory/hosts").write_text(f"#! /usr/bin/env python3\nprint({json.dumps(inventory)!r})\n")
        (sent / "inventory/hosts").chmod(0o700)
        env, arguments = self._inject(template["credentials"], sent, worker)
        arguments += [
            "-u",
            "root",
            *["--check"] * (template["job_type"] == "check"),
            *["--diff"] * template["diff_mode"],
        ]
        arguments += ["-l", limit] * bool(limit)
        arguments += [f"--skip-tags={template['skip_tags']}"] if template["skip_tags"] else []
        (sent / "env/cmdline").write_text(shlex.join(arguments))
        (sent / "env/envvars").write_text(json.dumps(env))
        (sent / "env/extravars").write_text(yaml.dump({**template["extra_vars"], **variables}, Dumper=_Unsafe))
        stages = [
            ["transmit", str(sent), "--playbook", template["playbook"]],
            ["worker", "--private-data-dir", str(worker)],
            ["process", str(received), "--ident", "job"],
        ]
        pipeline = " | ".join(shlex.join(["ansible-runner", *stage]) for stage in stages)
        done = subprocess.run(
            pipeline, shell=True, env=self._ansible.env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        events = [json.loads(path.read_text()) for path in received.glob("artifacts/job/job_events/*.json")]
        assert events, done.stdout + done.stderr
        stats = [event["event_data"] for event in events if event["event"] == "playbook_on_stats"]
        (status,) = worker.glob("artifacts/*/status")
        shown = [event["stdout"][:_SHOWN_OF_AN_EVENT] for event in sorted(events, key=lambda event: event["counter"])]
        artifacts = stats[0]["artifact_data"] if stats else {}
        job = Job(status.read_text(), done.stdout + json.dumps(events), artifacts, shown)
        shutil.rmtree(worker)  # a job's disk goes with it
        return job

    def _inventory(self):
        (inventory,) = self.calls.all("inventory")
        hosts = {host["name"]: host["variables"] for host in self.calls.all("host")}
        for source in self.calls.all("inventory_source"):
            (folder,) = self._folders("update")
            env, _arguments = self._inject([source["credential"]], folder, folder)
            listing = ["--list", "--export", "-i", ROOT / source["source_path"], "--output", folder / "output.json"]
            done = self._ansible.run("ansible-inventory", *listing, env=env)
            assert done.returncode == 0, done.stdout
            hosts.update(json.loads((folder / "output.json").read_text())["_meta"]["hostvars"])
            shutil.rmtree(folder)
        return {"all": {"hosts": sorted(hosts), "vars": inventory["variables"]}, "_meta": {"hostvars": hosts}}

    def _inject(self, credentials, folder, seen_as):
        """The environment and arguments that credentials give a job. Their files get new names each time."""
        (folder / "env").mkdir()
        env, arguments = {}, []

        def write(text):
            name = f"env/tmp{next(_numbers)}"
            (folder / name).write_text(text)
            return str(seen_as / name)

        for name in credentials:
            if inputs := self._bearer_tokens.get(name):
                env.update(K8S_AUTH_HOST=inputs["host"], K8S_AUTH_API_KEY=inputs["bearer_token"])
                env.update(K8S_AUTH_VERIFY_SSL="True", K8S_AUTH_SSL_CA_CERT=write(inputs["ssl_ca_cert"]))
                continue
            credential = self.calls.one("credential", name)
            injectors = self.calls.one("credential_type", credential["credential_type"])["injectors"]
            files = _rendered(injectors.get("file", {}), credential["inputs"])
            known = {**credential["inputs"], "tower": SimpleNamespace(filename=files and write(files["template"]))}
            env.update(_rendered(injectors.get("env", {}), known))
            if variables := _rendered(injectors.get("extra_vars", {}), known):
                arguments += ["-e", f"@{write(yaml.dump(variables, Dumper=_Unsafe))}"]
        return env, arguments

    def _folders(self, *names):
        job = self._ansible.folder / f"job-{next(_numbers)}"
        for name in names:
            (job / name).mkdir(parents=True)
        return [job / name for name in names]


def _rendered(templates, known):
    return {key: ImmutableSandboxedEnvironment().from_string(text).render(known) for key, text in templates.items()}


def _within(workflow):
    return {"awx_workflow_job_id": next(_numbers), "awx_workflow_job_name": workflow}


def _answered(template, answers, form=True):
    """A survey's variables. The form sends an empty string for a question that was left open, and the API nothing."""
    questions = template["survey_spec"]["spec"] if template["survey_enabled"] else []
    assert answers.keys() <= {question["variable"] for question in questions}
    variables = {}
    for question in questions:
        name = question["variable"]
        # A default does not excuse a launch through the API from a required question.
        assert not question["required"] or answers.get(name, form and question.get("default"))
        if form or name in answers or "default" in question:
            variables[name] = answer = answers.get(name, question.get("default", ""))
            assert isinstance(answer, str)
            assert answer in question.get("choices", [answer])
    return variables
