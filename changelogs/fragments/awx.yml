---
minor_changes:
  - AWX - every template and the workflow can be sliced, with ``fleetkeep_awx_slices``, and end in one report. In AWX, a
    run's new folder is named ``job-<number>`` and not by the time.
  - AWX - new settings for teams, notifications, forks, time limits, each schedule's switch and time, contexts to leave
    out, and the name of a second fleet. Jobs are stopped after an hour unless ``fleetkeep_awx_timeout`` says otherwise.
  - In AWX, a job's output counts the changes by cluster, module and namespace. ``fleetkeep_report_url`` adds a link to
    the report to the output, the artifacts and the webhook's message.
  - The playbooks parse a kubeconfig once a run and open fewer connections. Pages are sized by bytes, and a journal rarely
    needs a second list.
bugfixes:
  - AWX - ``configure.yml`` no longer fails at the workflow's approval.
  - AWX - what people set in AWX survives ``configure.yml``. It erased the inventory's variables, exclusions included.
  - AWX - after a change of credential, the hosts of the earlier one are removed.
  - AWX - a survey's cap is a ceiling for every module, and a launch through the API without ``launch_preview`` previews.
  - In a sliced AWX job, a host that names no cluster fails even if it is alone in its slice, and ``fleetkeep_serial`` is
    refused.
  - A preview over the default cap says that applying its plan lifts that cap. It said that the run would stop.
  - The playbooks give up on a cluster that does not answer within 15 seconds, unless ``request_timeout`` is set.
