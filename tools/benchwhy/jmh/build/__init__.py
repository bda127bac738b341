"""Building one side's JMH class paths. benchwhy/builds/ runs the build tools, and this adds what only JMH needs.

In their order:

1. discovery.py finds the modules that may have benchmarks, from the sources that source_scan.py reads.
2. side_sources.py chooses each side's files and modules. overlay.py lays the head's benchmarks over the base.
3. jdk_choice.py chooses the JDKs that the user has not named.
4. builder.py builds each module into a ModuleBuild. annotation_processor.py generates the benchmarks if the build did
   not. released_copies.py and stand_ins.py find downloaded jars that take the place of the project's own code.
5. archives.py stores the builds with a plan, unless secret_holders.py finds a secret in them.

A new way to recognise benchmarks goes into source_scan.py or discovery.py, and a new step after the build into
builder.py. A new build tool goes into builds/tools/, and whatever needs both sides' builds into jmh/suite/.
"""
