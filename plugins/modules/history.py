#!/usr/bin/python
# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: history
short_description: Look up when, why and by whom objects were changed
version_added: 1.1.0
author: The fleetkeep maintainers (!UNKNOWN)
description:
  - Searches the journals in the runs' folders, and prints each write with the command that restores a deletion.
  - Runs on the controller, contacts no cluster and writes nothing.
  - A damaged journal gives a warning. What it says before the damage is still found.
options:
  name:
    description:
      - Globs for names, such as V(invoice-*), or with a namespace, such as V(etl/invoice-*).
      - By default the variable C(fleetkeep_history_name). One of the two is required.
    type: list
    elements: str
  report_root:
    description:
      - The folder to search, at any depth. By default the variable C(fleetkeep_report_root), or else
        C(fleetkeep_report_dir), or else C(fleetkeep-reports) under the working directory.
    type: path
  limit:
    description: How many of the latest writes to give. 0 gives all. By default the variable C(fleetkeep_history_limit).
    type: int
    default: 50
attributes:
  action:
    description: Runs on the controller, as an action plugin.
    support: full
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Shows what changed in diff mode.
    support: none
"""

EXAMPLES = r"""
- name: Who deleted the invoice Jobs?
  fleetkeep.k8s.history:
    name: etl/invoice-*
    report_root: "{{ playbook_dir }}"
  register: invoices
"""

RETURN = r"""
writes:
  description: The writes, the oldest first.
  returned: success
  type: list
  elements: dict
  sample:
    - time: "2027-01-08T03:00:02Z"
      host: prod-eu
      server: https://prod-eu.example.org
      action: delete
      api_version: batch/v1
      kind: Job
      namespace: etl
      name: invoice-7
      uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
      outcome: done
      module: job_reaper
      reason: ttl_expired
      detail: completed 2027-01-01T02:10:00Z, default_ttl '7 days'
      actor: {kubernetes_user: "system:serviceaccount:automation:fleetkeep", local_user: runner}
      approved_plan_sha256: null
      run: 20270108T030001Z-5f1c22ab
      report_dir: /srv/fleetkeep/20270108T030000Z
      restore: ansible-playbook fleetkeep.k8s.restore --limit prod-eu -e ...
found:
  description: How many writes there are, whatever O(limit) is.
  returned: success
  type: int
damaged:
  description: A message for each journal or folder that could not be read to its end.
  returned: success
  type: list
  elements: str
"""
