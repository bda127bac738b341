"""Building a ref for any harness, without touching the user's working tree or Maven repository.

In their order:

1. resolution.py turns a ref into a Source, which source.py can export.
2. side_builds.py takes each side's build from the cache, or has it made there. inputs.py tells whether a cached build
   is still valid, and build_cache.py keeps the cache within its limit.
3. A build is a Job of job.py. A tool of tools/ builds the modules of modules.py, with what maven/, gradle/ and sbt/
   know of their files. java_versions.py tells which JDKs can, and source_checksums.py records the files beforehand.
4. reuse/ shortens the build, mostly with the other side's output.
5. workspace.py resets the finished tree before each process. users_folder.py makes such a tree for a prebuilt jar.

Before a build leaves the machine, secret_search.py looks for the secrets of known_secrets.py, through packed_files.py.
agent_jar.py and bytecode_reader.py build benchwhy's own Java tools, with the downloads of artifacts.py.

A new build tool is one module in tools/. A new input that makes a cached build stale goes into inputs.py.
"""
