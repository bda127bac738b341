name: benchwhy
description: Installs benchwhy and a JDK, and runs a task if one is given.

inputs:
  java:
    description: The JDK to measure on. Empty installs none.
    default: "17"
  build-java:
    description: Another JDK, for a project whose settings name one to build with.
    default: ""
  source:
    description: What pip installs benchwhy from, such as git+URL@COMMIT. Empty means the action's own folder.
    default: ""
  task:
    description: A task and its flags, such as "compare --base v2.3". Its report becomes the job summary.
    default: ""
  output:
    description: The folder for that task's report.
    default: benchwhy-report

runs:
  using: composite
  steps:
    - if: inputs.java != ''
      uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
      with:
        distribution: temurin
        java-version: |
          ${{ inputs.build-java }}
          ${{ inputs.java }}
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install benchwhy
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ inputs.source }}
      run: | # zizmor: ignore[github-env] The path is in the runner's own folder.
        if [ -z "$SOURCE" ] && [ ! -f "$GITHUB_ACTION_PATH/pyproject.toml" ]; then
          echo "::error::Set the default of 'source' in ./action.yml to where benchwhy comes from."
          exit 2
        fi
        "$PYTHON" -m venv "$RUNNER_TEMP/benchwhy"
        "$RUNNER_TEMP/benchwhy/bin/python" -m pip install --quiet -- "${SOURCE:-$GITHUB_ACTION_PATH}"
        mkdir -p "$RUNNER_TEMP/benchwhy/path"
        ln -sf ../bin/benchwhy "$RUNNER_TEMP/benchwhy/path"
        echo "$RUNNER_TEMP/benchwhy/path" >> "$GITHUB_PATH"
    - name: Run the task
      if: inputs.task != ''
      shell: bash
      env:
        TASK: ${{ inputs.task }}
        OUTPUT: ${{ inputs.output }}
      run: |
        words=()
        while IFS= read -r -d '' word; do words+=("$word"); done < <(xargs printf '%s\0' <<< "$TASK")
        status=0
        benchwhy "${words[0]}" --output "$OUTPUT" "${words[@]:1}" || status=$?
        if [ -d "$OUTPUT/raw" ]; then benchwhy announce --input "$OUTPUT"; fi
        exit "$status"
