"""The workflows that `init` writes for GitHub and GitLab, and the summaries, annotations and comments of `announce`.

The workflows have no logic. Each job calls `benchwhy ci`, which learns what it needs of the CI system from hosts/.
This repository's own workflows are made from the same templates, by `nox -s lint -- --write`.
"""
