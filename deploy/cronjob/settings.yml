---
# The playbooks' variables, for all the CronJobs.
fleetkeep_preview: false

fleetkeep_in_cluster: true
fleetkeep_modules: [job_reaper, notebook_ownerref] # of the hourly run. Each needs a ClusterRoleBinding in hourly.yml
fleetkeep_over_limit: defer # a backlog is worked off over several runs, the oldest first

fleetkeep_job_reaper_default_ttl: "" # such as 3 days. Empty: only Jobs with a ttl annotation go
fleetkeep_job_reaper_default_ttl_failed: ""

# Without rules, nothing is stopped.
# fleetkeep_workload_stopper_rules:
#   - {name: nights, kinds: [deployments.apps], namespaces: [dev-*], awake: Mon-Fri 07:00-20:00 Europe/Berlin}
