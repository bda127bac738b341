# Keeps one comment on a pull request up to date, also on one from a fork. Delete this file to have no comments.
# It runs from the default branch, and none of the pull request's code. The report is only read, as untrusted data.
name: benchwhy comment

on: # zizmor: ignore[dangerous-triggers] Nothing of the pull request is checked out or run.
  workflow_run:
    workflows: [benchwhy pull request]
    types: [completed]

permissions: {}

cache-mode: none

defaults:
  run:
    shell: bash

concurrency: benchwhy-comment-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    name: Comment
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read # For the report.
      contents: read
      pull-requests: write # For the one comment.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/benchwhy # zizmor: ignore[self-repository] It must come from the checkout above.
        with:
          java: ""
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: benchwhy-report-*
          merge-multiple: true
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
          path: ${{ runner.temp }}/reports
      # GitHub tells which pull requests have the commit as their head, so a report cannot choose another.
      - name: Add or update the comment
        env:
          GH_TOKEN: ${{ github.token }}
          HEAD: ${{ github.event.workflow_run.head_sha }}
          LINK: ${{ github.event.workflow_run.html_url }}
        run: |
          numbers=$(gh api --paginate "repos/$GITHUB_REPOSITORY/pulls?per_page=100" --jq '.[] | select(.head.sha == env.HEAD) | .number')
          for number in $numbers; do
            report="$RUNNER_TEMP/reports/pull-$number"
            if [ -d "$report" ]; then benchwhy announce --input "$report" --comment "$number" --link "$LINK"; fi
          done
