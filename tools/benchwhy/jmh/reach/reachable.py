"""The code that a traced case could go on to run: rapid type analysis, which starts from the trace.

A trace is short, and misses rare branches and late work. Every branch of the code that ran is therefore followed, and a
virtual call arrives at each class that was or could be instantiated. Only a trial's set-up is taken as it ran.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache

from benchwhy.changes.bytecode import INTERFACE, NATIVE, PROTECTED, PUBLIC, STATIC
from benchwhy.changes.code_changes import owner_of, signature_of
from benchwhy.jmh.reach.hierarchy import Hierarchy
from benchwhy.jmh.reach.traces import Trace

_INITIALISER = "<clinit>()V"
# JMH generates a method of this name for each state. It makes the state, and runs its trial's set-up.
_SET_UP = "._jmh_tryInit_"
SERVICES = "META-INF/services/"
# The calls after which code can arrive, or data be read, that no instruction names.
_ABILITIES = {
    "reflects": r"java/lang/Class\.(forName|newInstance|get(Declared)?(Method|Constructor))|.*ClassLoader\.loadClass"
    r"|java/lang/invoke/MethodHandle\.invoke|java/lang/reflect/(Method\.invoke|Constructor\.newInstance)"
    r"|java/lang/invoke/MethodHandles\$Lookup\.find|java/io/ObjectInputStream\.readObject|java/util/ResourceBundle\."
    r"|\w+/(internal/)?misc/Unsafe\.allocateInstance|javax/(management|naming|script)/|java/(beans|rmi)/"
    r"|javax?/.*\.(getInstance|newInstance|newFactory|getConnection)\(",
    "invokes": r"java/lang/reflect/Method\.invoke|java/io/Object(In|Out)put(Stream)?\.(read|write)(Object|Unshared)",
    "loads_services": r"java/util/ServiceLoader\b",
    "is_native": r"(java/lang|jdk/incubator)/foreign/C?Linker|java/lang/(System|Runtime)\.load",
    "reads": r".*\.get(System)?Resource|java/io/(File|RandomAccessFile)|java/nio/file/|java/nio/channels/\w*File"
    r"|java/net/URL\.open|java/util/(jar|zip)/\w+File\.|java/lang/(ProcessBuilder|Runtime\.exec)",
}
# What stands for a variable in a concatenation's recipe, or in a format.
_PLACEHOLDER = re.compile(r"[\x01\x02]|%[-\d.$]*[a-z]|\{\d*\}")


class Reachable:
    """What one trace's case could run. `providers` are the classes of each service.

    `words` are its arguments, and `configured` the names in the files that it read.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        trace: Trace,
        providers: Mapping[str, Sequence[str]],
        words: Set[str],
        configured: Set[str],
    ) -> None:
        self._hierarchy = hierarchy
        self._providers = providers
        self.words = words
        self.ran = trace.ran
        self.methods: set[str] = set()  # Those that could run after the set-up.
        self.classes = set(trace.loaded | trace.unwoven)  # Those that were or could be loaded.
        self.signatures = set(map(signature_of, self.ran))  # Those that were or could be called.
        self.strings: set[str] = set()  # The constants of all this code, cut at their placeholders.
        self.abilities: set[str] = set()  # The groups of _ABILITIES that could be called after the set-up.
        self.set_up_abilities: set[str] = set()
        self.used_abilities: set[str] = set()  # Those in the methods that did run after the set-up.
        # Whether code ran that is not on the class path, such as a generated class, so that its branches are unknown.
        self.has_unknown_code = not hierarchy.traced >= {*map(owner_of, trace.methods), *trace.unwoven}
        self._pending = deque[str]()
        self._callers: dict[str, str] = {}  # The method from which each one that did not run was first come to.
        self._current = ""
        self.initialised: set[str] = set()  # The classes that code which could run refers to.
        self._instantiated: set[str] = set()
        self._instances: dict[str, list[str]] = defaultdict(list)
        self._virtual_calls: dict[str, dict[str, str]] = defaultdict(dict)  # With the caller of each signature.
        self._seen_calls: set[str] = set()
        self._add_strings(words | configured)
        self._note_what_ran(trace)
        self._start_from(trace)
        while self._pending:
            while self._pending:
                self._follow(self._pending.popleft())
            self._current = ""
            self._follow_names()

    def path_to(self, method: str) -> list[str]:
        """Return calls that lead to a method from one that ran, or from one that no instruction is known to call."""
        path = [method]
        while caller := self._callers.get(path[0]):
            path.insert(0, caller)
        return path

    def _note_what_ran(self, trace: Trace) -> None:
        hierarchy = self._hierarchy
        for name in sorted(self.ran):
            if owner_of(name) in hierarchy.traced and (method := hierarchy.method(name)):
                if not method.access & STATIC:
                    self._instantiate(owner_of(name))
                self._add_strings(method.strings)
                self.signatures.update(map(signature_of, method.calls))
                abilities = {ability for call in method.calls for ability in _abilities(call)}
                self.set_up_abilities |= abilities
                if name in trace.methods:
                    self.used_abilities |= abilities

    def _start_from(self, trace: Trace) -> None:
        hierarchy = self._hierarchy
        self._visit(name for name in sorted(trace.methods) if not name.endswith(_INITIALISER))
        # A lambda or a proxy has no class of its own here, and takes its interface's default methods.
        # Reflection can make an instance of any loaded class without running a constructor.
        reflects = "reflects" in self.set_up_abilities
        for name in sorted(self.classes & hierarchy.traced):
            if (facts := hierarchy.facts(name)) and (reflects or facts.access & INTERFACE):
                self._instantiate(name)
            if facts and any(method.access & NATIVE for method in facts.methods.values()):
                self.set_up_abilities.add("is_native")
        self._visit(method for name in trace.unwoven | trace.reflected for method in hierarchy.methods(name))
        for name in sorted(trace.reflected & hierarchy.traced):  # Reflection arrives at what overrides a method too.
            for method in hierarchy.methods(name):
                self._call(method, is_virtual=".<" not in method)
        for name in trace.unwoven:
            self._instantiate(name)
        for target in trace.lambdas:
            self._call(target, is_virtual=False)
            self._call(target, is_virtual=True)
            if ".<init>" in target:
                self._instantiate(owner_of(target))

    def _visit(self, methods: Iterable[str], caller: str = "") -> None:
        for name in methods:
            is_done = name in self.ran and (name.endswith(_INITIALISER) or _SET_UP in name)
            if name not in self.methods and owner_of(name) in self._hierarchy.traced and not is_done:
                self.methods.add(name)
                self._pending.append(name)
                if name not in self.ran:
                    self._callers[name] = caller or self._current

    def _follow(self, name: str) -> None:
        if (method := self._hierarchy.method(name)) is None:
            return
        self._current = name
        self._initialise(owner_of(name))
        self._add_strings(method.strings)
        for call in method.direct_calls:
            self._call(call, is_virtual=False)
        for call in method.virtual_calls:
            self._call(call, is_virtual=True)
        for used in method.used:
            self._initialise(used.lstrip("[").removeprefix("L").removesuffix(";") if used[0] == "[" else used)
        for created in method.created:
            self._instantiate(created)
        if method.access & NATIVE:  # Native code mostly calls back into its own class.
            self.abilities.add("is_native")
            self._visit(self._hierarchy.methods(owner_of(name)))

    def _call(self, call: str, *, is_virtual: bool) -> None:
        if (key := f"{is_virtual}{call}") in self._seen_calls:
            return
        self._seen_calls.add(key)
        hierarchy = self._hierarchy
        owner, _, signature = call.partition(".")
        self.signatures.add(signature)
        self.abilities.update(_abilities(call))
        self._initialise(owner)
        declared = hierarchy.targets(owner, signature) if owner in hierarchy.traced else ()
        if not is_virtual:
            self._visit(declared)
            return
        # A method that is private, or private to its package, need not be overridden by one of its signature.
        self._visit(
            name for name in declared if (facts := hierarchy.method(name)) and not facts.access & (PUBLIC | PROTECTED)
        )
        self._virtual_calls[owner][signature] = self._current
        for instance in self._instances[owner]:
            self._visit(hierarchy.targets(instance, signature))

    def _initialise(self, name: str) -> None:
        if name not in self.initialised:
            self.initialised.add(name)
            self.classes.add(name)
            if name in self._hierarchy.traced:
                self.classes.update(supertypes := self._hierarchy.supertypes(name))
                self._visit(f"{each}.{_INITIALISER}" for each in supertypes)

    def _instantiate(self, name: str) -> None:
        hierarchy = self._hierarchy
        self._initialise(name)
        if name in self._instantiated or name not in hierarchy.traced:
            return
        self._instantiated.add(name)
        self.signatures |= hierarchy.callbacks(name)
        callers = dict.fromkeys(hierarchy.callbacks(name), "")
        for supertype in hierarchy.supertypes(name):
            self._instances[supertype].append(name)
            callers |= self._virtual_calls[supertype]
        for signature, caller in callers.items():
            self._visit(hierarchy.targets(name, signature), caller)

    def _follow_names(self) -> None:
        """Follow the classes, methods and services that constants name, if code that could look them up can run."""
        hierarchy = self._hierarchy
        named = set()
        if "loads_services" in self.abilities:
            named |= {
                provider for service in self.strings & self._providers.keys() for provider in self._providers[service]
            }
        if "reflects" in self.abilities:
            named |= self.strings
        for name in {name.replace(".", "/") for name in named} & hierarchy.traced:
            self._instantiate(name)
            self._visit(method for method in hierarchy.methods(name) if ".<init>" in method or ".provider(" in method)
        if "reflects" in self.abilities:
            for overloads in map(hierarchy.by_name, self.classes):
                self._visit(method for name in overloads.keys() & self.strings for method in overloads[name])

    def _add_strings(self, strings: Iterable[str]) -> None:
        self.strings.update(piece for text in strings for piece in _PLACEHOLDER.split(text))


@cache
def _abilities(call: str) -> list[str]:
    return [ability for ability, calls in _ABILITIES.items() if re.match(calls, call)]
