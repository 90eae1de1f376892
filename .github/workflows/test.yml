---
name: Test
"on":
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: 17 5 * * 1
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: python:3.11-bookworm
      # The scenario with several accounts makes namespaces, and the tests run programs from homes in /dev/shm.
      options: --privileged --tmpfs /dev/shm:exec
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # tests/release takes 1.0.0 from history
      - run: git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test-macos
