---
# Alert rules for a fleet that is cleaned every hour. They read metrics.prom, and leave previews out.
groups:
  - name: fleetkeep
    rules:
      # It looks back, because a preview's metrics can take the place of a run's, and a cluster can drop out of the file.
      - alert: FleetkeepNoRecentRun
        expr: >-
          time() - max by (cluster) (max_over_time(fleetkeep_module_start_timestamp_seconds{mode="applied"}[2d])) > 3 * 3600
          or absent_over_time(fleetkeep_report_timestamp_seconds[3h])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: fleetkeep has not cleaned {{ or $labels.cluster "any cluster" }} for three hours.
          description: Check the schedule, and that metrics.prom still reaches Prometheus.

      - alert: FleetkeepClusterFailing
        expr: max by (cluster) (fleetkeep_cluster_status{status=~"failed|interrupted|not_reached"}) == 1
        for: 90m # two runs in a row
        labels: {severity: warning}
        annotations:
          summary: fleetkeep keeps failing on {{ $labels.cluster }}.
          description: The latest report.html has the cause, and what to do.

      - alert: FleetkeepAtCap
        expr: max by (cluster, module) (fleetkeep_module_at_cap{mode="applied"}) == 1
        for: 90m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.module }} on {{ $labels.cluster }} has more to delete than max_changes allows."
          description: Preview the run. If all of it should go, raise max_changes or approve the plan.

      - alert: FleetkeepBacklogGrowing
        expr: >-
          max by (cluster, module) (fleetkeep_objects{mode="applied", state="deferred"})
          > max by (cluster, module) (fleetkeep_objects{mode="applied", state="deferred"} offset 6h)
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.module }} on {{ $labels.cluster }} leaves more behind than it did six hours ago."
          description: Objects expire faster than they are deleted. Raise max_changes or the deadline, or run more often.
