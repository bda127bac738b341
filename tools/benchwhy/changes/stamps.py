"""The stamps that a build writes into its files: its own time, commit and folder."""

import os
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

_TIME = re.compile(
    rb"(?P<iso>\d{4}-\d\d-\d\d)[T ]\d\d\\?:\d\d(?:\\?:\d\d(?:\.\d+)?)?(?: ?[-+]\d\d\\?:?\d\d)?"
    rb"|\b(?P<compact>20\d{6})[-.]?\d{4,6}\b"
    rb"|\b[A-Z][a-z]{2} (?P<month>[A-Z][a-z]{2}) (?P<day>[ \d]\d) \d\d:\d\d:\d\d \S+ (?P<year>\d{4})"
    rb"|\b[A-Z][a-z]{2}, (?P<mail>\d\d? [A-Z][a-z]{2} \d{4}) \d\d:\d\d:\d\d"
    rb"|\b(?P<millis>[12]\d{12})\b"
)
_HASH = re.compile(rb"(?<![0-9a-f])[0-9a-f]{7,64}")
_MONTHS = b"Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
# A stamp may be in any time zone.
_ZONE_SECONDS = 14 * 3600


class Stamps:
    """The stamps of one build. `times` are those of the build and of its commit, in seconds since 1970."""

    def __init__(self, folder: Path, commit: str | None, times: Iterable[float]) -> None:
        self._folder = os.fsencode(folder)
        self._commit = (commit or "").encode()
        self._days = {_day_at(time + offset) for time in times for offset in (-_ZONE_SECONDS, 0, _ZONE_SECONDS)}

    def removed_from(self, text: bytes) -> bytes:
        """Return a text without these stamps, and with a manifest's wrapped lines joined."""
        text = text.replace(b"\r\n ", b"").replace(self._folder, b"")
        text = _HASH.sub(lambda match: b"" if self._commit.startswith(match[0]) else match[0], text)
        return _TIME.sub(lambda match: b"" if _day_of(match) in self._days else match[0], text)


def _day_at(seconds: float) -> bytes:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y%m%d").encode()


def _day_of(time: re.Match[bytes]) -> bytes | None:
    if time["millis"]:
        return _day_at(int(time["millis"]) / 1000)
    day, month, year = time["mail"].split() if time["mail"] else time.group("day", "month", "year")
    if month in _MONTHS:
        return b"%b%02d%02d" % (year, _MONTHS.index(month) + 1, int(day))
    return time["iso"].replace(b"-", b"") if time["iso"] else time["compact"]
