---
galaxy_info:
  author: The fleetkeep maintainers
  description: Look for what deleted namespaces left
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
