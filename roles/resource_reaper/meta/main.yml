---
galaxy_info:
  author: The fleetkeep maintainers
  description: Delete other expired objects
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
