"""What stands between the tasks and each kind of benchmark."""
