"""The checksum that each of the project's files had before a build. It is stored in the build's folder."""

import os
from pathlib import Path

import msgspec

from benchwhy.builds.job import Job
from benchwhy.changes import folders

_FILE = "sources.msgpack"


def record(job: Job) -> None:
    """Store a checksum of each file in the tree. The first call must come before the build writes any."""
    if (job.entry / _FILE).exists():
        return
    # A file's name need not be UTF-8.
    checksums = {os.fsencode(name): checksum for name, checksum in folders.checksums(job.tree).items()}
    (job.entry / _FILE).write_bytes(msgspec.msgpack.encode(checksums))


def recorded(entry: Path) -> dict[str, bytes]:
    """Return the checksums that are stored in an entry of the cache, or none if they are missing or damaged."""
    try:
        stored = msgspec.msgpack.decode((entry / _FILE).read_bytes(), type=dict[bytes, bytes])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
    return {os.fsdecode(name): checksum for name, checksum in stored.items()}
