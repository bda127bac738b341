"""Reading the results that harnesses print, with no I/O.

A new format is a module with `recognises(text)` and `read(text)`, as recognition.Format describes. List it in
recognition.py, where the first format that recognises a text reads it. Add a row in the manual's harnesses.md.
"""
