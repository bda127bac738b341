"""Reading what harnesses print. Each format's module has `recognises(text)` and `read(text)`, and does no I/O."""
