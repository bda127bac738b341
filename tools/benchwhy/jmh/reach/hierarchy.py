"""The class hierarchy of one build, read as it is asked for, and the methods to which calls resolve in it."""

from collections.abc import Set
from functools import cache

from benchwhy.changes.bytecode import ABSTRACT, PRIVATE, STATIC, Classes, ClassFacts, MethodFacts


class Hierarchy:
    """The classes of a build. The code of those that are not `traced`, such as the JDK's, is not followed."""

    def __init__(self, classes: Classes, traced: Set[str]) -> None:
        self.traced = traced
        self._classes = classes
        # Each instance has its own cache, which goes when it does.
        self.facts = cache(self._facts)
        self.method = cache(self._method)
        self.by_name = cache(self._by_name)
        self.supertypes = cache(self._supertypes)
        self.targets = cache(self._targets)
        self.callbacks = cache(self._callbacks)

    def methods(self, owner: str) -> list[str]:
        """Return the names of a traced class's methods."""
        facts = self.facts(owner) if owner in self.traced else None
        return [f"{owner}.{signature}" for signature in facts.methods] if facts else []

    def _method(self, name: str) -> MethodFacts | None:
        """Return the method that `owner.signature` names."""
        owner, _, signature = name.partition(".")
        facts = self.facts(owner)
        return facts.methods.get(signature) if facts else None

    def _by_name(self, owner: str) -> dict[str, list[str]]:
        """Return a traced class's methods by their names without descriptors."""
        overloads: dict[str, list[str]] = {}
        for method in self.methods(owner):
            overloads.setdefault(method[len(owner) + 1 : method.index("(", len(owner))], []).append(method)
        return overloads

    def _facts(self, name: str) -> ClassFacts | None:
        return self._classes.read(name, "code" if name in self.traced else "declarations")

    def _supertypes(self, name: str) -> tuple[str, ...]:
        """Return a class and all its supertypes."""
        found = [name]
        for each in found:
            if facts := self.facts(each):
                found += [other for other in (facts.superclass, *facts.interfaces) if other and other not in found]
        return tuple(found)

    def _targets(self, name: str, signature: str) -> tuple[str, ...]:
        """Return the traced methods that a call on a class may run: its own or a superclass's, or else defaults."""
        owner: str | None = name
        for _ in self.supertypes(name):
            if not (owner and (facts := self.facts(owner))):
                break
            if (method := facts.methods.get(signature)) and not method.access & ABSTRACT:
                # A private method overrides nothing, so a virtual call passes it by.
                if owner in self.traced and method.access & PRIVATE:
                    break
                return (f"{owner}.{signature}",) if owner in self.traced else ()
            owner = facts.superclass
        declared = (f"{each}.{signature}" for each in self.supertypes(name) if each in self.traced)
        return tuple(filter(self.method, declared))

    def _callbacks(self, name: str) -> frozenset[str]:
        """Return the signatures that untraced code, such as the JDK's, can call on an instance of a class."""
        outside = filter(None, (self.facts(each) for each in self.supertypes(name) if each not in self.traced))
        return frozenset(
            signature
            for facts in outside
            for signature, method in facts.methods.items()
            if not (method.access & (STATIC | PRIVATE) or signature.startswith("<"))
        )
