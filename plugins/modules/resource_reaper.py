#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: resource_reaper
short_description: Delete objects of any kind at the end that an annotation or a rule gives them
description:
  - Deletes objects, running or not, whose annotation C(fleetkeep/max-age) (a duration from creation) or
    C(fleetkeep/expires) (a date or time) has passed, or else the TTL of the first rule that matches.
  - While a kind cannot be listed, nothing goes, unless O(ignore_referrers) names that kind.
  - CRDs, Nodes, PersistentVolumes, APIServices and the control plane's own Namespaces and objects are never deleted.
    Objects in C(kube-*) and C(openshift*) go only if O(namespaces) names that namespace exactly.
  - With O(namespaces) or O(namespace_selector), the only cluster-scoped objects in scope are the selected Namespaces.
version_added: 1.1.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
requirements:
  - jmespath >= 1.0.0, only for C(where), C(since) and O(janitor_rules_file)
extends_documentation_fragment:
  - fleetkeep.k8s.reaper
  - fleetkeep.k8s.engine
  - fleetkeep.k8s.engine.assess
  - kubernetes.core.k8s_auth_options
options:
  kinds:
    description:
      - The kinds on which to look for annotations, as C(plural.group) or globs. Rules add their own kinds.
      - A glob never makes Events, Leases, Secrets, claims, snapshots or a cluster-scoped kind due. Name those exactly.
    type: list
    elements: str
  exclude_kinds:
    description:
      - Kinds, as C(plural.group) or globs, that are never examined, whatever they are annotated with or a rule says.
      - They still go with their Namespace or their owner. A rule with C(ttl=forever) prevents that.
    type: list
    elements: str
    version_added: 2.0.0
  rules:
    description:
      - Lifetimes for objects that have no annotation. The first rule that matches an object decides.
      - A rule with C(ttl=forever) outranks annotations too, and adds no kind to those that are examined.
      - A rule may have its own C(include_owned), C(delete_data) and C(notice).
      - A rule has a unique C(name), C(kinds) and a C(ttl). It may also choose with C(namespaces),
        C(namespace_selector), C(label_selectors), C(names), C(where) and C(unused). All that it has must hold.
      - C(where) is a JMESPath expression that must be true of the object. If it fails on an object, that object stays.
      - C(since) is a JMESPath to the time at which the TTL starts, in place of creation. An object without that time
        does not match.
      - C(unused=true) holds for a ConfigMap, Secret or claim that nothing refers to. Outside check mode it needs
        O(notice).
    type: list
    elements: dict
  honor:
    description: Other tools whose marks count as ours do. Where several disagree, the latest end counts.
    type: list
    elements: str
    choices:
      kube-janitor: The annotations C(janitor/ttl) and C(janitor/expires).
      kyverno: The label C(cleanup.kyverno.io/ttl).
  janitor_rules_file:
    description: A file of kube-janitor's rules, as it is. They come after O(rules). It implies O(honor=kube-janitor).
    type: path
  ignore_referrers:
    description:
      - Kinds, as C(plural.group) or globs, that do not count as users for C(unused).
      - If one of them cannot be listed, that holds back no deletion but a Namespace's.
    type: list
    elements: str
"""

EXAMPLES = r"""
- name: Delete the namespaces of pull requests after three days
  fleetkeep.k8s.resource_reaper:
    rules:
      - {name: previews, kinds: [namespaces], names: [pr-*], ttl: 3 days}

- name: Delete the Notebooks that were stopped three months ago
  fleetkeep.k8s.resource_reaper:
    rules:
      - name: stopped
        kinds: [notebooks.kubeflow.org]
        since: metadata.annotations."kubeflow-resource-stopped"
        ttl: 90 days

- name: Honour our annotations and kube-janitor's, on Namespaces and on what is in them
  fleetkeep.k8s.resource_reaper:
    kinds: ["*", namespaces]
    honor: [kube-janitor]

- name: Ask which ConfigMaps and claims nothing uses, and what uses the others
  fleetkeep.k8s.resource_reaper:
    rules:
      - {name: unused, kinds: [configmaps, persistentvolumeclaims], unused: true, ttl: 30 days}
    explain: true
  check_mode: true
"""

RETURN = r""" # """

from functools import partial

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._reapers import pipeline
from ..module_utils._rules.assessment import assessable
from ..module_utils._rules.reaper_options import NEVER_EMPTY, OF_EVERY_REAPER, RESTRAINTS

CLEANUP = Cleanup(
    "resource_reaper",
    assessable("resource_reaper", partial(pipeline, "resource_reaper")),
    {
        **OF_EVERY_REAPER,
        "kinds": {"type": "list", "elements": "str"},
        "exclude_kinds": {"type": "list", "elements": "str"},
        "honor": {"type": "list", "elements": "str", "choices": ["kube-janitor", "kyverno"]},
        "janitor_rules_file": {"type": "path"},
        "ignore_referrers": {"type": "list", "elements": "str"},
    },
    preview_only=("as_of", "assess"),
    why_only_a_preview=lambda rules: getattr(rules, "why_only_a_preview", None),
    restraints=(*RESTRAINTS, "kinds", "exclude_kinds", "honor", "janitor_rules_file"),
    never_empty=(*NEVER_EMPTY, "kinds", "exclude_kinds", "honor", "janitor_rules_file"),
    switched_on_by=("kinds", "rules", "janitor_rules_file"),
    shares=("rules", "honor", "janitor_rules_file"),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
