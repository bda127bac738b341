# Measures the default branch every night, and keeps the runs on the branch benchwhy-history. It also fills the cache
# that pull requests read.
name: benchwhy scheduled

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

cache-mode: read

defaults:
  run:
    shell: bash

concurrency: benchwhy-scheduled

env:
  PROJECT: "."

jobs:
  cache:
    name: Fill the cache
    runs-on: ubuntu-latest
    timeout-minutes: 180
    cache-mode: write
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: "17"
      - name: Build
        run: benchwhy build --project "$PROJECT" --ref HEAD
      - uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          key: benchwhy-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
          path: |
            ~/.cache/benchwhy-traces

  measure:
    name: Measure shard ${{ matrix.shard }} on Java ${{ matrix.java }}
    runs-on: ubuntu-latest
    timeout-minutes: 355
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        java: ["17"]
        shard: [1] # If the time is too short, count on, here and in SHARD.
    env:
      SHARD: ${{ matrix.shard }}/1
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ${{ matrix.java }}
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          key: benchwhy-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
          restore-keys: benchwhy-${{ runner.os }}-${{ runner.arch }}-
          path: |
            ~/.cache/benchwhy-traces
      - name: Measure
        timeout-minutes: 170
        run: benchwhy run --project "$PROJECT" --ref HEAD --shard "$SHARD" --output "$RUNNER_TEMP/runs/scores"
      # Set the repository variable BENCHWHY_ANCHOR to a tag for this. Its ratios outlive a change of runner.
      - name: Compare with the anchor
        if: ${{ !cancelled() && vars.BENCHWHY_ANCHOR != '' }}
        timeout-minutes: 170
        env:
          ANCHOR: ${{ vars.BENCHWHY_ANCHOR }}
        run: >-
          benchwhy compare --project "$PROJECT" --base "$ANCHOR" --head HEAD --all --pairs 8 --shard "$SHARD"
          --output "$RUNNER_TEMP/runs/anchor"
      - name: Write the summary
        if: ${{ always() }}
        run: benchwhy announce --input "$RUNNER_TEMP/runs"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ always() }}
        with:
          name: benchwhy-java-${{ matrix.java }}-${{ matrix.shard }}
          path: ${{ runner.temp }}/runs
          overwrite: true

  history:
    name: Add to the history
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # For the history's branch. No benchmark runs in this job.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ""
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: benchwhy-java-*
          path: ${{ runner.temp }}/runs
      - name: Add the runs and draw the trends
        env:
          GH_TOKEN: ${{ github.token }}
          GIT_CONFIG_COUNT: "1"
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f'
        run: |
          benchwhy history --project "$PROJECT" --input "$RUNNER_TEMP/runs" --branch benchwhy-history --push --output "$RUNNER_TEMP/history"
          cat "$RUNNER_TEMP/history/report.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ always() }}
        with:
          name: benchwhy-history
          path: ${{ runner.temp }}/history
          overwrite: true
