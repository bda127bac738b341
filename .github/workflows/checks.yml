name: checks

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    name: Checks
    runs-on: ubuntu-latest
    permissions:
      contents: read
    env:
      BENCHWHY_PROFILER_SOURCE: maven
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
        with:
          distribution: temurin
          java-version: |
            8
            11
            25
            17
      - uses: sbt/setup-sbt@6444f4c8111de4b9059c3975def104b03cfaa5f0 # v1.5.2
      - name: Install the older versions of Gradle
        run: |
          for version in 6.8.2 7.4.2; do
            curl -fsSL -o "$RUNNER_TEMP/gradle.zip" "https://services.gradle.org/distributions/gradle-$version-bin.zip"
            unzip -q "$RUNNER_TEMP/gradle.zip" -d "$RUNNER_TEMP"
            echo "GRADLE_HOME_${version%%.*}=$RUNNER_TEMP/gradle-$version" >> "$GITHUB_ENV"
          done
      - name: Install what the tests of other harnesses need
        run: sudo apt-get update && sudo apt-get install -y libgtest-dev libbenchmark-dev
      - name: Lint, types and the manual
        run: make lint types docs
      - name: Tests, if the tools changed
        run: make ci
