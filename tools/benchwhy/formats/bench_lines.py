"""The BENCH lines of Hadoop's scheduler benchmarks."""

import re
from statistics import fmean

from benchwhy.formats.numbers import printed
from benchwhy.formats.result import Key, Result, UnreadableError, lines
from benchwhy.model.measurements import Reading

_LINE = re.compile(r"\bBENCH +(?=\w+=)(.*)")
_NOT_PARAMETERS = {"op", "fork", "warmups", "n", "median_ms", "all_ms"}


def recognises(text: str) -> bool:
    """Tell whether the text has a BENCH line."""
    return "BENCH" in text and any(_LINE.search(line) for _, line in lines(text))


def read(text: str) -> list[Result]:
    """Return the results. Lines with one `fork` label are one fork, and the score is the mean of their medians."""
    results: dict[Key, Result] = {}
    forks: dict[Key, dict[str, list[float]]] = {}
    medians: dict[Key, list[float]] = {}
    for number, line in lines(text):
        if match := _LINE.search(line):
            fields = dict(re.findall(r"(\w+)=((?:[^ \t]|(?<=\d) (?=\d{3}\.))*)", match[1]))
            times, median, step = _times(fields, number)
            params = {name: value for name, value in fields.items() if name not in _NOT_PARAMETERS}
            result = Result(fields["op"], params, "avgt", 0, Reading("ms/op", step=step))
            results.setdefault(result.key, result)
            forks.setdefault(result.key, {}).setdefault(fields.get("fork", ""), []).extend(times)
            medians.setdefault(result.key, []).append(median)
    for key, result in results.items():
        if reading := result.reading:
            reading.iterations = list(forks[key].values())
            reading.forks, reading.score = list(map(fmean, reading.iterations)), fmean(medians[key])
    return list(results.values())


def _times(fields: dict[str, str], line: int) -> tuple[list[float], float, float]:
    """Return a line's times, its median, and the value of the times' last digit."""
    if missing := [name for name in ("op", "median_ms", "all_ms") if not fields.get(name)]:
        raise UnreadableError(line, "the BENCH line has no {field}. Is it cut off?", field=missing[0])
    texts = fields["all_ms"].split(",")
    if fields.get("n", str(len(texts))) != str(len(texts)):
        raise UnreadableError(
            line, "n is {n}, and all_ms has {count} values. Is the line cut off?", n=fields["n"], count=len(texts)
        )
    if len({len(text.partition(".")[2]) for text in texts}) > 1 and "." not in texts[-1].rstrip("."):
        raise UnreadableError(line, "the line is cut off.")
    numbers = [printed(text, line) for text in texts]
    times, (median, step) = [value for value, _ in numbers], printed(fields["median_ms"], line)
    if "n" not in fields and not min(times) - step <= median <= max(times) + step:
        raise UnreadableError(line, "median_ms lies outside all_ms. Do its numbers have commas of their own?")
    return times, median, min(step for _, step in numbers)
