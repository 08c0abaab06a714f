# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: kubeconfig
short_description: Make a host of each context in kubeconfig files
version_added: 1.0.0
author: The fleetkeep maintainers (!UNKNOWN)
description:
  - Makes one Ansible host of each kubeconfig context, so that forks, C(serial), C(--limit) and AWX job slicing work
    on clusters.
  - The name of the inventory file must end in C(kubeconfig.yml) or C(kubeconfig.yaml).
  - Contacts no cluster, runs no credential plugin and puts no credential into a variable.
  - A host is named after its context, with C(_) for what C(--limit) cannot take. An EKS ARN becomes
    C(eks_ACCOUNT_REGION_NAME).
  - Each host has C(fleetkeep_kubeconfig) and C(fleetkeep_context), which name its cluster, and for grouping
    C(kubeconfig_context), C(kubeconfig_cluster), C(kubeconfig_server), C(kubeconfig_namespace),
    C(kubeconfig_provider) and C(kubeconfig_current).
extends_documentation_fragment:
  - ansible.builtin.constructed
options:
  plugin:
    description: The name of this plugin.
    type: str
    required: true
    choices: [fleetkeep.k8s.kubeconfig]
  kubeconfigs:
    description:
      - Paths or globs of kubeconfig files, each of which is read by itself. C(~) and C($NAME) are expanded, and
        relative paths start at the folder of the inventory file.
      - By default the files of E(KUBECONFIG), merged as kubectl merges them, or else C(~/.kube/config).
    type: list
    elements: str
  include:
    description:
      - Names or shell globs, compared with the name of each context and of its host. By default, every context.
      - One that matches nothing is an error.
    type: list
    elements: str
  exclude:
    description:
      - Names or shell globs of contexts or hosts to leave out. Wins over O(include).
      - One that matches nothing is a warning.
    type: list
    elements: str
"""

EXAMPLES = r"""
# fleet.kubeconfig.yml
plugin: fleetkeep.k8s.kubeconfig
kubeconfigs:
  - ~/.kube/config
  - clusters/*.yaml
exclude:
  - kind-*
groups:
  production: "'prod' in fleetkeep_context"
keyed_groups:
  - key: kubeconfig_provider
    prefix: provider
"""

from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError

from ..module_utils._common.errors import Failure
from ..plugin_utils._inventory.contexts import Context
from ..plugin_utils._inventory.hosts import find_hosts
from ..plugin_utils._task.ansible_internals import Inventory


class InventoryModule(Inventory):
    NAME = "fleetkeep.k8s.kubeconfig"

    def verify_file(self, path: str) -> bool:
        return path.endswith(("kubeconfig.yml", "kubeconfig.yaml")) and bool(super().verify_file(path))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        settings = self.read_settings(path)
        try:
            hosts = find_hosts(settings, path, lambda text: self.display.warning(f"{path}: {text}"))
            for host, source in hosts.items():
                self._refuse_other_cluster(host, source)
        except Failure as error:
            problem = str(error)
        else:
            return self._add_all(hosts)
        raise AnsibleParserError(problem)

    def _refuse_other_cluster(self, host: str, source: Context) -> None:
        """Ansible would merge two hosts of one name, and one of the clusters would silently drop out."""
        earlier = self.inventory.hosts[host].vars if host in self.inventory.hosts else {}
        for name, value in (("fleetkeep_kubeconfig", source.config.source), ("fleetkeep_context", source.context)):
            if earlier.get(name, value) != value:
                raise Failure(
                    f"Another inventory source has a host {host} with another {name}. "
                    "List both kubeconfigs in one inventory file, which keeps their names distinct, or exclude one."
                )

    def _add_all(self, hosts: dict[str, Context]) -> None:
        new = [host for host in hosts if host not in self.inventory.hosts]
        try:
            for host, source in hosts.items():
                self._add(host, source)
        except AnsibleError:
            # Ansible only warns about a source that fails, and would go on with half of the fleet.
            for host in new:
                if host in self.inventory.hosts:
                    self.inventory.remove_host(self.inventory.hosts[host])
            raise

    def _add(self, host: str, source: Context) -> None:
        self.inventory.add_host(host)
        for name, value in source.variables().items():
            self.set_text(host, name, value)
        self.construct(host)
        # Tasks refuse a context other than the one that the host was made for, which `compose` may have chosen.
        self.inventory.set_variable(host, "kubeconfig_context", self.inventory.get_host(host).vars["fleetkeep_context"])
