"""The parts of a long trial, and the flags that choose among them."""

import argparse
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

_Measure = TypeVar("_Measure")
_ALL = "all"


@dataclass(frozen=True)
class Form(Generic[_Measure]):
    """A part at one size: its function, about how long it takes on an idle machine with two cores, and what it does."""

    measure: _Measure
    minutes: int
    summary: str


@dataclass(frozen=True)
class Part(Generic[_Measure]):
    """A named measurement. The `short` forms of all parts are the default set."""

    name: str
    full: Form[_Measure]
    short: Form[_Measure] | None = None


def parser(session: str, parts: Sequence[Part[_Measure]]) -> argparse.ArgumentParser:
    """Return a parser that has --part and --short, and whose help lists the parts."""
    made = argparse.ArgumentParser(
        f"nox -s {session} --",
        description="Run this with nothing else on the machine. The times are for two idle cores.",
        epilog="\n".join(_listing(parts)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    names = [*(part.name for part in parts), _ALL]
    made.add_argument("--part", action="append", choices=names, metavar="NAME", help="a part, or all; repeatable")
    made.add_argument("--short", action="store_true", help="run the named parts as the default set does")
    return made


def is_short(arguments: argparse.Namespace) -> bool:
    """Tell whether the flags ask for the short forms."""
    return arguments.short or not arguments.part


def chosen(parts: Sequence[Part[_Measure]], arguments: argparse.Namespace) -> dict[str, _Measure]:
    """Return the function of each part that the flags ask for, by its name."""
    names = arguments.part or [_ALL]
    found = {}
    for part in parts:
        form = part.short if is_short(arguments) else part.full
        if form and (part.name in names or _ALL in names):
            found[part.name] = form.measure
        elif part.name in names:
            raise SystemExit(f"The part {part.name} has no short form. Leave out --short.")
    return found


def show(name: str, lines: Iterable[object]) -> None:
    """Print a part's lines as they are measured, and then how long it took."""
    start = time.monotonic()
    print(f"\n{name}", flush=True)
    for line in lines:
        print(f"  {line}", flush=True)
    print(f"  The part took {time.monotonic() - start:.0f} s", flush=True)


def _listing(parts: Sequence[Part[_Measure]]) -> Iterator[str]:
    yield from _table("the default set", {part.name: part.short for part in parts if part.short})
    yield ""
    yield from _table(f"--part {_ALL}", {part.name: part.full for part in parts})


def _table(title: str, forms: dict[str, Form[_Measure]]) -> Iterator[str]:
    yield f"{title}, about {sum(form.minutes for form in forms.values())} minutes:"
    width = max(map(len, forms))
    for name, form in forms.items():
        yield f"  {name:{width}} {form.minutes:4} min  {form.summary}"
