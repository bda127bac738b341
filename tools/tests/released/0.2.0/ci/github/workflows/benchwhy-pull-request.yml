# Compares a pull request with its merge base. The check to require is "benchwhy verdict", and the label
# benchwhy-accept lets an intended regression pass it. No job here can write anything, the cache included.
name: benchwhy pull request

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group: # Its pull requests have passed already, so the jobs are skipped.
  workflow_dispatch:
    inputs:
      pr:
        description: The pull request's number
        required: true
      suite:
        description: A suite of benchwhy.toml
        type: choice
        default: (all)
        options: ["(all)"]
      benchmark:
        description: A name or a regular expression. Empty means all.
      java:
        description: The Java versions to compare on, such as "17 21"
        default: "17"

permissions: {}

cache-mode: read

defaults:
  run:
    shell: bash

# A change of labels or of the description waits for the run that is measuring, and then judges its report again.
concurrency:
  group: benchwhy-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' || github.event.changes.base.ref.from != '' }}

env:
  PROJECT: "."
  PR: ${{ github.event.pull_request.number || inputs.pr }}
  SUITE: ${{ inputs.suite || '(all)' }}
  BENCHMARK: ${{ inputs.benchmark }}
  JAVA: ${{ inputs.java }}
  BUDGET: 15m # For each measuring job. Raise the timeouts below with it.
  WORKERS: "8" # The most measuring jobs.

jobs:
  plan:
    name: Build and plan
    if: github.event_name != 'merge_group'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      actions: read # For an earlier run's report.
      contents: read
      pull-requests: read # For the target branch, in a run that was started by hand.
    outputs:
      earlier: ${{ steps.earlier.outputs.run }}
      base: ${{ steps.commits.outputs.base }}
      head: ${{ steps.commits.outputs.head }}
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - name: Find the report of these commits
        id: earlier
        if: >-
          github.run_attempt == 1 && (endsWith(github.event.action, 'labeled')
          || github.event.action == 'edited' && !github.event.changes.base)
        continue-on-error: true # Without gh, the commits are measured again.
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD: ${{ github.event.pull_request.head.sha }}
        run: |
          query='[.artifacts[] | select(.workflow_run.head_sha == env.HEAD and (.expired | not))] | max_by(.id) | .workflow_run.id // ""'
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=benchwhy-report-$PR" --jq "$query")
          echo "run=$run" >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        if: steps.earlier.outputs.run == ''
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        if: steps.earlier.outputs.run == ''
        with:
          java: ${{ inputs.java || '17' }}
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        if: steps.earlier.outputs.run == ''
        with:
          key: benchwhy-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
          restore-keys: benchwhy-${{ runner.os }}-${{ runner.arch }}-
          path: |
            ~/.cache/benchwhy-traces
      # The token is for this step alone, before any of the pull request's code runs.
      - name: Fetch the pull request
        if: github.event_name == 'workflow_dispatch'
        env:
          GH_TOKEN: ${{ github.token }}
          GIT_CONFIG_COUNT: "1"
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f'
        run: git fetch origin "refs/pull/$PR/head:refs/remotes/pull/$PR"
      # A pull request's run has checked out its trial merge, whose parents are the target branch and the head.
      - name: Find the two commits
        id: commits
        if: steps.earlier.outputs.run == ''
        env:
          GH_TOKEN: ${{ github.token }}
          GIT_CONFIG_COUNT: "1"
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f'
        run: |
          target='HEAD^1' head='HEAD^2'
          if [ "$GITHUB_EVENT_NAME" = workflow_dispatch ]; then
            target=$(gh api "repos/$GITHUB_REPOSITORY/pulls/$PR" --jq .base.sha) head="pull/$PR"
            git fetch origin "$target"
          fi
          base=$(git merge-base "$target" "$head")
          printf 'base=%s\nhead=%s\n' "$base" "$(git rev-parse "$head")" >> "$GITHUB_OUTPUT"
      - name: Plan
        id: plan
        if: steps.earlier.outputs.run == ''
        env:
          BASE: ${{ steps.commits.outputs.base }}
          HEAD: ${{ steps.commits.outputs.head }}
        run: |
          flags=(--project "$PROJECT" --base "$BASE" --head "$HEAD" --budget "$BUDGET")
          if [ "$SUITE" != "(all)" ]; then flags+=(--suite "$SUITE"); fi
          if [ -n "$BENCHMARK" ]; then flags+=(--benchmark "$BENCHMARK"); fi
          for java in $JAVA; do flags+=(--java "$java"); done
          plan="$RUNNER_TEMP/parts/plan"
          benchwhy compare "${flags[@]}" --traces ~/.cache/benchwhy-traces --dry-run --workers "$WORKERS" --output "$plan"
          workers=$(grep -m 1 -o '"workers": [0-9]*' "$plan/plan.json")
          if [ "${workers#* }" != 0 ]; then echo "shards=[$(seq -s , "${workers#* }")]" >> "$GITHUB_OUTPUT"; fi
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: steps.plan.outputs.shards != ''
        with:
          name: benchwhy-builds
          path: ${{ runner.temp }}/parts/plan
          compression-level: 0
          retention-days: 3
          overwrite: true
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ always() && steps.earlier.outputs.run == '' }}
        with:
          name: benchwhy-part-plan
          path: |
            ${{ runner.temp }}/parts
            !${{ runner.temp }}/parts/plan/builds
          overwrite: true

  measure:
    name: Measure shard ${{ matrix.shard }}
    needs: plan
    if: needs.plan.outputs.shards != ''
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ${{ inputs.java || '17' }}
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          key: benchwhy-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
          restore-keys: benchwhy-${{ runner.os }}-${{ runner.arch }}-
          path: |
            ~/.cache/benchwhy-traces
      # The token is for this step alone, before any of the pull request's code runs.
      - name: Fetch the pull request
        if: github.event_name == 'workflow_dispatch'
        env:
          GH_TOKEN: ${{ github.token }}
          GIT_CONFIG_COUNT: "1"
          GIT_CONFIG_KEY_0: credential.helper
          GIT_CONFIG_VALUE_0: '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f'
        run: git fetch origin "refs/pull/$PR/head:refs/remotes/pull/$PR"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: benchwhy-builds
          path: ${{ runner.temp }}/plan
      - name: Compare
        timeout-minutes: 75
        env:
          BASE: ${{ needs.plan.outputs.base }}
          HEAD: ${{ needs.plan.outputs.head }}
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        # Whether anything is slower (3), failed (4) or in doubt (5) is for the verdict to say.
        run: |
          flags=(--project "$PROJECT" --base "$BASE" --head "$HEAD" --budget "$BUDGET")
          if [ "$SUITE" != "(all)" ]; then flags+=(--suite "$SUITE"); fi
          if [ -n "$BENCHMARK" ]; then flags+=(--benchmark "$BENCHMARK"); fi
          for java in $JAVA; do flags+=(--java "$java"); done
          benchwhy compare "${flags[@]}" --plan "$RUNNER_TEMP/plan" --shard "$SHARD/$SHARDS" \
            --output "$RUNNER_TEMP/parts/shards/$SHARD" || test $? -ge 3 -a $? -le 5
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ always() }}
        with:
          name: benchwhy-part-${{ matrix.shard }}
          path: ${{ runner.temp }}/parts
          overwrite: true

  # GitHub takes a skipped job for a passed one, so this runs whatever became of the others.
  verdict:
    name: benchwhy verdict
    needs: [plan, measure]
    if: ${{ always() && github.event_name != 'merge_group' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # For an earlier run's report.
      contents: read
      pull-requests: read # For the labels.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ""
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        if: needs.plan.outputs.earlier == ''
        with:
          pattern: benchwhy-part-*
          merge-multiple: true
          path: ${{ runner.temp }}/parts
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        if: needs.plan.outputs.earlier != ''
        with:
          name: benchwhy-report-${{ env.PR }}
          run-id: ${{ needs.plan.outputs.earlier }}
          github-token: ${{ github.token }}
          path: ${{ runner.temp }}/earlier
      - name: Give the verdict
        env:
          EARLIER: ${{ needs.plan.outputs.earlier }}
          ACCEPTED: ${{ contains(github.event.pull_request.labels.*.name, 'benchwhy-accept') }}
          GH_TOKEN: ${{ github.token }}
        # A job that is run again gets the labels of its old event, so GitHub is asked for today's.
        run: |
          if labelled=$(gh api "repos/$GITHUB_REPOSITORY/pulls/$PR" --jq 'any(.labels[]; .name == "benchwhy-accept")'); then
            ACCEPTED=$labelled
          fi
          flags=(--plan "$RUNNER_TEMP/parts/plan" --input "$RUNNER_TEMP/parts/shards")
          if [ -n "$EARLIER" ]; then flags=(--input "$RUNNER_TEMP/earlier/pull-$PR"); fi
          if [ "$ACCEPTED" = true ]; then flags+=(--accept); fi
          benchwhy report "${flags[@]}" --output "$RUNNER_TEMP/report/pull-$PR"
      - name: Write the summary and the annotations
        if: ${{ always() }}
        run: benchwhy announce --input "$RUNNER_TEMP/report"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ always() }}
        with:
          name: benchwhy-${{ inputs.pr && 'manual' || 'report' }}-${{ env.PR }}
          path: ${{ runner.temp }}/report
          overwrite: true
