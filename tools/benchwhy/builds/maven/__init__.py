"""What only Maven needs: its POMs, a private local repository, and the extension through which benchwhy steers it."""
