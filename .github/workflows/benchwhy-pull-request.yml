# Compares a pull request with its merge base on its target branch. No job checks out the pull request, so the settings
# and benchwhy itself are not its own. Its code runs in `measure` alone, which can write nothing.
name: benchwhy pull request

on:
  pull_request:
  workflow_dispatch:
    inputs:
      pr:
        description: The pull request's number
        required: true
      benchmark:
        description: A name or a regular expression. Empty means all.

permissions: {}

concurrency:
  group: benchwhy-${{ github.event.pull_request.number || inputs.pr }}
  cancel-in-progress: true

env:
  PROJECT: "."
  PR: ${{ github.event.pull_request.number || inputs.pr }}

jobs:
  measure:
    name: Measure shard ${{ matrix.shard }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read # For the target branch, in a run that was started by hand.
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2] # For more workers, count on.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: "17"
      # The token is for this step alone, before any of the pull request's code runs.
      - name: Fetch the pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: git -c credential.helper='!gh auth git-credential' fetch origin "refs/pull/$PR/head:refs/remotes/pull/$PR"
      # A run that was started by hand has checked out the branch that it was started on, which may not be the target.
      - name: Find the target branch
        if: github.event_name == 'workflow_dispatch'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          target=$(gh api "repos/{owner}/{repo}/pulls/$PR" --jq .base.sha)
          git -c credential.helper='!gh auth git-credential' fetch origin "$target:refs/remotes/pull/target"
      - name: Compare
        env:
          TARGET: ${{ github.event_name == 'workflow_dispatch' && 'pull/target' || 'HEAD' }}
          BENCHMARK: ${{ inputs.benchmark || '.' }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # Whether anything is slower (3) or failed (4) is for the report to say.
        run: >-
          benchwhy compare --project "$PROJECT" --base "$TARGET..." --head "pull/$PR" --benchmark "$BENCHMARK"
          --shard "$SHARD" --explain --output "$RUNNER_TEMP/shard" || test $? -eq 3 -o $? -eq 4
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: benchwhy-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard
          overwrite: true

  report:
    name: Verdict
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ""
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: benchwhy-shard-*
          path: ${{ runner.temp }}/shards
      - name: Merge the shards
        run: benchwhy report --input "$RUNNER_TEMP/shards" --output "$RUNNER_TEMP/report"
      - name: Write the summary and the annotations
        if: ${{ !cancelled() }}
        run: benchwhy announce --input "$RUNNER_TEMP/report"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: benchwhy-report
          path: ${{ runner.temp }}/report
          overwrite: true

  # Set the repository variable BENCHWHY_COMMENT to true for this. A fork's pull request gets no token that could comment.
  comment:
    name: Comment
    needs: report
    if: ${{ !cancelled() && vars.BENCHWHY_COMMENT == 'true' && !github.event.pull_request.head.repo.fork }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # For the one comment.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ""
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: benchwhy-report
          path: ${{ runner.temp }}/report
      - name: Add or update the comment
        env:
          GH_TOKEN: ${{ github.token }}
        run: benchwhy announce --input "$RUNNER_TEMP/report" --comment "$PR"
