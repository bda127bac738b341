name: Test tools
description: Installs the JDKs, build tools and libraries that the live tests need, beside those of the runner's image.

runs:
  using: composite
  steps:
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
      shell: bash
      run: | # zizmor: ignore[github-env] The values are fixed paths.
        for version in 6.8.2 7.4.2; do
          curl -fsSL -o "$RUNNER_TEMP/gradle.zip" "https://services.gradle.org/distributions/gradle-$version-bin.zip"
          unzip -q "$RUNNER_TEMP/gradle.zip" -d "$RUNNER_TEMP"
          echo "GRADLE_HOME_${version%%.*}=$RUNNER_TEMP/gradle-$version" >> "$GITHUB_ENV"
        done
    - name: Install what the tests of other harnesses need
      shell: bash
      run: sudo apt-get update && sudo apt-get install -y libgtest-dev libbenchmark-dev
