---
DOCUMENTATION:
  module: history
  short_description: Look up when, why and by whom objects were changed
  version_added: 1.1.0
  author: The fleetkeep maintainers (!UNKNOWN)
  description:
    - Searches the journals in the runs' folders, and prints each write with the command that restores a deletion.
    - Runs on the controller, contacts no cluster and writes nothing.
    - An option that the task does not give is taken from the variable C(fleetkeep_history_OPTION).
    - Without a root, it searches C(fleetkeep_report_dir) if that is set. It searches at any depth.
    - A damaged journal gives a warning. What it says before the damage is still found.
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
  extends_documentation_fragment:
    - fleetkeep.k8s.options.history

EXAMPLES: |
  - name: Who deleted the invoice Jobs?
    fleetkeep.k8s.history:
      name: etl/invoice-*
      report_root: "{{ playbook_dir }}"
    register: invoices

# `make specs` writes the rest from the table of options.
RETURN:
  msg:
    description: What was searched.
    returned: always
    type: str
    sample: 'Writes to etl/invoice-7: 1. Journals under /srv/fleetkeep: 168.'
  writes:
    description: The writes, the oldest first.
    returned: success
    type: list
    sample:
      - time: '2027-01-08T03:00:02Z'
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
        rule: null
        actor:
          kubernetes_user: system:serviceaccount:automation:fleetkeep
          local_user: runner
        approved_plan_sha256: null
        run: 20270108T030001Z-5f1c22ab
        report_dir: /srv/fleetkeep/20270108T030000Z
        restore: 'ansible-playbook fleetkeep.k8s.restore --limit prod-eu -e ''{"fleetkeep_restore_dir": "/srv/fleetkeep/20270108T030000Z",
          "fleetkeep_restore_run": "20270108T030001Z-5f1c22ab", "fleetkeep_restore_names": ["etl/invoice-7"]}'''
  found:
    description: How many writes there are, whatever O(limit) is.
    returned: success
    type: int
    sample: 1
  damaged:
    description: A message for each journal or folder that could not be read to its end.
    returned: success
    type: list
    sample: []
