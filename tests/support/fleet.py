"""Inventories and reports of fleet runs."""

import json
from dataclasses import dataclass

from tests.support.ansible import Ansible
from tools.lab.controlplane import free_port


def dead_config(cluster):
    return cluster.config(server=f"https://127.0.0.1:{free_port()}")


@dataclass
class Fleet:
    ansible: Ansible
    prefix: str

    def inventory(self, **configs):
        """A kubeconfig inventory with one host for each named kubeconfig, in this order."""
        for number, (name, config) in enumerate(configs.items()):
            context = {**config["contexts"][0], "name": name}
            self.ansible.write(f"kube/{number}.yml", {**config, "contexts": [context], "current-context": name})
        return self.ansible.write(
            "fleet.kubeconfig.yml", {"plugin": "fleetkeep.k8s.kubeconfig", "kubeconfigs": ["kube/*.yml"]}
        )

    def command(self, *flags, playbook="cleanup", **variables):
        """Of a playbook, in the test's namespaces. Variables are named without their `fleetkeep_`."""
        variables = {"namespaces": [f"{self.prefix}*"], **variables}
        extra = json.dumps({f"fleetkeep_{name}": value for name, value in variables.items()}, default=str)
        return "ansible-playbook", f"fleetkeep.k8s.{playbook}", *flags, "-e", extra

    def start(self, *flags, env=None, **variables):
        return self.ansible.start(*self.command(*flags, **variables), env=env)

    def run(self, *flags, env=None, **variables):
        done = self.ansible.run(*self.command(*flags, **variables), env=env)
        assert "Traceback" not in done.stdout, done.stdout
        return done

    def report_afterwards(self, folder):
        """Run the report role on a folder, and return its result."""
        return self.ansible.task("report", {"report_dir": folder})

    def latest(self):
        return max((self.ansible.folder / "fleetkeep-reports").iterdir(), key=lambda path: path.stat().st_mtime)

    def report(self, folder=None):
        """Each host's entry in report.json."""
        document = json.loads(((folder or self.latest()) / "report.json").read_text())
        return {cluster["name"]: cluster for cluster in document["clusters"]}

    def statuses(self, folder=None):
        return {name: cluster["status"] for name, cluster in self.report(folder).items()}

    def modules(self, host, folder=None):
        return {result["module"]: result for result in self.report(folder)[host]["results"]}
