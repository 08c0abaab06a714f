---
galaxy_info:
  author: The fleetkeep maintainers
  description: Run every clean-up on one connection
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
