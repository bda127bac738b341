"""Which JMH cases a change reaches, so that the others need not be measured.

finder.py groups a run's cases by their modules and JDK. For each group, selector.py runs these steps:

1. If the sides' JVMs, flags or variables differ, that reaches every case.
2. change_set.py holds the code, resources and files that differ, as benchwhy/changes/ finds them.
   product_changes.py takes away those of a benchmark that was only renamed or removed.
3. tracer.py runs each case briefly on the base, unless trace_store.py has a trace that is still valid.
   The agent in java/agent/ records the trace, and traces.py reads it.
4. reachable.py follows the branches that the trace did not take, through the classes of hierarchy.py.
5. rules.py finds the changes that the case runs or may run, and reached.py names them for reports.

removed_cases.py records the outcome for the cases that only the base has.

A new kind of reach is a function in rules.py, listed in _CERTAIN or _POSSIBLE. If it needs a fact that no trace has,
record that in java/agent/JdkHooks.java, add it to Trace, and have trace_store.py check it. If it depends on what code
could call, add a group to _ABILITIES in reachable.py. Its test is a benchmark in tools/tests/data/reach/.
If it is about a kind of thing that is no method, class or file, add that to Changes in change_set.py, to Hits in
rules.py, and to the names in reached.py.
"""
