"""Which JMH cases a change reaches, so that the others need not be measured.

finder.py groups a run's cases by their modules and JDK. For each group, selector.py runs these steps:

1. If the sides' JVMs, flags or variables differ, that reaches every case.
2. change_set.py holds the code, resources and files that differ, as benchwhy/changes/ finds them.
   product_changes.py takes away those of a benchmark that was only renamed or removed.
3. survey.py chooses which cases to trace on the base, and which to watch on the head. tracer.py runs those, unless
   trace_store.py has a trace that is still valid. The agent in java/agent/ records it, and traces.py reads it.
4. analysis.py takes each trace through the next two steps, for its own case and for others of its method or class.
5. reachable.py follows the branches that the trace did not take, through the classes of hierarchy.py.
6. rules.py finds the changes that the case runs or may run, places.py tells where, and reached.py names them.
7. covered_methods.py sums up which changed methods any case runs.

measure/spot_checks.py later gives skipped cases a brief pair, since these steps cannot know every way to reach code.
removed_cases.py records the outcome for the cases that only the base has.

A new kind of reach is a function in rules.py, listed in _CERTAIN or _POSSIBLE. If it needs a fact that no trace has,
record that in java/agent/JdkHooks.java, add it to Trace, and have trace_store.py check it. If it depends on what code
could call, add a group to _ABILITIES in reachable.py. Its test is a benchmark in tools/tests/data/reach/.
If it is about a kind of thing that is no method, class or file, add that to Changes in change_set.py, to Hits in
rules.py, and to the names in reached.py.
"""
