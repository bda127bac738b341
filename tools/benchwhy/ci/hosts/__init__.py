"""What a job of the workflows needs of the CI system that runs it. interface.py lists that."""
