---
bugfixes:
  - No write starts once the playbook has ended or the task has timed out. A worker or a module went on deleting.
  - A module that began and left no result has failed, closes the canary gate, and is reported from its journal. Reports
    have the new statuses ``interrupted``, which is in ``failed_clusters`` too, and ``running``.
  - A run removes the earlier report from its folder when it starts, and a task its earlier ``result_file``. A second run
    is refused for the hosts that a live run holds in the same folder.
  - A write that got no clear answer has the outcome ``unknown`` in place of ``error``. It is still in ``errors``, is
    counted in ``summary.unknown``, and makes the task ``changed``.
  - "With ``over_limit: defer``, a refused change no longer uses up ``max_changes``."
  - No request is tried again after the ``deadline``.
  - If the server's clock is more than five minutes ahead of the controller's, the controller's counts.
  - Control characters in a server's message no longer reach the terminal.
  - A journal that cannot grow, and a damaged or oversized kubeconfig, plan, selector or duration, give a clear error.
  - namespace_leftovers - a re-created namespace stays if a claim appears in it during the last scan, or if a deployment
    tool has taken it over.
  - undo - it names the other runs of the journal whose writes still stand, and reads a long journal in linear time.
