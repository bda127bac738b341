# Everything that .ci/run and checks.yml leave out. tools/tests/project/test_tiers.py checks that nothing is missing.
name: nightly

on:
  schedule:
    - cron: "43 1 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: nightly

jobs:
  nightly:
    name: make ${{ matrix.target }} on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: nightly, python: "3.11" }
          - { target: conformance, python: "3.11" }
          - { target: benchmark, python: "3.11" }
          - { target: kills, python: "3.11" }
          - { target: quick, python: "3.x" }
          # CI skips these tests on a machine that refuses to mount a file system.
          - { target: live, python: "3.11", args: tools/tests/system/test_disks.py }
    env:
      BENCHWHY_PROFILER_SOURCE: maven
      REQUIRE_MOUNTS: "true"
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - uses: ./.github/actions/test-tools # zizmor: ignore[self-repository] It must come from the checkout above.
        if: matrix.target != 'quick'
      - name: Allow the user namespaces in which the tests mount a small disk
        if: matrix.target == 'live'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Run the checks
        env:
          TARGET: ${{ matrix.target }}
          ARGS: ${{ matrix.args }}
        run: make "$TARGET"
