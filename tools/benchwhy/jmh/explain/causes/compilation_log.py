"""The log that HotSpot writes with -XX:+LogCompilation: what C2 inlined and removed, and what was deoptimised.

Each element has a line of its own. The log is read by lines, since it is not always well-formed XML.
"""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import NamedTuple

# HotSpot compiles no method with more bytes of bytecode than this.
HUGE_METHOD_LIMIT = 8000

_ATTRIBUTE = re.compile(r"(\w+)='([^']*)'")
_IN_TASK = re.compile(
    r"^<(klass|method|/?parse|call|inline_success|inline_fail|virtual_call|eliminate_allocation|jvms|failure|task_done)"
    r"\b(.*)",
    re.MULTILINE,
)
_AT_RUN_TIME = re.compile(
    r"^<(nmethod|uncommon_trap|jvms|dependency_failed|make_not_entrant|make_not_compilable)\b(.*)", re.MULTILINE
)
_MAY_BE_HUGE = re.compile(r" bytes='(?:[89]|\d{2,})\d{3}'")
_PRIMITIVES = dict(zip("ZBCSIJFD", ("boolean", "byte", "char", "short", "int", "long", "float", "double"), strict=True))


class Call(NamedTuple):
    """C2's decision at a call site. A `virtual` call has no one target, and its `callee` is the declared method."""

    caller: str
    callee: str
    size: int
    inlined: bool
    virtual: bool
    reason: str


@dataclass
class Compilation:
    """One compilation by C2. `eliminated` has the method and the class of each allocation that it removed."""

    calls: list[Call] = field(default_factory=list)
    eliminated: set[tuple[str, str]] = field(default_factory=set)


@dataclass
class CompilationLog:
    """What a JVM's compilers did. Methods are named as a profile's frames are."""

    compilations: list[Compilation] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)  # Of several overloads, the largest.
    failures: dict[str, str] = field(default_factory=dict)  # Why a method could not be compiled.
    deoptimisations: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # By reason.


def parse(text: str, roots: Set[str]) -> CompilationLog:
    """Read a log. Of C2's compilations, only the latest of each of the methods in `roots` are kept."""
    run_time, *threads = text.split("<compilation_log ")
    log, latest = CompilationLog(), dict[tuple[str, str], tuple[int, Compilation]]()
    _read_run_time(run_time, log)
    for thread in threads:
        start, *tasks = thread.split("\n<task ")
        for task in tasks:
            header = dict(_ATTRIBUTE.findall(task.partition("\n")[0]))
            method = _method(header.get("method", ""))
            is_wanted = "name='C2 " in start and method in roots
            if is_wanted or _MAY_BE_HUGE.search(task) or "\n<failure " in task:
                compilation = _read_task(task, method, log)
                key, number = (header.get("method", ""), header.get("osr_bci", "")), int(header.get("compile_id", 0))
                if is_wanted and compilation and (key not in latest or latest[key][0] < number):
                    latest[key] = number, compilation
    log.compilations = [compilation for _, compilation in latest.values()]
    return log


def _elements(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, dict[str, str]]]:
    for tag, rest in pattern.findall(text):
        yield tag, defaultdict(str, _ATTRIBUTE.findall(rest))


def _read_run_time(text: str, log: CompilationLog) -> None:
    """Count the traps in C2's code, and the times that a broken assumption made HotSpot discard that code."""
    methods, trap, broken = dict[str, str](), "", defaultdict[str, str](str)
    for tag, values in _elements(_AT_RUN_TIME, text):
        is_c2 = values["compiler"].lower() == "c2"
        if tag == "nmethod":
            methods[values["compile_id"]] = _method(values["method"])
        elif tag == "jvms" and trap:
            log.deoptimisations[_method(values["method"])][trap] += 1
        elif tag == "dependency_failed":
            broken = defaultdict(str, values)
        elif tag == "make_not_entrant" and is_c2 and broken and _are_together(broken, values):
            log.deoptimisations[methods.get(values["compile_id"], "")][broken["type"]] += 1
        elif tag == "make_not_compilable":
            log.failures[_method(values["method"])] = html.unescape(values["reason"])
        trap = values["reason"] if tag == "uncommon_trap" and is_c2 else ""


def _are_together(first: dict[str, str], second: dict[str, str]) -> bool:
    # The JVM writes its stamps with the locale's decimal mark.
    start, end = (float(values["stamp"].replace(",", ".") or 0) for values in (first, second))
    return end - start < 0.05


def _read_task(task: str, root: str, log: CompilationLog) -> Compilation | None:
    """Return a task's decisions if it succeeded, and note its methods' sizes and any failure in the log.

    C2 also fails on purpose, to begin again with one optimisation less. Only a task's last attempt counts.
    """
    compilation, classes, methods = Compilation(), dict[str, str](), defaultdict[str, tuple[str, int]](lambda: ("", 0))
    parsing, call, eliminated = [root], defaultdict[str, str](str), ""
    failure: dict[str, str] = {}
    for tag, values in _elements(_IN_TASK, task):
        if tag == "klass":
            classes[values["id"]] = _class(values["name"])
        elif tag == "method":
            name, size = f"{classes.get(values['holder'])}.{html.unescape(values['name'])}", int(values["bytes"] or 0)
            methods[values["id"]], log.sizes[name] = (name, size), max(size, log.sizes.get(name, 0))
        elif tag in {"parse", "/parse"}:
            parsing = [*parsing, methods[values["method"]][0]] if tag == "parse" else parsing[:-1] or [root]
        elif tag == "call":
            call = defaultdict(str, values)
        elif tag in {"inline_success", "inline_fail", "virtual_call"}:
            compilation.calls += _decision(tag, values["reason"], call, parsing[-1], methods[call["method"]])
        elif tag == "jvms" and eliminated:
            compilation.eliminated.add((methods[values["method"]][0], eliminated))
        elif tag == "failure":
            failure[root] = html.unescape(values["reason"])
            compilation, parsing = Compilation(), [root]
        elif tag == "task_done" and values["success"] == "1":
            return compilation
        eliminated = classes.get(values["type"], "") if tag == "eliminate_allocation" else ""
    log.failures |= failure
    return None


def _decision(tag: str, reason: str, call: dict[str, str], caller: str, callee: tuple[str, int]) -> list[Call]:
    """Return the decision on the latest call. JDK 8 gives no reason for a virtual one."""
    is_virtual = tag == "virtual_call" or reason == "virtual call"
    # After a call to the usual target, a virtual one is the seldom taken way out for the others.
    if not call["method"] or (is_virtual and not call["virtual"]):
        return []
    if is_virtual:
        call.clear()
    return [Call(caller, *callee, tag == "inline_success", is_virtual, html.unescape(reason))]


def _method(text: str) -> str:
    """Return a name from the form `class method descriptor`."""
    owner, name, *_ = *text.split(" "), ""
    return f"{_class(owner)}.{html.unescape(name)}"


def _class(name: str) -> str:
    """Return a class as profiles name it: with dots, without a lambda's number, and an array as in Java."""
    element = name.lstrip("[")
    if dimensions := len(name) - len(element):
        return _class(_PRIMITIVES.get(element, element[1:-1])) + "[]" * dimensions
    return re.sub(r"(?<=\$\$Lambda).*", "", html.unescape(name)).replace("/", ".")
