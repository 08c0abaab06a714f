---
major_changes:
  - >-
    ``fleetkeep_report_root``, and every variable that names a run's folder, takes an ``s3://`` address. Previews, approval,
    ``history``, ``restore`` and ``undo`` then work from machines that share nothing else.
breaking_changes:
  - >-
    With ``fleetkeep_approved_dir``, a cluster that has no plan in that folder fails, and so does a module whose preview failed. If you
    preview with ``--limit``, apply with the same.
  - >-
    In AWX, run ``deploy/awx/configure.yml`` again, with the libraries of ``requirements.txt``. It validates the policy, and leaves a
    file on the volume without which every job now fails.
  - >-
    The shipped CronJobs keep their journals on PersistentVolumeClaims. On a cluster with no default StorageClass, name one in the
    claims, or apply ``deploy/cronjob-s3``.
  - "``restore`` and ``undo`` fail on the folder of a preview. Give the folder of the run that applied it."
security_fixes:
  - The shipped CronJob, and an AWX whose volume did not last, lost the journals of deletions that they called restorable.
minor_changes:
  - AWX has templates for ``history``, ``why`` and ``wake``. A job's output names every change, and ends with the report's address.
bugfixes:
  - AWX's restore survey advised ``*``, which ansible-core 2.19 cannot read. It advises ``**``.
