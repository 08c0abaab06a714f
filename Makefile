PYTHON ?= python3
VENV := .venv
READY := $(VENV)/.ready
# It may fail, because some packages hold templates named *.py.
COMPILE := $(VENV)/bin/python -m compileall -qq -j 0 -x ansible_collections $(VENV)/lib || true
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: demo unit test lint conformance versions bench specs pins

demo: $(READY)
	@$(VENV)/bin/python -m tools.demo

unit: $(READY)
	$(VENV)/bin/pytest --numprocesses 2 tests/unit $(ARGS)

test: $(READY)
	$(VENV)/bin/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(READY)
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-logo
	$(VENV)/bin/python -m tools.collection $(VENV)/bin/ansible-lint --offline --nocolor

conformance: $(READY)
	$(VENV)/bin/python -m tools.release.conformance $(ARGS)

versions: $(READY)
	$(VENV)/bin/python -m tools.release.versions $(ARGS)

bench: $(READY)
	@$(COMPILE)
	$(VENV)/bin/python -m benchmarks $(ARGS)

specs: $(READY)
	$(VENV)/bin/python -m tools.release.specs

pins: $(READY)
	for name in requirements-dev tools/release/conformance-requirements; do \
		$(VENV)/bin/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
			$$name.in --output-file $$name.txt || exit; \
	done

$(READY): requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "The development tools need Python 3.11 or later: make PYTHON=python3.12")'
	@echo "Installing the development tools into $(VENV), once."
	@test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	@# uv is ten times quicker, but does not read pip's settings, such as a mirror.
	@$(VENV)/bin/pip install --quiet --constraint requirements-dev.txt uv
	@$(VENV)/bin/uv pip install --quiet --python $(VENV) --requirement requirements-dev.txt \
		|| $(VENV)/bin/pip install --quiet --no-compile --requirement requirements-dev.txt
	@test -z "$$PYTHONDONTWRITEBYTECODE" || $(COMPILE)  # else Python compiles what it imports
	@touch $@

include deploy/image.mk
