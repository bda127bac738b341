"""One module for each kind of harness, named as in `harness.kind`. A module's `HARNESS` is its class."""
