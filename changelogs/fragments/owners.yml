---
major_changes:
  - >-
    ``notice_routes`` sends each owner's notice to that owner's channel or address, through Apprise. In ``cleanup`` an owner gets one
    message for each cluster. ``fleetkeep_notify_url`` sends a run's summary the same way.
  - >-
    ``fleetkeep_freeze``, or the annotation ``fleetkeep/freeze-until`` on ``kube-system``, defers every deletion, stop, mark and repair.
minor_changes:
  - A notice's message says what the change frees, and offers 14 more days before it offers keeping for ever.
  - "``owner_keys`` also knows the owner annotations of Kubeflow's Workspaces, OpenShift and JupyterHub. Helm's label ``owner=helm`` names no one."
breaking_changes:
  - >-
    A webhook that answers 202, or whose answer says that it failed, has not delivered, so nothing is marked. If yours is Teams or
    Google Chat, give its URL in ``notice_routes`` or ``fleetkeep_notify_url``.
bugfixes:
  - An account that cannot write a notice's marks no longer sends the messages again on every run.
