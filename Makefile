PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.ready
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: demo test lint bench pins

demo: $(READY)
	@$(VENV)/bin/python -m tools.demo

test: $(READY)
	$(VENV)/bin/pytest --numprocesses 3 --dist loadfile $(ARGS)

lint: $(READY)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports
	$(VENV)/bin/python -m tools.collection $(VENV)/bin/ansible-lint --offline

bench: $(READY)
	$(VENV)/bin/python -m benchmarks $(ARGS)

pins: $(READY)
	$(VENV)/bin/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		requirements-dev.in --output-file requirements-dev.txt

$(READY): requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "The development tools need Python 3.11 or later: make PYTHON=python3.12")'
	@echo "Installing the development tools into $(VENV), once."
	@test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --no-compile --requirement requirements-dev.txt
	@$(VENV)/bin/python -m compileall -qq -j 0 -x ansible_collections $(VENV)/lib || true  # some packages hold templates named *.py
	@touch $@
