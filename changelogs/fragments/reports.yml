---
minor_changes:
  - assess - new playbook. It says what the fleet holds and what each TTL would take, and writes a policy to start from.
  - The report's page shows what a patch writes, rules, owners and times. It has exact filters, one search over all lists,
    sorting, a CSV export, and a next step for each failure. Patches in results have ``edits``.
  - New variables ``fleetkeep_fail_on``, ``fleetkeep_webhook_on`` and ``fleetkeep_report_retention``. The report root has a link,
    ``latest``. ``deploy/prometheus`` has alert rules.
  - The terminal's table gives each module's changes, and at most 20 clusters. In the playbooks, a failed task prints a few
    lines and not its whole result.
bugfixes:
  - A real run that failed or deferred is called "Partly applied" or "Not applied". It was called "Applied".
  - On the report's page, every count opens exactly that many rows. Deferred and failed changes have a list of their own.
  - Messages name the option to change when no namespace matches ``namespace_selector``, when ``min_age`` holds a Job, and when
    the account may work in some namespaces only.
