name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  all:
    # Debian 12, since the formatters' output differs between releases.
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the tests of updates build the past releases
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
