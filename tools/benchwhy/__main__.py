"""`python -m benchwhy`."""

from benchwhy.cli import main

main()
