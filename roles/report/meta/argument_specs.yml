---
# Written by `make specs` from the module's documentation. Change that, and not this file.
argument_specs:
  main:
    short_description: Write the report of a fleet run
    description: Runs M(fleetkeep.k8s.report) with options from variables, and registers C(_fleetkeep_report).
    author: The fleetkeep maintainers
    options:
      fleetkeep_report_report_dir:
        description:
          - The folder that holds C(results/), and into which the report is written.
          - By default the variable C(fleetkeep_report_dir), or else this run's folder under C(fleetkeep_report_root),
            or else a new C(fleetkeep-reports/<UTC time>) under the working directory.
        type: path
      fleetkeep_report_report_url:
        description:
          - The address at which a web server of yours shows C(fleetkeep_report_root) or, without a root, the report's
            folder. The output, the webhook's message and C(report_url) then link to the page.
          - By default the variable C(fleetkeep_report_url).
        type: str
      fleetkeep_report_clusters:
        description:
          - The hosts whose results are read. One that has none is shown as "nothing ran".
          - By default every host that has a file in the folder.
        type: list
        elements: str
      fleetkeep_report_not_reached:
        description:
          - Hosts that a rollout stopped before. Their results, which would be an earlier run's, are not read.
        type: list
        elements: str
      fleetkeep_report_failures:
        description:
          - A message for each host that failed outside a module, such as an unreachable one.
        type: dict
      fleetkeep_report_duplicates:
        description:
          - For each host that was left out as a duplicate, the first host that is the same cluster.
        type: dict
      fleetkeep_report_merge:
        description:
          - Paths or globs of other C(report.json) files, or of their folders, whose clusters are added to this
            report.
          - One that matches nothing, is damaged, is larger than 512 MiB or has a newer format fails the task, and
            nothing is written. So do two different runs of one module on one host.
        type: list
        elements: str
      fleetkeep_report_webhook_url:
        description:
          - A Slack-compatible incoming webhook for the summary. By default the variable C(fleetkeep_webhook_url).
          - The URL is a secret, and is in no result, message or file. A webhook that fails gives a warning.
        type: str
        no_log: true
      fleetkeep_report_webhook_on:
        description:
          - When to post. V(failure) is when a cluster failed or was not reached, or C(fail_on) is met. V(changes)
            is then too, and when there are changes. By default the variable C(fleetkeep_webhook_on).
          - The choices are V(always), V(changes), V(failure).
          - The default is V(always).
        type: str
      fleetkeep_report_fail_on:
        description:
          - Fail, once the report is written, if any cluster has one of these. By default the variable C(fleetkeep_fail_on).
          - The choices are V(changes), V(attention), V(deferred).
        type: list
        elements: str
      fleetkeep_report_retention:
        description:
          - Remove the runs' folders under C(fleetkeep_report_root) in which nothing has changed for this long.
            It must be at least a day.
          - Only folders that fleetkeep named and filled, that no run is using, and never after a preview. Unset
            keeps all.
        type: str
      fleetkeep_report:
        description: A mapping of the same options, by their own names. A variable of one option wins over it.
        type: raw
      fleetkeep_report_dir:
        description: The folder for results, plans, journals and the report.
        type: path
      fleetkeep_report_root:
        description: Without C(fleetkeep_report_dir), where a new folder is made for this run's roles.
        type: path
      fleetkeep_report_url:
        description: The address at which a web server shows C(fleetkeep_report_root), for a link to the page.
        type: str
      fleetkeep_webhook_url:
        description: A Slack-compatible incoming webhook for the summary. It is never shown.
        type: str
      fleetkeep_webhook_on:
        description: As C(fleetkeep_report_webhook_on), which wins.
        type: str
      fleetkeep_fail_on:
        description: As C(fleetkeep_report_fail_on), which wins.
        type: raw
