PYTHON ?= python3
VENV ?= .venv

export PATH := $(abspath $(VENV))/bin:$(CURDIR)/node_modules/.bin:$(PATH)

.PHONY: setup lock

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
