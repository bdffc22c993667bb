# Checked with actionlint, but never yet run: see "Platforms" in docs/installing.md.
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

defaults:
  run:
    shell: bash

env:
  MPLBACKEND: agg
  OMP_NUM_THREADS: 1
  OPENBLAS_NUM_THREADS: 1

jobs:
  tests:
    name: tests (${{ matrix.os }}, ${{ matrix.resolution }} versions)
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        resolution: [highest]
        python: ["3.13"]
        include:
          - { os: ubuntu-latest, resolution: lowest-direct, python: "3.11" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install uv
      - run: uv pip install --system --resolution ${{ matrix.resolution }} --editable ".[test]"
      - run: python -m pytest

  package:
    name: lint, docs and install
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install --editable ".[test,lint]"
      - run: ruff check .
      - run: ruff format --check .
      - run: lint-imports --no-cache
      - run: mypy
      - run: sh scripts/docs
      - run: sh scripts/check-install
      - uses: actions/upload-artifact@v4
        with:
          name: site
          path: build/site

  cran:
    name: parity with every R package, live from CRAN
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: false
      - name: Install the libraries that igraph (for huge) and rpy2 build on
        run: |
          sudo apt-get update
          sudo apt-get install --yes libglpk-dev libxml2-dev libtirpc-dev libdeflate-dev libzstd-dev
      - run: Rscript .github/cran.R
      - run: python -m pip install --editable ".[reference,examples,formula,r]"
      - name: Compare
        run: |
          LD_LIBRARY_PATH="$(R RHOME)/lib:$LD_LIBRARY_PATH" python -m validation.parity --every-package
