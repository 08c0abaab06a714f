---
major_changes:
  - >-
    Each deletion and stop says what it ``frees``. Results, reports, the chat summary and the metrics have the sums by owner, with an
    estimate at ``fleetkeep_prices``. Apply the reapers' ClusterRoles again, so that they can count storage.
  - >-
    ``assess`` leads with what holds the most: idle and stuck workloads, GPUs that have been held for long, unused claims and Released
    volumes, each with its owner and a rule.
minor_changes:
  - The page finds what goes along with a deletion by name, gives the command that restores or wakes each object, and prints whole lists.
  - An assessment's table of namespaces can be sorted and summed over clusters, has every namespace, and opens the rows behind its numbers.
bugfixes:
  - The page's filter for a namespace hid the deletion of that Namespace itself.
  - The size that ``assess`` gave for unused claims included expired claims that were in use.
