"""Methods as people write them."""

import re
from collections.abc import Set

from benchwhy.changes.code_changes import owner_of, signature_of
from benchwhy.jvm.stacks import method_of

_TYPE = re.compile(r"(?P<dimensions>\[*)(?:L(?P<name>[^;]+);|(?P<letter>[A-Z]))")
_PRIMITIVES = {
    "B": "byte",
    "C": "char",
    "D": "double",
    "F": "float",
    "I": "int",
    "J": "long",
    "S": "short",
    "Z": "boolean",
}


def method_label(name: str) -> str:
    """Return a method without its parameters. A lambda goes by the method that holds it."""
    return method_of(_dotted(name))


def exact_label(name: str, signatures: Set[str]) -> str:
    """Return a label that no other method has. `signatures` are those of its class, on either side."""
    signature = signature_of(name)
    start = signature[: signature.index("(") + 1]
    overloads = {_parameters(other) for other in signatures if other.startswith(start)}
    if len(overloads) <= 1:
        return _dotted(name)
    parameters = _parameters(signature)
    if len(set(map(_without_packages, overloads))) == len(overloads):
        parameters = _without_packages(parameters)
    return f"{_dotted(name)}({parameters})"


def _dotted(name: str) -> str:
    return f"{owner_of(name).replace('/', '.')}.{signature_of(name).partition('(')[0]}"


def _parameters(signature: str) -> str:
    types = []
    for match in _TYPE.finditer(signature, signature.index("("), signature.rindex(")")):
        element = match["name"] or _PRIMITIVES[match["letter"]]
        types.append(element.replace("/", ".") + "[]" * len(match["dimensions"]))
    return ", ".join(types)


def _without_packages(parameters: str) -> str:
    return re.sub(r"[\w.]*\.", "", parameters)
