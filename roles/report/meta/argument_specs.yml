---
argument_specs:
  main:
    short_description: Write the report of a fleet run
    description:
      - Runs M(fleetkeep.k8s.report) once, and hands its summary to AWX as the stats C(fleetkeep) and
        C(fleetkeep_last_report_dir).
      - A cluster that failed does not fail this role.
    author: The fleetkeep maintainers
    options:
      fleetkeep_report:
        description: The options of M(fleetkeep.k8s.report), which checks them.
        type: dict
      fleetkeep_report_dir:
        description: The folder that the other roles left their results in, and into which the report is written.
        type: path
      fleetkeep_webhook_url:
        description: A Slack-compatible incoming webhook for the summary. It is never shown.
        type: str
