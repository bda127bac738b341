# What every job of benchwhy has: its image, its cache, benchwhy itself, and the flags of a comparison.
.benchwhy:
  image: maven:3-eclipse-temurin-17
  variables:
    GIT_DEPTH: "0"
    PROJECT: "."
    BUDGET: 15m # For each measuring job. Raise the timeouts with it.
    # What pip installs benchwhy from, such as git+URL@COMMIT.
    SOURCE: "git+https://example.org/b@1"
    OUT: $CI_PROJECT_DIR/.benchwhy
    MAVEN_OPTS: -Dmaven.repo.local=$CI_PROJECT_DIR/.benchwhy/cache/maven
    GRADLE_USER_HOME: $CI_PROJECT_DIR/.benchwhy/cache/gradle
    COURSIER_CACHE: $CI_PROJECT_DIR/.benchwhy/cache/coursier
    GOMODCACHE: $CI_PROJECT_DIR/.benchwhy/cache/go
  cache:
    key: benchwhy
    paths: [.benchwhy/cache]
    policy: pull
    unprotect: true # Merge requests read what the nightly job has written.
  before_script:
    - |
      if ! python3 -I -c 'import ensurepip' 2>/dev/null || ! command -v git >/dev/null; then
        apt-get update -qq && apt-get install -y -qq python3-venv git
      fi
      tools=$(mktemp -d)
      python3 -I -m venv "$tools"
      "$tools/bin/python" -I -m pip install --quiet -- "${SOURCE:?Set it to where benchwhy comes from.}"
      export PATH="$PATH:$tools/bin"
    - |
      base="${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$BENCHWHY_BASE}" head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
      flags=(--project "$PROJECT" --base "$base" --head "$head" --budget "$BUDGET")
      if [ -n "$BENCHWHY_SUITE" ]; then flags+=(--suite "$BENCHWHY_SUITE"); fi
      if [ -n "$BENCHWHY_BENCHMARK" ]; then flags+=(--benchmark "$BENCHWHY_BENCHMARK"); fi
