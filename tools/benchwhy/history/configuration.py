"""What history keeps of flags, arguments and variables: a digest that tells lines apart, and a few harmless words."""

import hashlib
import re

from benchwhy.system import secrets

_SUMMARY = re.compile(r"(?:.* )?#[0-9a-f]{12}")
# Switches and sizes of the JVM, and the versions of toolchains. None has room for a secret.
_HARMLESS = re.compile(r"-XX:[+-]\w+|-X(?:m[sxn]|ss)\d+[kmgtKMGT]?|-Xint|-Xcomp|JDK [\d._]+|go1[\d.]+")


def summary(text: str) -> str:
    """Return the summary of a configuration. It is the same after a token has changed, and for a summary itself."""
    if not text or _SUMMARY.fullmatch(text):
        return text
    hidden = secrets.comparable(secrets.redact_named(text))
    words = re.findall(r"JDK \S+|\S+", hidden)
    harmless = list(filter(_HARMLESS.fullmatch, words))
    if harmless == words:
        return hidden
    return " ".join([*harmless, f"#{hashlib.sha256(hidden.encode()).hexdigest()[:12]}"])
