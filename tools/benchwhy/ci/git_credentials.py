"""Giving git a token without writing it anywhere."""

import os


def variables(user: str, token_variable: str) -> dict[str, str]:
    """Return the variables that make git log in with the token in a variable, and ask no helper of the runner's."""
    helper = f'!f() {{ echo username={user}; echo "password=${token_variable}"; }}; f'
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    # An empty helper takes the earlier ones off git's list.
    return {
        "GIT_CONFIG_COUNT": str(first + 2),
        f"GIT_CONFIG_KEY_{first}": "credential.helper",
        f"GIT_CONFIG_VALUE_{first}": "",
        f"GIT_CONFIG_KEY_{first + 1}": "credential.helper",
        f"GIT_CONFIG_VALUE_{first + 1}": helper,
    }
