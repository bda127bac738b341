"""The workflows that `init` writes for GitHub and GitLab, and the summaries, annotations and comments of `announce`.

This repository's own workflows are made from the same templates, by `nox -s lint -- --write`.
"""
