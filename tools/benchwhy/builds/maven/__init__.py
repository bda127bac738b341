"""What only Maven needs: its POMs, a private local repository, and the extension that fills it."""
