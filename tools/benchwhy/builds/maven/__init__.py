"""What only Maven needs: its POMs, a private local repository, the reuse of modules, and the extension for both."""
