# Profiles one benchmark. Each profiler has its own step and artifact, and one that fails stops no other.
name: benchwhy diagnostics

on:
  workflow_dispatch:
    inputs:
      ref:
        description: A branch, tag or commit. Empty means the one that this runs on.
      pr:
        description: A pull request's number, in place of the ref
      benchmark:
        description: Exactly one benchmark, such as Class.method
        required: true
      java:
        description: The Java version
        default: "17"
      mode:
        description: The profiler
        type: choice
        default: cpu
        options: [cpu, wall, lock, alloc, gc, all, deadlock, none]
      jfr:
        description: Also record with Flight Recorder
        type: boolean
      jmh:
        description: JMH's options, such as -wi 3 -i 5 -p size=1000

permissions: {}

cache-mode: read

defaults:
  run:
    shell: bash

jobs:
  profile:
    name: Profile
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read
    env:
      PROJECT: "."
      PR: ${{ inputs.pr }}
      REF: ${{ inputs.pr && format('pull/{0}', inputs.pr) || inputs.ref || 'HEAD' }}
      BENCHMARK: ${{ inputs.benchmark }}
      JMH: ${{ inputs.jmh || ' ' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ${{ inputs.java }}
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          key: benchwhy-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
          restore-keys: benchwhy-${{ runner.os }}-${{ runner.arch }}-
          path: |
            ~/.cache/benchwhy-traces
      # The token is for this step alone, before any of the pull request's code runs.
      - name: Fetch the pull request
        if: inputs.pr != ''
        env:
          GH_TOKEN: ${{ github.token }}
          GIT_CONFIG_COUNT: "1"
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f'
        run: git fetch origin "refs/pull/$PR/head:refs/remotes/pull/$PR"
      - name: Profile (cpu)
        if: ${{ !cancelled() && (inputs.mode == 'cpu' || inputs.mode == 'all') }}
        run: >-
          benchwhy profile --project "$PROJECT" --ref "$REF" --benchmark "$BENCHMARK" --jmh "$JMH"
          --mode cpu --output "$RUNNER_TEMP/profiles/cpu"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && (inputs.mode == 'cpu' || inputs.mode == 'all') }}
        with:
          name: benchwhy-cpu
          path: ${{ runner.temp }}/profiles/cpu
          overwrite: true
      - name: Profile (wall)
        if: ${{ !cancelled() && (inputs.mode == 'wall' || inputs.mode == 'all') }}
        run: >-
          benchwhy profile --project "$PROJECT" --ref "$REF" --benchmark "$BENCHMARK" --jmh "$JMH"
          --mode wall --output "$RUNNER_TEMP/profiles/wall"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && (inputs.mode == 'wall' || inputs.mode == 'all') }}
        with:
          name: benchwhy-wall
          path: ${{ runner.temp }}/profiles/wall
          overwrite: true
      - name: Profile (lock)
        if: ${{ !cancelled() && (inputs.mode == 'lock' || inputs.mode == 'all') }}
        run: >-
          benchwhy profile --project "$PROJECT" --ref "$REF" --benchmark "$BENCHMARK" --jmh "$JMH"
          --mode lock --output "$RUNNER_TEMP/profiles/lock"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && (inputs.mode == 'lock' || inputs.mode == 'all') }}
        with:
          name: benchwhy-lock
          path: ${{ runner.temp }}/profiles/lock
          overwrite: true
      - name: Profile (alloc)
        if: ${{ !cancelled() && (inputs.mode == 'alloc' || inputs.mode == 'all') }}
        run: >-
          benchwhy profile --project "$PROJECT" --ref "$REF" --benchmark "$BENCHMARK" --jmh "$JMH"
          --mode alloc --output "$RUNNER_TEMP/profiles/alloc"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && (inputs.mode == 'alloc' || inputs.mode == 'all') }}
        with:
          name: benchwhy-alloc
          path: ${{ runner.temp }}/profiles/alloc
          overwrite: true
      - name: Profile (gc)
        if: ${{ !cancelled() && (inputs.mode == 'gc' || inputs.mode == 'all') }}
        run: >-
          benchwhy profile --project "$PROJECT" --ref "$REF" --benchmark "$BENCHMARK" --jmh "$JMH"
          --mode gc --output "$RUNNER_TEMP/profiles/gc"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && (inputs.mode == 'gc' || inputs.mode == 'all') }}
        with:
          name: benchwhy-gc
          path: ${{ runner.temp }}/profiles/gc
          overwrite: true
      - name: Profile (deadlock)
        if: ${{ !cancelled() && inputs.mode == 'deadlock' }}
        run: >-
          benchwhy profile --project "$PROJECT" --ref "$REF" --benchmark "$BENCHMARK" --jmh "$JMH"
          --mode deadlock --output "$RUNNER_TEMP/profiles/deadlock"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && inputs.mode == 'deadlock' }}
        with:
          name: benchwhy-deadlock
          path: ${{ runner.temp }}/profiles/deadlock
          overwrite: true
      - name: Profile (jfr)
        if: ${{ !cancelled() && inputs.jfr }}
        run: >-
          benchwhy profile --project "$PROJECT" --ref "$REF" --benchmark "$BENCHMARK" --jmh "$JMH"
          --mode none --jfr --output "$RUNNER_TEMP/profiles/jfr"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() && inputs.jfr }}
        with:
          name: benchwhy-jfr
          path: ${{ runner.temp }}/profiles/jfr
          overwrite: true
      - name: Write the summary
        if: ${{ !cancelled() }}
        run: benchwhy announce --input "$RUNNER_TEMP/profiles"
