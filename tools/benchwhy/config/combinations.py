"""Parameter combinations as `exclude` gives them: `size=1, kind=a`, or `Class.method (size=1, kind=a)`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

_NAME = r"[\w.-]+"
_BARE = re.compile(rf"(?P<selector>)(?P<values>{_NAME} *=.*)")
_LABEL = re.compile(rf"(?P<selector>.+?) *\((?P<values>{_NAME} *=.*)\)")
_SEPARATOR = re.compile(rf", *(?={_NAME} *=)")
# What a report's label may have after the parameters: a mode, threads and a JDK.
_OTHER_DETAILS = re.compile(r"(, (thrpt|avgt|sample|ss|threads: \d+|\d+ 个线程|JDK \S+))+$")


@dataclass(frozen=True)
class Combination:
    """Some parameters' values, in the benchmarks that `selector` matches. An empty one matches all."""

    selector: str
    values: Mapping[str, str]

    def is_in(self, params: Mapping[str, str]) -> bool:
        """Tell whether a case has all of the values."""
        return all(params.get(name) == value for name, value in self.values.items())


@cache
def parse(text: str) -> Combination | None:
    """Return the combination that a text names, or None if it only selects benchmarks."""
    match = _BARE.fullmatch(text.strip()) or _LABEL.fullmatch(text.strip())
    if match is None:
        return None
    values = {}
    for assignment in _SEPARATOR.split(_OTHER_DETAILS.sub("", match["values"])):
        name, _, value = assignment.partition("=")
        values[name.strip()] = value.strip()
    return Combination(match["selector"], values)
