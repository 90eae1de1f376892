PYTHON ?= python3
VENV ?= .venv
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

setup: $(VENV)/.installed node_modules/.installed

lock: $(VENV)/.installed
	uv pip compile --quiet --group dev --universal --python-version 3.11 --no-header --no-annotate -o requirements-dev.lock

$(VENV)/.installed: requirements-dev.lock
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

node_modules/.installed: package-lock.json | $(VENV)/.installed
	$(VENV)/bin/npm ci --ignore-scripts --no-audit --no-fund
	touch $@
