# Measures the default branch every night, and keeps the runs on the branch benchwhy-history. It also fills the cache
# that pull requests read.
name: benchwhy scheduled

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}
cache-mode: read
concurrency: benchwhy-scheduled

env:
  BENCHWHY_NIGHTLY_BUDGET: 2h # For each job. The cases that do not fit come first on the next night.
  BENCHWHY_ANCHOR: ${{ vars.BENCHWHY_ANCHOR }} # A tag to compare with. Its ratios outlive a change of runner.

jobs:
  cache:
    runs-on: ubuntu-latest
    cache-mode: write
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: cache}
        id: cache
      - if: ${{ !cancelled() && steps.cache.outputs.cache }}
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          key: benchwhy-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
          path: ${{ steps.cache.outputs.cache }}

  measure:
    runs-on: ubuntu-latest
    permissions: {contents: read}
    strategy:
      fail-fast: false
      matrix:
        shard: [1] # Count on to cover the suite in fewer nights.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: night}
        env: {BENCHWHY_SHARD: "${{ matrix.shard }}/${{ strategy.job-total }}"}

  history:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions: {contents: write} # For the history's branch. No benchmark runs in this job.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: history}
        env: {GH_TOKEN: "${{ github.token }}"}
