---
namespace: fleetkeep
name: k8s
version: 2.0.0
readme: README.md
authors:
  - The fleetkeep maintainers
description: Keeps fleets of Kubernetes clusters tidy, with a true preview and a reason for every decision
license:
  - GPL-3.0-or-later
tags:
  - kubernetes
  - cloud
  - infrastructure
  - kubeflow
  - spark
dependencies:
  kubernetes.core: ">=2.4.2"
build_ignore:
  - ".*"
  - "*.tar.gz"
  - "*/__pycache__"
  - Makefile
  - CONTRIBUTING.md
  - benchmarks
  - build
  - docs/images
  - fleetkeep-reports
  - molecule
  - pyproject.toml
  - requirements-dev.in
  - requirements-dev.txt
  - tests
  - tools
