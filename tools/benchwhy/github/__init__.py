"""The workflows that `init` writes, and the summaries, annotations and comments of `announce`."""
