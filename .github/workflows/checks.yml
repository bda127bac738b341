name: checks

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: Checks
    runs-on: ubuntu-latest
    permissions:
      contents: read
    env:
      BENCHWHY_PROFILER_SOURCE: maven
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - uses: ./.github/actions/test-tools # zizmor: ignore[self-repository] It must come from the checkout above.
      - name: Lint, types and the manual
        run: make lint types docs
      - name: Tests, if the tools changed
        run: make ci
