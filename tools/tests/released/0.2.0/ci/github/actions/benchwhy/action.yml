name: benchwhy
description: Installs benchwhy and a JDK, and runs a task if one is given.

inputs:
  java:
    description: The JDK to measure on, or several with spaces between them. Empty installs none.
    default: "17"
  build-java:
    description: Another JDK, for a project that needs one to build with.
    default: ""
  source:
    description: What pip installs benchwhy from, such as git+URL@COMMIT. Empty means the action's own folder.
    default: "git+https://example.org/b@1"
  task:
    description: A task and its flags, such as "compare --base v2.3". Its report becomes the job summary.
    default: ""
  output:
    description: The folder for that task's report.
    default: benchwhy-report

runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      env:
        JAVA: ${{ inputs.build-java }} ${{ inputs.java }}
      # In a container, the checkout belongs to another user than the one who runs the steps.
      run: |
        if [ -e .git ] && ! git rev-parse 2>/dev/null; then git config --global --add safe.directory "$PWD"; fi
        printf 'java<<END\n%s\nEND\n' "$(tr -s ' ' '\n' <<< "$JAVA")" >> "$GITHUB_OUTPUT"
        for python in python3 python3.13 python3.12 python3.11; do
          if "$python" -I -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "python=$(command -v "$python")" >> "$GITHUB_OUTPUT"
            break
          fi
        done
    - if: inputs.java != ''
      uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
      with:
        distribution: temurin
        java-version: ${{ steps.prepare.outputs.java }}
    - id: python
      if: steps.prepare.outputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install benchwhy
      shell: bash
      env:
        FOUND: ${{ steps.prepare.outputs.python }}
        INSTALLED: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ inputs.source }}
      # Away from GitHub's own runners, the Python of setup-python finds its library only through LD_LIBRARY_PATH.
      run: | # zizmor: ignore[github-env] The path is in the runner's own folder.
        if [ -z "$SOURCE" ] && [ ! -f "$GITHUB_ACTION_PATH/pyproject.toml" ]; then
          echo "::error::Set the default of 'source' in .github/actions/benchwhy/action.yml to where benchwhy comes from."
          exit 2
        fi
        home="$RUNNER_TEMP/benchwhy" prefix=(env)
        if [ -z "$FOUND" ]; then prefix+=("LD_LIBRARY_PATH=${INSTALLED%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"); fi
        "${prefix[@]}" "${FOUND:-$INSTALLED}" -I -m venv "$home"
        "${prefix[@]}" "$home/bin/python" -I -m pip install --quiet -- "${SOURCE:-$GITHUB_ACTION_PATH}"
        mkdir -p "$home/path"
        printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "${prefix[@]}" "$home/bin/benchwhy")" > "$home/path/benchwhy"
        chmod +x "$home/path/benchwhy"
        echo "$home/path" >> "$GITHUB_PATH"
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
