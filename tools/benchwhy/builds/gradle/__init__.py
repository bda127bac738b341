"""What benchwhy knows about Gradle besides running it, and the init scripts that ask a build for its benchmarks.

benchwhy.gradle is the main script. The scripts keep to what Gradle 6 and Gradle 9 share, and hand each other their
functions in `gradle.benchwhy`.
"""
