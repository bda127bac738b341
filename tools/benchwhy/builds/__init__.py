"""Building a ref, without touching the user's working tree or Maven repository."""
