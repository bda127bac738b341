# Measures the default branch every night, and keeps the runs on the branch benchwhy-history.
name: benchwhy scheduled

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

concurrency: benchwhy-scheduled

env:
  PROJECT: "."

jobs:
  measure:
    name: Measure on Java ${{ matrix.java }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        java: ["8", "11"]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ${{ matrix.java }}
      - name: Measure
        run: benchwhy run --project "$PROJECT" --ref HEAD --output "$RUNNER_TEMP/runs/scores"
      # Set the repository variable BENCHWHY_ANCHOR to a tag for this. Its ratios outlive a change of runner.
      - name: Compare with the anchor
        if: ${{ !cancelled() && vars.BENCHWHY_ANCHOR != '' }}
        env:
          ANCHOR: ${{ vars.BENCHWHY_ANCHOR }}
        run: benchwhy compare --project "$PROJECT" --base "$ANCHOR" --head HEAD --all --pairs 8 --output "$RUNNER_TEMP/runs/anchor"
      - name: Write the summary
        if: ${{ !cancelled() }}
        run: benchwhy announce --input "$RUNNER_TEMP/runs"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: benchwhy-java-${{ matrix.java }}
          path: ${{ runner.temp }}/runs
          overwrite: true

  history:
    name: Add to the history
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # For the history's branch. No benchmark runs in this job.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout above.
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
          GIT_CONFIG_VALUE_0: "!gh auth git-credential"
        run: |
          benchwhy history --project "$PROJECT" --input "$RUNNER_TEMP/runs" --branch benchwhy-history --push --output "$RUNNER_TEMP/history"
          cat "$RUNNER_TEMP/history/report.md" >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: benchwhy-history
          path: ${{ runner.temp }}/history
          overwrite: true
