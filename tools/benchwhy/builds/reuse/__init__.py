"""Everything that shortens a build: taking output from the donor, and leaving out tests that nothing needs.

The donor is the other side's finished build. When in doubt, a thing is built again. If a shortened build goes wrong,
ShortcutError has side_builds.py make it again in full. With `reuse = false` under [build], a Job has neither a `donor`
nor `shortcuts`, and the setting is in the cache's key.

changed_sources.py first finds the files that differ from the donor's. For Gradle, gradle_tasks.py then copies the
donor's cache of tasks. For Maven, maven_modules.py runs these steps:

1. needed_tests.py finds the modules whose tests must be compiled.
2. stale_modules.py finds the modules that may build into something else than they did in the donor, and reasons.py
   tells the user why.
3. module_outputs.py copies the others' files, and after the build records what each module wrote.
4. api_users.py spares a stale module after all, if the API that it compiles against turns out the same. jar_api.py and
   class_api.py compare the APIs.

With both tools, embedded_paths.py finds output that holds the donor's path, and so cannot be taken.

A new reason to build a module again goes into stale_modules.py, and what is known of a Maven plugin into plugins.py.
"""
