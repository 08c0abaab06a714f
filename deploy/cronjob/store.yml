---
# Where reports and journals are kept. What a run deleted can be restored for as long as its folder is.
fleetkeep_report_root: /reports
fleetkeep_report_retention: 30 days
