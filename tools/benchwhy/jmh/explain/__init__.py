"""Explanations of a change or of an unsteady score, and profiles of one fork.

The modules here start JVMs and read builds. They hand plain data to causes/, which does all the analysis.

- What a task calls: `explanation` for two sides, `stability` for one, and `profiles` for one fork.
- The recording of forks: `profiled_pairs`, `many_forks`, `recorder` and `jmh_profilers`.
- What the builds tell: `changed_methods`, `counting` with its agent `call_counts`, `source_index` and `libraries`.
- The result's places and files: `locate` and `graphs`.

A new cause of slowness goes in causes/. Only a new kind of profiler event also needs a line in `recorder`.
"""
