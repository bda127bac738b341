# Profiles one benchmark. Each profiler has its own run and artifact, and one that fails stops no other.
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
        description: The Java version. Empty means the action's.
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

jobs:
  profile:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions: {contents: read, pull-requests: read}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: profile}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: benchwhy-cpu, path: "${{ runner.temp }}/benchwhy/out/cpu", if-no-files-found: ignore, overwrite: true}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: benchwhy-wall, path: "${{ runner.temp }}/benchwhy/out/wall", if-no-files-found: ignore, overwrite: true}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: benchwhy-lock, path: "${{ runner.temp }}/benchwhy/out/lock", if-no-files-found: ignore, overwrite: true}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: benchwhy-alloc, path: "${{ runner.temp }}/benchwhy/out/alloc", if-no-files-found: ignore, overwrite: true}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: benchwhy-gc, path: "${{ runner.temp }}/benchwhy/out/gc", if-no-files-found: ignore, overwrite: true}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: benchwhy-deadlock, path: "${{ runner.temp }}/benchwhy/out/deadlock", if-no-files-found: ignore, overwrite: true}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: benchwhy-jfr, path: "${{ runner.temp }}/benchwhy/out/jfr", if-no-files-found: ignore, overwrite: true}
