"""From a git ref to a class path, without touching the user's working tree or Maven repository."""
