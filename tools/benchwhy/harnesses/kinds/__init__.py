"""A module here is a kind of harness, by its own name. Its `HARNESS` is made from a request, refs and a progress."""
