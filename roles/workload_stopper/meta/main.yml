---
galaxy_info:
  author: The fleetkeep maintainers
  description: Stop idle workloads and those outside their hours, and wake them
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
