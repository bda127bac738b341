name: benchwhy comment # Keeps one comment on a pull request up to date. Delete this file to have none.
on: # zizmor: ignore[dangerous-triggers] Nothing of the pull request is checked out or run.
  workflow_run: {workflows: [benchwhy pull request], types: [completed]}
cache-mode: none
concurrency: benchwhy-comment-${{ github.event.workflow_run.head_sha }}
jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    permissions: {actions: read, contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {persist-credentials: false}
      - uses: ./ # zizmor: ignore[self-repository] It must come from the checkout.
        with: {job: comment}
        env: {GH_TOKEN: "${{ github.token }}"}
