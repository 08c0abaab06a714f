---
name: Molecule on kind

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: molecule-${{ github.ref }}
  cancel-in-progress: true

jobs:
  molecule:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: helm/kind-action@v1
        with:
          install_only: true
          version: v0.30.0
      - name: Install the development tools
        run: make .venv/.ready
      - name: Run every scenario
        run: .venv/bin/python -m tools.molecule test --all
        env:
          FLEETKEEP_CLUSTERS: kind
