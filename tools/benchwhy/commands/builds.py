"""`build` and `list`."""

import os

from benchwhy.commands import sides
from benchwhy.commands.request import Ref, Request
from benchwhy.measure.jmh import selection
from benchwhy.progress import Progress


def build(request: Request, ref: Ref) -> list[str]:
    """Build a ref, and return its class path on each JDK."""
    with Progress() as progress:
        lineups = sides.prepare(request, [ref], progress)
    return [os.pathsep.join(map(str, lineup.head.build.classpath)) for lineup in lineups]


def listing(request: Request, ref: Ref) -> list[str]:
    """Return a line for each selected benchmark and its modes, and an indented one for each parameter."""
    with Progress() as progress:
        catalog = sides.prepare(request, [ref], progress)[0].head.catalog
    lines, given = [], selection.params([catalog], request.selection)
    for name in selection.names([catalog], request.selection):
        declared = [benchmark for benchmark in catalog.benchmarks if benchmark.name == name]
        lines.append(f"{name}  ({', '.join(benchmark.mode for benchmark in declared)})")
        for param, own in sorted((declared[0].params or {}).items()):
            values = given.get(param, own)
            lines.append(f"    {param} = {', '.join(value for value in values if value != selection.BLANK)}")
    return lines
