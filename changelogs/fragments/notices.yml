---
minor_changes:
  - job_reaper, workload_reaper, resource_reaper - new options ``notice``, ``owner_keys`` and ``notice_webhook_url``. Nothing is
    deleted until its owner has been warned for that long.
  - job_reaper - a Job is not deleted before the time in its annotation ``fleetkeep/delete-after``.
  - restore - new module, role, playbook and AWX template, which bring back what a journaled run deleted.
  - history - new module and playbook, which look up an object in the runs' journals.
  - Journals, results and reports name who ran a change, and the approved plan's SHA-256. Each deletion says whether it is
    ``restorable``.
