"""What benchwhy knows about Gradle besides running it, and the init script that asks a build for its benchmarks."""
