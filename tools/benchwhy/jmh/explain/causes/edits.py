"""What an explanation knows of the difference between two builds."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from benchwhy.jvm.stacks import simple_name

# The calls per operation, by the method that makes them and the name that it calls. An empty name is its own entry.
# Each call counts under its bare name, and under that with the class that the instruction names.
Calls = Mapping[tuple[str, str], float]


@dataclass(frozen=True)
class Edits:
    """The methods that differ and that the case runs, by the head's names."""

    changed: Set[str] = frozenset()
    added: Set[str] = frozenset()
    removed: Set[str] = frozenset()
    new_names: Mapping[str, str] = field(default_factory=dict)  # The head's name for each renamed method of the base.
    calls: tuple[Calls, Calls] | None = None  # Each side's counts in those methods.
    others: Set[str] = frozenset()  # The declarations, resources and files that differ too.
    # Whether nothing else can be the cause: the JVMs are alike, no library differs, and set-up was watched too.
    is_complete: bool = False
    is_alike: bool = False  # Whether the sides differ in nothing at all.

    @property
    def methods(self) -> Set[str]:
        """All of them."""
        return {*self.changed, *self.added, *self.removed}

    @property
    def only_cause(self) -> str | None:
        """The one changed method, if nothing else differs but methods that it calls. An override may act alone."""
        called = {name for side in self.calls or () for _, name in side}
        others = (name for name in {*self.added, *self.removed} if not called & {name, simple_name(name)})
        is_alone = self.is_complete and len(self.changed) == 1 and not self.others and not any(others)
        return min(self.changed) if is_alone else None

    def counts(self, caller: str, callee: str = "") -> tuple[float, float] | None:
        """Return how often each side's `caller` calls `callee` in an operation, or without one, is entered.

        A call through a supertype is known by its bare name, unless the caller has other calls of that name too.
        """
        name = simple_name(callee)
        namesakes = (
            [key for key in side if key[0] == caller and key[1].endswith(f".{name}")] for side in self.calls or ()
        )
        is_shared = any(len(keys) > 1 for keys in namesakes)
        key = caller, callee if is_shared or name == "<init>" else name
        if self.calls is None or not any(side.get(key) for side in self.calls):
            return None
        return self.calls[0].get(key, 0), self.calls[1].get(key, 0)
