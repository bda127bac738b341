"""From stored numbers to verdicts and suspects. Nothing here reads a file or starts a process."""
