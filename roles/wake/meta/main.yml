---
galaxy_info:
  author: The fleetkeep maintainers
  description: Start what fleetkeep has stopped
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
