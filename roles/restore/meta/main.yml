---
galaxy_info:
  author: The fleetkeep maintainers
  description: Bring back what a journaled run deleted
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
