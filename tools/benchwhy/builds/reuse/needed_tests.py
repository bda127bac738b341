"""Which modules' tests the benchmarks may need."""

from collections.abc import Sequence, Set
from pathlib import Path

from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.reuse import plugins


def folders(modules: Sequence[EffectivePom], benchmarks: Set[Path]) -> set[Path]:
    """Return the folders of the modules whose tests must be compiled, given those of the benchmarks' modules."""
    is_separate = not benchmarks <= {module.folder for module in modules}
    needed = {
        module.folder
        for module in modules
        if module.folder in benchmarks
        or any(map(plugins.may_use_tests, module.goals))
        # Nothing shows yet which of a separate project's test jars the benchmarks depend on.
        or (is_separate and _offers_tests(module))
    }
    paths = {parent for module in modules for path in module.paths for parent in (path, *path.parents)}
    needed |= {module.folder for module in modules if module.test_classes in paths}
    # A plugin can take any artifact of a module that it names.
    named = {word for module in modules for word in module.words - {module.name}}
    needed |= {module.folder for module in modules if module.name in named and _offers_tests(module)}
    while True:
        wanted = {
            name for user in modules for name, scope in user.test_jars if scope != "test" or user.folder in needed
        }
        if not (added := {module.folder for module in modules if module.name in wanted} - needed):
            return needed
        needed |= added


def _offers_tests(module: EffectivePom) -> bool:
    return any(goal.endswith(":test-jar") for goal in module.goals)
