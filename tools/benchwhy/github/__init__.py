"""The workflows that `init` writes, from templates/."""
