---
DOCUMENTATION:
  module: why
  short_description: Say what the policy will do to some objects, and why
  version_added: 2.0.0
  author: The fleetkeep maintainers (!UNKNOWN)
  description:
    - Asks each module that C(cleanup) would run, with the policy in the variables, and prints its verdict in plain sentences.
    - It only reads, and only the objects' namespaces where that gives the same verdict. It does not apply C(max_changes).
    - If there is no such object, it prints what the journals under C(fleetkeep_report_root) say of it.
    - An option that the task does not give is taken from the variable C(fleetkeep_why_OPTION).
  attributes:
    check_mode:
      description: It never writes.
      support: full
    diff_mode:
      description: There is nothing to show.
      support: none
  options:
    _caller:
      description: Private. The collection's action plugin sets it, and refuses it in a task.
      type: dict
  extends_documentation_fragment:
    - fleetkeep.k8s.options.why

EXAMPLES: |
  - name: What will happen to this Job?
    fleetkeep.k8s.why:
      name: etl/nightly-load-03
    vars:
      fleetkeep_job_reaper_default_ttl: 7 days

# `make specs` writes the rest from the table of options.
RETURN:
  msg:
    description: What was asked.
    returned: always
    type: str
    sample: 'Objects named etl/invoice-7: 1.'
  objects:
    description: Each object, with the C(verdicts) of the modules that look at it, and the C(sentences) that were
      printed.
    returned: always
    type: list
    sample:
      - api_version: batch/v1
        kind: Job
        namespace: etl
        name: invoice-7
        uid: 0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11
        verdicts:
          - module: job_reaper
            action: delete
            reason: ttl_expired
            detail: completed 2027-01-01T02:10:00Z, default_ttl '7 days'
        sentences:
          - 'The next run of job_reaper deletes it: completed 2027-01-01T02:10:00Z, default_ttl ''7 days''.'
  writes:
    description: If there is no such object, its past as M(fleetkeep.k8s.history) gives it.
    returned: always
    type: list
    sample: []
