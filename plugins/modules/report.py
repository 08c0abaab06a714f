#!/usr/bin/python
# Copyright: The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: report
short_description: Write the report of a fleet run
version_added: 1.0.0
author: The fleetkeep maintainers (!UNKNOWN)
description:
  - Reads the results that the collection's roles left in a folder, and writes C(report.html), C(report.json),
    C(report.md) and C(metrics.prom) there. Prints a short table, and can post it to a webhook.
  - Runs on the controller and contacts no cluster. Run it once, after all hosts have finished.
  - A cluster that failed does not fail this task. It is named in the report and in RV(failed_clusters).
  - An option that the task does not give is taken from the variable C(fleetkeep_report_OPTION), or else from the
    mapping C(fleetkeep_report).
  - A module that began and left no result has failed, and its changes are read from its journal.
options:
  report_dir:
    description:
      - The folder that holds C(results/), and into which the report is written.
      - By default the variable C(fleetkeep_report_dir), or else this run's folder under
        C(fleetkeep_report_root), or else a new C(fleetkeep-reports/<UTC time>) under the working directory.
    type: path
  report_url:
    description:
      - The address at which a web server of yours shows C(fleetkeep_report_root) or, without a root, the report's
        folder. The output, the webhook's message and RV(report_url) then link to the page.
      - By default the variable C(fleetkeep_report_url).
    type: str
    version_added: 1.1.0
  clusters:
    description:
      - The hosts whose results are read. One that has none is shown as "nothing ran".
      - By default every host that has a file in the folder.
    type: list
    elements: str
  not_reached:
    description: Hosts that a rollout stopped before. Their results, which would be an earlier run's, are not read.
    type: list
    elements: str
  failures:
    description: A message for each host that failed outside a module, such as an unreachable one.
    type: dict
  duplicates:
    description: For each host that was left out as a duplicate, the first host that is the same cluster.
    type: dict
  merge:
    description:
      - Paths or globs of other C(report.json) files, or of their folders, whose clusters are added to this report.
      - One that matches nothing, is damaged, is larger than 512 MiB or has a newer format fails the task, and nothing
        is written. So do two different runs of one module on one host.
    type: list
    elements: path
  webhook_url:
    description:
      - A Slack-compatible incoming webhook for the summary. By default the variable C(fleetkeep_webhook_url).
      - The URL is a secret, and is in no result, message or file. A webhook that fails gives a warning.
    type: str
  webhook_on:
    description:
      - When to post. V(failure) is when a cluster failed or was not reached, or O(fail_on) is met. V(changes) is then
        too, and when there are changes. By default the variable C(fleetkeep_webhook_on).
    type: str
    choices: [always, changes, failure]
    default: always
    version_added: 1.1.0
  fail_on:
    description:
      - Fail, once the report is written, if any cluster has one of these. By default the variable C(fleetkeep_fail_on).
    type: list
    elements: str
    choices: [changes, attention, deferred]
    version_added: 1.1.0
  retention:
    description:
      - Remove the runs' folders under C(fleetkeep_report_root) in which nothing has changed for this long. It must be
        at least a day.
      - Only folders that fleetkeep named and filled, that no run is using, and never after a preview. Unset keeps all.
    type: str
    version_added: 1.1.0
attributes:
  action:
    description: Runs on the controller, as an action plugin.
    support: full
  check_mode:
    description: Can run in check mode.
    details: The files are written and the webhook is posted in check mode too, since a preview needs its report.
    support: full
  diff_mode:
    description: Shows what changed in diff mode.
    support: none
"""

EXAMPLES = r"""
- name: Write the report of the roles that ran with this folder
  fleetkeep.k8s.report:
    report_dir: /srv/fleetkeep/nightly
  run_once: true
  register: report

- name: Merge the reports of several runs
  fleetkeep.k8s.report:
    report_dir: /srv/fleetkeep/nightly
    merge:
      - /srv/fleetkeep/nightly/region-*
    webhook_url: "{{ vault_slack_webhook }}"
"""

RETURN = r"""
report_dir:
  description: The absolute path of the folder.
  returned: success
  type: str
report_url:
  description: The address of C(report.html), or an empty string without O(report_url).
  returned: success
  type: str
  version_added: 1.1.0
files:
  description: The paths of C(report.html), C(report.json), C(report.md) and C(metrics.prom), in this order, and
    after an assessment that of C(suggested.yml).
  returned: success
  type: list
  elements: str
table:
  description: The summary that was printed.
  returned: success
  type: str
failed_clusters:
  description: The hosts on which anything failed, or that were interrupted.
  returned: success
  type: list
  elements: str
not_reached:
  description: The hosts that a rollout stopped before.
  returned: success
  type: list
  elements: str
clusters:
  description: For each host its C(status), C(mode) and counts, and in C(modules) each module's number of changes.
  returned: success
  type: dict
  sample:
    prod-eu:
      status: ok
      mode: preview
      examined: 9310
      changes: 412
      planned: 412
      done: 0
      kept: 8895
      attention: 3
      superseded: 0
      deferred: 0
      errors: 0
      unknown: 0
      modules: {job_reaper: 412}
drifted:
  description: For each host that has what O(fail_on) names, a message.
  returned: always
  type: dict
  version_added: 1.1.0
removed:
  description: The folders that were removed for O(retention).
  returned: success
  type: list
  elements: str
  version_added: 1.1.0
webhook:
  description: V(sent), V(failed), V(none) if there is no webhook, V(skipped) for O(webhook_on), or
    V(postponed) if another slice of the AWX job is still running, and will post.
  returned: success
  type: str
"""
