name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # On Linux, pip would fetch a CUDA build of Torch of several gigabytes. uv knows where the CPU build is.
      # `make` then finds Torch installed in .venv, and adds the rest.
      - name: Install the CPU build of Torch
        run: |
          python -m venv .venv
          pipx run uv pip install --python .venv --torch-backend cpu --constraints constraints.txt torch
      - name: Lint and test
        run: .ci/run
