PYTHON ?= python3
VENV ?= .venv
HERMES_VENV = .build/hermes
LOCK = uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
PYTEST = pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

export PATH := $(abspath $(VENV))/bin:$(CURDIR)/node_modules/.bin:$(PATH)

.PHONY: run test test-fast test-extension lint setup lock

test: lint test-extension
	$(PYTEST)

test-fast: test-extension
	$(PYTEST) -m "not slow"

test-extension: setup
	node --test --test-reporter=dot "tests/extension/**/*.test.ts"

lint: setup
	ruff check .
	ruff format --check .
	mypy
	tsc
	biome ci .

setup: $(VENV)/.installed $(HERMES_VENV)/.installed node_modules/.installed

lock: $(VENV)/.installed
	$(LOCK) --group dev -o requirements-dev.lock
	$(LOCK) --group hermes -o requirements-hermes.lock

$(VENV)/.installed: requirements-dev.lock
$(HERMES_VENV)/.installed: requirements-hermes.lock
$(VENV)/.installed $(HERMES_VENV)/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

node_modules/.installed: package-lock.json | $(VENV)/.installed
	$(VENV)/bin/npm ci --ignore-scripts --no-audit --no-fund
	touch $@
