name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

# The container fixes the versions of gcc, clang and Coq. No job uses a cache: every proof runs.
jobs:
  test:
    runs-on: ubuntu-24.04
    container: python:${{ matrix.image }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        image: [3.11-bookworm, 3.13-trixie]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - run: make test-install

  site:
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: make test-site
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: build/site

  prove:
    name: prove ${{ matrix.shard }}/4
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: make setup
      - run: .venv/bin/oilproof prove --prover binary --prover model --shard ${{ matrix.shard }}/4 --junit binary.xml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: binary-proofs-${{ matrix.shard }}
          path: binary.xml

  # Two jobs of at most 4 GB each fit a standard runner.
  saw:
    name: saw ${{ matrix.shard }}/6
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: make saw-install
      - run: make setup-saw
      - run: .venv/bin/oilproof prove --prover saw --jobs 2 --shard ${{ matrix.shard }}/6
