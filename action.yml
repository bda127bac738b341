name: benchwhy
description: Installs benchwhy and a JDK, and does a job of benchwhy's workflows or any task.
inputs: # The first four defaults are the settings of every workflow.
  java: {default: "17", description: The JDKs to measure on. Empty installs none.}
  build-java: {default: "", description: Another JDK that the build needs.}
  project: {default: ".", description: The folder that has benchwhy.toml.}
  source: {default: "", description: What pip installs benchwhy from.}
  job: {default: "", description: The job of `benchwhy ci` to do.}
  task: {default: "", description: A task with its flags to run in place of a job.}
  output: {default: benchwhy-report, description: The folder for that task's report.}
outputs:
  shards: {value: "${{ steps.job.outputs.shards }}", description: The measuring jobs that a plan needs.}
  cache: {value: "${{ steps.prepare.outputs.cache }}", description: The folders that are worth caching.}
runs:
  using: composite
  steps:
    - id: python
      shell: bash
      run: for each in python3.{11..14} python3; do
        if "$each" -I -c 'import ensurepip, tomllib' 2>/dev/null; then echo "found=$each" >> "$GITHUB_OUTPUT"; fi; done
    - if: steps.python.outputs.found == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with: {python-version: "3.12"}
    - id: prepare # The token is for this step, which runs none of the project's code.
      shell: bash
      env: {PYTHON: "${{ steps.python.outputs.found || 'python3' }}", SOURCE: "${{ inputs.source }}",
        BENCHWHY_INPUTS: "${{ toJSON(inputs) }}", GH_TOKEN: "${{ github.token }}"}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/benchwhy/venv"
        "$RUNNER_TEMP/benchwhy/venv/bin/python" -I -m pip install --quiet -- "${SOURCE:-$GITHUB_ACTION_PATH}"
        "$RUNNER_TEMP/benchwhy/venv/bin/benchwhy" ci --prepare
    - if: steps.prepare.outputs.java
      uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
      with: {distribution: temurin, java-version: "${{ steps.prepare.outputs.java }}", overwrite-settings: false}
    - if: steps.prepare.outputs.cache
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with: {key: "benchwhy-${{ runner.os }}-${{ runner.arch }}-", path: "${{ steps.prepare.outputs.cache }}"}
    - if: steps.prepare.outputs.needs
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with: {pattern: "${{ steps.prepare.outputs.needs }}", path: "${{ runner.temp }}/benchwhy/in", merge-multiple: true}
    - {id: job, shell: bash, run: benchwhy ci}
    - if: always() && steps.prepare.outputs.artifact
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with: {name: "${{ steps.prepare.outputs.artifact }}", path: "${{ steps.prepare.outputs.path }}",
        retention-days: "${{ steps.prepare.outputs.days }}", overwrite: true}
