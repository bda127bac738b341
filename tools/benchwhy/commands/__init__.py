"""One typed function for each task."""
