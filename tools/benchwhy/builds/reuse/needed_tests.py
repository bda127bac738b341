"""Which modules' tests the benchmarks may need."""

import re
from collections.abc import Sequence, Set
from fnmatch import fnmatchcase
from pathlib import Path

from benchwhy.builds.maven.effective_pom import EffectivePom
from benchwhy.builds.reuse import plugins

_JAR = "maven-jar-plugin:jar"
# How the settings of Ant's, Groovy's and the exec plugin ask for it.
_TEST_CLASS_PATH = re.compile(r"^test$|test\W?classpath", re.IGNORECASE)


def folders(modules: Sequence[EffectivePom], benchmarks: Set[Path]) -> set[Path]:
    """Return the folders of the modules whose tests must be compiled, given those of the benchmarks' modules."""
    is_separate = not benchmarks <= {module.folder for module in modules}
    needed = {
        module.folder
        for module in modules
        if module.folder in benchmarks
        or _may_use_tests(module)
        # Nothing shows yet which of a separate project's test jars the benchmarks depend on.
        or (is_separate and _offers_tests(module))
    }
    paths = {parent for module in modules for path in module.paths for parent in (path, *path.parents)}
    needed |= {module.folder for module in modules if module.test_classes in paths}
    # A plugin can take any artifact of a module that it names.
    named = {word for module in modules for word in module.words - {module.name}}
    needed |= {module.folder for module in modules if module.name in named and _offers_tests(module)}
    while True:
        wanted = {jar for user in modules for jar in user.test_jars if jar.scope != "test" or user.folder in needed}
        providers = {
            module.folder
            for module in modules
            for jar in wanted
            if jar.name == module.name and not _is_main_jar(module, jar.classifier)
        }
        if not (added := providers - needed):
            return needed
        needed |= added


def _may_use_tests(module: EffectivePom) -> bool:
    """Tell whether a module may run or pack the test class path on the way to its main artifact."""
    if module.packs_dependencies or any(map(plugins.runs_scripts, module.unknown_goals)):
        return True
    return bool(module.trusted_goals) and any(map(_TEST_CLASS_PATH.search, module.words))


def _is_main_jar(module: EffectivePom, classifier: str) -> bool:
    """Tell whether only `jar:jar` makes a module's jar of some classifier, as it does one for each platform."""
    # A property that is set as Maven runs, such as os.detected.name, may stand for anything.
    goals = {goal for goal, name in module.jar_classifiers if fnmatchcase(classifier, re.sub(r"\$\{.*?}", "*", name))}
    makers = {goal for goal in goals if not plugins.copies_dependencies(goal)}
    return bool(classifier) and "test" not in classifier and makers == {_JAR}


def _offers_tests(module: EffectivePom) -> bool:
    return any(goal.endswith(":test-jar") for goal in module.goals)
