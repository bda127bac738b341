"""The builds of both sides together, and the cases that they have.

In their order:

1. preparation.py builds the sides for each JDK, with jmh/build/. hidden_changes.py refuses a comparison whose build
   keeps a change from the benchmarks, and renames.py finds the benchmarks that the head may have renamed.
2. pairings.py finds the module of each side that has a benchmark.
3. case_list.py lists the selected cases, which cases.py expands from JMH's catalogs. source_names.py knows the names
   that the checkout declares, and counterparts.py finds the base's case for one that was renamed.
4. side_notices.py warns of what differs between the sides besides the code under test.

A new way to match the sides' benchmarks goes into renames.py and counterparts.py. A new difference between the sides
goes into side_notices.py if it deserves a warning, and into hidden_changes.py if it makes the comparison void.
"""
