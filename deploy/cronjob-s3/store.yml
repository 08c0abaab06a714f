---
fleetkeep_report_root: s3://platform-records/fleetkeep
