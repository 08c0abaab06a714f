---
# Written by `make specs` from the table of options. Change that, and not this file.
argument_specs:
  main:
    short_description: Write the report of a fleet run
    description: Runs M(fleetkeep.k8s.report) with options from variables, and registers C(_fleetkeep_report).
    author: The fleetkeep maintainers
    options:
      fleetkeep_report_report_dir:
        description:
          - The run's folder, which holds its results, plans, journals and report. It can be an C(s3://) address.
          - Unset means a folder under C(fleetkeep_report_root) or, without that, under C(fleetkeep-reports).
        type: path
      fleetkeep_report_report_url:
        description:
          - The address at which a web server of yours shows C(fleetkeep_report_root) or, without a root, the run's
            folder. The output and the webhook's message then link to the page.
        type: str
      fleetkeep_report_clusters:
        description:
          - The hosts whose results are read. One that has none is shown as "nothing ran". Unset means every host
            that has a file in the folder.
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
          - For each host that was left out as a duplicate, the host that is the same cluster.
        type: dict
      fleetkeep_report_merge:
        description:
          - Paths or globs of other C(report.json) files, or of their folders, whose clusters are added.
          - One that matches nothing, is damaged, is larger than 512 MiB or has a newer format fails the task, and
            nothing is written. So do two different runs of one module on one host.
        type: list
        elements: str
      fleetkeep_report_webhook_url:
        description:
          - A Slack-compatible incoming webhook for the summary. One that fails gives a warning.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_report_notify_url:
        description:
          - Any URL of Apprise's, for the summary. One that fails gives a warning. It needs the library apprise.
          - It is in no result, message or file.
        type: str
        no_log: true
      fleetkeep_report_webhook_on:
        description:
          - When to post to those two.
          - The choices are V(always), V(changes), V(failure).
          - The default is V(always).
        type: str
      fleetkeep_report_fail_on:
        description:
          - Fail, once the report is written, if any cluster has one of these.
          - The choices are V(changes), V(attention), V(deferred).
        type: list
        elements: str
      fleetkeep_report_prices:
        description:
          - 'For the estimates of money: C(gpu), C(cpu) and C(memory) (a GiB) for an hour, C(storage) (a GiB) for
            a month, and the C(currency).'
          - Those that are left out are V(0.95), V(0.031611), V(0.004237) and V(0.04) US dollars.
        type: dict
      fleetkeep_report_retention:
        description:
          - Remove the runs' folders under C(fleetkeep_report_root) in which nothing has changed for this long.
            It must be at least a day. Unset keeps all.
          - 'Only folders that fleetkeep named and filled, that no run is using, and never after a preview. In S3
            it fails: give the bucket a lifecycle rule.'
        type: str
      fleetkeep_report_dir:
        description: As C(fleetkeep_report_report_dir), for all modules that have it.
        type: path
      fleetkeep_report_url:
        description: As C(fleetkeep_report_report_url), for all modules that have it.
        type: str
      fleetkeep_webhook_url:
        description: As C(fleetkeep_report_webhook_url), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_notify_url:
        description: As C(fleetkeep_report_notify_url), for all modules that have it.
        type: str
        no_log: true
      fleetkeep_webhook_on:
        description: As C(fleetkeep_report_webhook_on), for all modules that have it.
        type: str
      fleetkeep_fail_on:
        description: As C(fleetkeep_report_fail_on), for all modules that have it.
        type: list
        elements: str
      fleetkeep_prices:
        description: As C(fleetkeep_report_prices), for all modules that have it.
        type: dict
