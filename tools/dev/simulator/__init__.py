"""Comparisons without a JVM. The real stages, scheduler, pilot and verdicts measure simulated forks.

workloads.py describes how forks behave, and computer.py the machine and its clock. comparison.py runs `compare` on
them. suites.py draws whole suites, and replay.py makes workloads from the turns that a real run stored.
"""
