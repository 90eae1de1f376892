---
namespace: dkg
name: fleet
version: 2.0.0
readme: README.md
authors:
  - The dkg.fleet maintainers
description: Connect the AI agents on a fleet of developer machines to each machine's OriginTrail DKG V10 node.
license:
  - GPL-3.0-or-later
  - MIT # vendor/tomli
tags:
  - tools
  - application
  - dkg
  - origintrail
  - agents
dependencies: {}
# `make dist` adds `repository`, which Galaxy requires.
# A build does not read .gitignore, so everything that is only for development is listed here.
build_ignore:
  - .*
  - "*.tar.gz"
  - "*/__pycache__"
  - Makefile
  - benchmarks
  - biome.json
  - changelogs/.plugin-cache.yaml
  - dkg-report
  - molecule
  - node_modules
  - package-lock.json
  - package.json
  - pyproject.toml
  - requirements-*.lock
  - scripts
  - tests
  - tsconfig.json
  - venv
