"""Recordings of real forks, which the tests of explanations replay without a JVM.

`python -m dev.recordings [NAME...]` records the `scenarios` again, with tools/ on PYTHONPATH.
"""
