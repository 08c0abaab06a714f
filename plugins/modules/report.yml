---
DOCUMENTATION:
  module: report
  short_description: Write the report of a fleet run
  version_added: 1.0.0
  author: The fleetkeep maintainers (!UNKNOWN)
  description:
    - Reads the results that the collection's roles left in a folder, and writes C(report.html), C(report.json),
      C(report.md) and C(metrics.prom) there. Prints a short table, and can post it to a webhook.
    - Runs on the controller and contacts no cluster. Run it once, after all hosts have finished.
    - A cluster that failed does not fail this task. It is named in the report and in RV(failed_clusters).
    - An option that the task does not give is taken from the variable C(fleetkeep_report_OPTION).
    - A module that began and left no result has failed, and its changes are read from its journal.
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
  extends_documentation_fragment:
    - fleetkeep.k8s.options.report

EXAMPLES: |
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

# `make specs` writes the rest from the table of options.
RETURN:
  report_dir:
    description: The absolute path of the folder.
    returned: success
    type: str
    sample: /srv/fleetkeep/20270108T030000Z
  report_url:
    description: The address of C(report.html), or an empty string without O(report_url).
    returned: success
    type: str
    sample: https://reports.example.org/20270108T030000Z/report.html
  files:
    description: The report's files, and after an assessment C(suggested.yml).
    returned: success
    type: list
    sample:
      - /srv/fleetkeep/20270108T030000Z/report.html
      - /srv/fleetkeep/20270108T030000Z/report.json
      - /srv/fleetkeep/20270108T030000Z/report.md
      - /srv/fleetkeep/20270108T030000Z/metrics.prom
  table:
    description: The summary that was printed.
    returned: success
    type: str
    sample: 'Preview: nothing was changed. ...'
  failed_clusters:
    description: The hosts on which anything failed, or that were interrupted.
    returned: success
    type: list
    sample:
      - prod-us
  not_reached:
    description: The hosts that a rollout stopped before.
    returned: success
    type: list
    sample:
      - prod-ap
  clusters:
    description: For each host its status, mode and counts, and each module's number of changes.
    returned: success
    type: dict
    sample:
      prod-eu:
        status: ok
        mode: preview
        examined: 9310
        changes: 412
        kept: 8895
        attention: 3
        superseded: 0
        deferred: 0
        errors: 0
        unknown: 0
        planned: 412
        done: 0
        modules:
          job_reaper: 412
  drifted:
    description: For each host that has what O(fail_on) names, a message.
    returned: always
    type: dict
    sample:
      prod-eu: '`fleetkeep_fail_on` found 412 changes'
  removed:
    description: The folders that were removed for O(retention).
    returned: success
    type: list
    sample:
      - /srv/fleetkeep/20261008T030000Z
  webhook:
    description: V(sent), V(failed), V(none) if there is no URL, V(skipped) for O(webhook_on), or V(postponed) if
      another slice of the AWX job is still running, and will post.
    returned: success
    type: str
    sample: sent
