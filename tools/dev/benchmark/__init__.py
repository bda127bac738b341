"""`nox -s benchmark`: how quick and how right benchwhy is, on this machine."""
