"""The workflows that `init` writes for GitHub and GitLab, and the summaries, annotations and comments of `announce`."""
