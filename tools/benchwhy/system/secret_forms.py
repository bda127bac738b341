"""The forms that a secret can take in a file: plain, escaped or encoded."""

import base64
import re
from contextlib import suppress

_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos"}
_ESCAPES = {"\n": rb"\\n", "\r": rb"\\r", "\t": rb"\\t", " ": rb"\+"}
_PLAIN_RUN = re.compile(r"[A-Za-z0-9]+")
_BASE64_GROUP = 3
# What precedes a password in a properties file, in XML, JSON or source code, and in a URL.
_LABEL = re.compile(
    rb"""(?:(?:passw(?:or)?d|passphrase|secret|pwd|pass|token|credentials?|key)["']?(?:\s*[=:>]|\s+value=)\s*["']?"""
    rb"|://[^\s/:@]*\\?:)\Z",
    re.IGNORECASE,
)
_LONGEST_LABEL = 100


class Forms:
    """One secret, as properties files, XML, JSON, URLs, source code and class files write it."""

    def __init__(self, secret: str) -> None:
        # No escaping changes letters and digits, and a plain search for them is far quicker than the pattern.
        self._anchor = max(_PLAIN_RUN.findall(secret), key=len, default="").encode()
        self._pattern = re.compile(b"".join(map(_character, secret)))
        self._word = re.compile(rb"(?<![A-Za-z0-9])%b(?![A-Za-z0-9])" % self._pattern.pattern)
        # Without its last byte, this is found in UTF-16 of either byte order.
        wide = secret.encode("utf-16-le", errors="surrogatepass")[:-1]
        self._encoded = [wide, *_in_base64(secret.encode(errors="surrogateescape"))]

    def is_in(self, data: bytes) -> bool:
        """Tell whether the secret is anywhere, also in UTF-16 or Base64."""
        if self._anchor in data and self._pattern.search(data):
            return True
        return any(form in data for form in self._encoded)

    def count_words(self, data: bytes) -> int:
        """Return how often the secret stands as a word of its own."""
        return len(self._word.findall(data)) if self._anchor in data else 0

    def is_labelled_in(self, data: bytes) -> bool:
        """Tell whether the secret follows a name such as `password`, or a URL's user."""
        starts = (match.start() for match in self._word.finditer(data))
        return any(_LABEL.search(data, max(0, start - _LONGEST_LABEL), start) for start in starts)


def _character(character: str) -> bytes:
    """Return the pattern of one character, however it is escaped."""
    if _PLAIN_RUN.fullmatch(character):
        return character.encode()
    utf8 = character.encode(errors="surrogateescape")
    wide = character.encode("utf-16-be", errors="surrogatepass")
    units = [int.from_bytes(wide[start : start + 2]) for start in range(0, len(wide), 2)]
    in_class_file = b"".join(chr(unit).encode(errors="surrogatepass") for unit in units)
    plain = {utf8, in_class_file}
    with suppress(UnicodeEncodeError):
        plain.add(character.encode("latin-1"))
    escaped = [
        b"".join(rb"\\{1,2}u%04x" % unit for unit in units),
        b"".join(b"%%%02x" % byte for byte in utf8),
        b"&#0*%d;" % ord(character),
        b"&#x0*%x;" % ord(character),
    ]
    if character in _ENTITIES:
        escaped.append(f"&{_ENTITIES[character]};".encode())
    if character in _ESCAPES:
        escaped.append(_ESCAPES[character])
    return rb"(?:(?i:%b)|\\{0,3}(?:%b))" % (b"|".join(escaped), b"|".join(map(re.escape, sorted(plain))))


def _in_base64(secret: bytes) -> list[bytes]:
    """Return the part of the secret's Base64 that its neighbours do not change, for each place where it may begin."""
    forms = []
    for offset in range(_BASE64_GROUP):
        encoded = base64.b64encode(bytes(offset) + secret)
        first = -(-8 * offset // 6)
        last = 8 * (offset + len(secret)) // 6
        forms.append(encoded[first:last])
    return forms
