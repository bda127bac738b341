name: benchwhy pull request # Compares a pull request with its merge base. No job here can write anything.
on:
  pull_request: {types: [opened, synchronize, reopened, edited, labeled, unlabeled]}
  merge_group: # Its pull requests have been checked already, so the jobs are skipped.
  workflow_dispatch: {inputs: {pr: {required: true}, suite: {}, benchmark: {}, java: {}}}
permissions: {actions: read, contents: read, pull-requests: read}
cache-mode: read
concurrency: {group: "benchwhy-${{ github.event.pull_request.head.sha || github.run_id }}", queue: max}
env: {BENCHWHY_FLAGS: ""} # Flags of `compare`, such as --suite quick, --strict or --workers 4.
jobs:
  plan:
    if: github.event_name != 'merge_group' && !github.event.pull_request.merged
    runs-on: ubuntu-latest
    timeout-minutes: 120
    outputs: {shards: "${{ steps.plan.outputs.shards }}"}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: plan}
        id: plan
  measure:
    needs: plan
    if: needs.plan.outputs.shards
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy: {fail-fast: false, matrix: {shard: "${{ fromJSON(needs.plan.outputs.shards) }}"}}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: measure}
        env: {BENCHWHY_SHARD: "${{ matrix.shard }}/${{ strategy.job-total }}"}
  verdict: # GitHub takes a skipped job for a passed one, so this runs whatever became of the others.
    name: benchwhy verdict
    needs: [plan, measure]
    if: always() && github.event_name != 'merge_group' && !github.event.pull_request.merged
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: verdict}
        env: {GH_TOKEN: "${{ github.token }}"}
