"""Finding tokens and passwords in text. store/redaction.py decides which text of a run is searched."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from benchwhy.system.secret_numbers import OLD_DIGEST, PROGRAM, Numbering

HIDDEN = "***"
_NUMBERED = re.compile(r"\*\*\*#\d+")
_STAND_IN = re.compile(f"{_NUMBERED.pattern}|{OLD_DIGEST.pattern}")

# Names. Any value of a password is secret, a token is seldom short, and a name like AUTH or SORT_KEY may be a setting.
_PASSWORD = r"passw(?:or)?d|passphrase|secret|pwd|pass"
_TOKEN = r"token|credentials?|(?:api|access|private|signing|secret)[_.-]?key|webhook(?:[_.-]?url)?|authorization|cookie"
_PASSWORD_NAME = re.compile(rf".*(?:{_PASSWORD})", re.IGNORECASE)
_TOKEN_NAME = re.compile(rf".*(?:{_TOKEN}|[_.-]pat)", re.IGNORECASE)
_DOUBTFUL_NAME = re.compile(rf".*(?:{_PASSWORD}|{_TOKEN}|[_.-]pat|auth|(?-i:_KEY))(?:[_.-]\w+)?", re.IGNORECASE)
_HARMLESS_NAME = re.compile(
    r"(?-i:(?:OLD)?PWD)|--?(?:no|ask|skip)-.*"
    r"|(?:.*[_.-])?(?:by|com|sur|over|ask|multi|single|one|two|first|second|low|high|band|render)[_.-]?pass|.*bypass"
    r"|(?!.*webhook).*[_.-](?:url|uri|host|file|path|dir|sock|type|mode|name|user|count|size|length|java|go)",
    re.IGNORECASE,
)

# Values.
_SETTING = re.compile(r"true|false|yes|no|on|off|none|null|\d{0,2}", re.IGNORECASE)
_WORDS = re.compile(r"[A-Z]?[a-z_.-]{1,20}|[A-Z_]{1,20}|\d+")
_PUBLIC_DEFAULTS = {"postgres", "password", "changeit"}
_SHORTEST_TOKEN = 8
_SHORTEST_SEARCHED = 5
# A value of this length, with letters and digits, is in no name by chance.
_SHORTEST_UNIQUE = 16

# Places. The value is matched by lookahead, so that an assignment inside it is found too, as in OPTIONS=-Dapi.token=x.
_HINT = re.compile(r"pass|pwd|secret|token|credential|key|hook|auth|cookie|[_.-]pat|bearer|://|-u")
_NAMED = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,100})(?P<sign>=| = |\\?["']?:[ \t]*|[ \t]+)(?=(?P<quote>\\?["'])?)"""
)
_SCHEME = re.compile(r"(?:bearer|basic|token|digest|negotiate) +", re.IGNORECASE)
_BARE = r"(?:(?!\\[\"'])[^\s'\"{ends}]){{1,4096}}"
_SHAPES = (
    # A password may hold / and @. Digits before a slash are a port.
    re.compile(r"""://([^\s/@:'"\[]*:(?!\d{1,5}/)(?:(?!://|\?\w+=)[^\s'"]){1,500}|[^\s/'"?]{1,500})@"""),
    re.compile(
        r"""://(?:hooks\.[^\s/]{1,200}|[^\s'"]{0,200}?webhook[^\s/'"]{0,50})/((?=[^\s'"]{0,100}\d)[^\s'"\\]{12,})"""
    ),
    re.compile(r"\b[Bb]earer +((?=[\w.~+/=-]{0,100}\d)[\w.~+/=-]{8,})"),
    re.compile(r"""(?<!\S)(?:-u|--user)[ =]['"]?[^\s:'"]+:(?!\d+\b|//)([^\s'"]+)"""),
)

_STRING_OR_COMMENT = re.compile(r'"(?P<string>(?:[^"\\]|\\.)*)"|//.*|/\*.*|^\s*\*.*')
_SECRET_IN_SOURCE = re.compile(r"passw|secret|credential|token|(api|access|private)_?key", re.IGNORECASE)
_SHORTEST_IN_SOURCE = 6


class Seen:
    """The secrets that a process knows of. Its environment and command line are searched once."""

    def __init__(self) -> None:
        # Those that were given to a benchmark by other ways than benchwhy's own command line and environment.
        self.given: set[str] = set()
        self.numbering = Numbering()

    @cached_property
    def ambient(self) -> frozenset[str]:
        """The secrets of the environment and of the command line."""
        variables = [value for name, value in os.environ.items() if _is_secret(name, value)]
        inside = [secret for words in (sys.argv, list(os.environ.values())) for secret in _secrets_in(words)]
        return frozenset(filter(_is_worth_searching, [*variables, *inside]))

    @cached_property
    def unique(self) -> Sequence[str]:
        """The environment's passwords and tokens that no name can hold by chance."""
        return [
            value
            for name, value in sorted(os.environ.items(), key=lambda variable: -len(variable[1]))
            if len(value) >= _SHORTEST_UNIQUE and re.search(r"\d", value) and re.search("[A-Za-z]", value)
            if _is_secret(name, value) and (_PASSWORD_NAME.fullmatch(name) or _TOKEN_NAME.fullmatch(name))
        ]


seen = Seen()


def redact(text: str) -> str:
    """Return free text without the known secrets, and without those that their name or place gives away."""
    return redact_named(_replace_secrets(text, _known()))


def redact_source(line: str) -> str:
    """Hide secrets in a line of source code. Outside its strings and comments, `token = next()` is no secret."""
    is_suspect = _SECRET_IN_SOURCE.search(line)

    def hidden(match: re.Match[str]) -> str:
        return '"***"' if is_suspect and len(match["string"] or "") >= _SHORTEST_IN_SOURCE else redact(match[0])

    return _STRING_OR_COMMENT.sub(hidden, _replace_secrets(line, _known()))


def redact_named(text: str) -> str:
    """Return text without the secrets that their name or place gives away. The environment has no part in this."""
    if not _HINT.search(text.lower()):
        return text
    return "\n".join(map(_redact_line, text.split("\n")))


def redact_name(text: str) -> str:
    """Return a name, or a line with names, in which a password that happens to be a word changes nothing.

    A side's name ends with its variant, which is free text.
    """
    name, separator, variant = text.partition(" with ")
    return redact_named(_replace_secrets(name, seen.unique)) + separator + redact(variant)


def redact_words(words: Sequence[str]) -> list[str]:
    """Return the words of a command, each without its secrets."""
    return [
        HIDDEN if _follows_its_flag(before, word) else _redact_word(word)
        for before, word in zip(["", *words], words, strict=False)
    ]


def comparable(hidden: str) -> str:
    """Return arguments whose secrets are hidden, without the shell's quotes that only some passwords need."""
    return re.sub("['\"]", "", hidden) if HIDDEN in hidden else hidden


def redact_bytes(data: bytes) -> bytes:
    """Return a text file's content without its secrets, whatever bytes it has."""
    return redact(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def overwrite(data: bytes) -> bytes:
    """Return a binary file's content with asterisks over each known secret, so that every offset stays right."""
    for secret in _known():
        if len(secret) >= _SHORTEST_TOKEN and not _WORDS.fullmatch(secret):
            encoded = secret.encode(errors="surrogateescape")
            data = data.replace(encoded, b"*" * len(encoded))
    return data


def hide_param(name: str, value: str) -> str:
    """Return a parameter's value without its secret, or without an old digest of it. A numbered value stays."""
    if _NUMBERED.search(value):
        return value
    if OLD_DIGEST.search(value):
        return OLD_DIGEST.sub(HIDDEN, value)
    return HIDDEN if _is_secret(name, value) else redact_named(_replace_secrets(value, seen.unique))


def with_number(hidden: str, number: int) -> str:
    """Return a hidden value with the number that keeps its case apart."""
    return hidden.replace(HIDDEN, f"{HIDDEN}#{number}", 1)


def declare_param(benchmark: str, name: str, declared: Sequence[str], given: Sequence[str]) -> None:
    """Number the secrets among a parameter's values. Where the given ones are all declared, they keep their places."""
    for value in declared if set(given) <= set(declared) else given:
        if (hidden := hide_param(name, value)) != value:
            seen.numbering.declare(benchmark, name, hidden, value)


def redact_param(name: str, value: str) -> str:
    """Return what a checksum may hold of a value that the user gave: no secret, but the numbers that it has."""
    hidden = hide_param(name, value)
    return value if hidden == value else f"{hidden} {seen.numbering.declared_numbers(name, value)}"


def redact_params(params: Mapping[str, str], benchmark: str = PROGRAM) -> dict[str, str]:
    """Return the parameters of a benchmark's case, or of a program, with a number in place of each secret."""
    hidden = {name: hide_param(name, value) for name, value in params.items()}
    stored = dict(params)
    for name, value in params.items():
        if hidden[name] != value:
            stored[name] = with_number(hidden[name], seen.numbering.number(benchmark, hidden, name, value))
    return stored


def redact_data(data: object, name: str = "") -> object:
    """Return nested lists and dictionaries without their secrets. A key is the name of the values under it."""
    if isinstance(data, dict):
        return {key: redact_data(value, str(key)) for key, value in data.items()}
    if isinstance(data, list | tuple):
        items = [redact_data(item, name) for item in data]
        words = [item for item in items if isinstance(item, str)]
        return redact_words(words) if len(words) == len(items) else items
    if isinstance(data, str | int | float) and _is_secret(name, str(data)):
        return HIDDEN
    return _redact_word(data) if isinstance(data, str) else data


def among(named: Mapping[str, str], words: Sequence[str] = ()) -> set[str]:
    """Return the secrets among some named values and the words of a command, however short they are."""
    found = {value for name, value in named.items() if _is_secret(name, value)}
    found.update(_secrets_in(words), *(_secrets_in([value]) for value in named.values()))
    return {secret for secret in found if secret and not secret.startswith(HIDDEN)}


def every_known() -> set[str]:
    """Return the secrets of the environment, the command line and the processes so far, however short they are."""
    return seen.given | among(os.environ, sys.argv)


def is_distinctive(secret: str) -> bool:
    """Tell whether a secret is too long or too odd to be in a file by chance."""
    return len(secret.strip()) >= (_SHORTEST_UNIQUE if _WORDS.fullmatch(secret) else _SHORTEST_TOKEN)


def remember(params: Mapping[str, str], words: Sequence[str] = ()) -> None:
    """Record the secrets among a process's parameters and arguments, for redaction wherever they are printed."""
    seen.given.update(value for name, value in params.items() if _is_secret(name, value))
    seen.given.update(filter(_is_worth_searching, _secrets_in([*params.values(), *words])))


def _is_secret(name: str, value: str) -> bool:
    if _SETTING.fullmatch(value) or _STAND_IN.match(value) or not _DOUBTFUL_NAME.fullmatch(name):
        return False
    if _HARMLESS_NAME.fullmatch(name) or (value.startswith("/") and os.path.exists(value)):  # noqa: PTH110
        return False
    if _PASSWORD_NAME.fullmatch(name):
        return True
    is_long, is_random = len(value) >= _SHORTEST_TOKEN, not _WORDS.fullmatch(value)
    return (is_long or is_random) if _TOKEN_NAME.fullmatch(name) else (is_long and is_random)


def _follows_its_flag(flag: str, word: str) -> bool:
    return bool(re.fullmatch(r"-[\w.-]{1,100}", flag)) and not word.startswith("-") and _is_secret(flag, word)


def _assigned_secret(word: str) -> str | None:
    """Return the secret that a whole word assigns, spaces and all. More JVM flags may follow it."""
    match = re.match(r"([\w.-]{1,100})=(.+?)(?= -|\Z)", word, re.DOTALL)
    return match[2] if match and _is_secret(match[1], match[2]) else None


def _redact_word(word: str) -> str:
    secret = _assigned_secret(word)
    return redact(word.replace(f"={secret}", f"={HIDDEN}", 1) if secret else word)


def _redact_line(line: str) -> str:
    kept, end = [], 0
    for start, stop in sorted(_secret_spans(line)) if _HINT.search(line.lower()) else ():
        if start >= end:
            kept += [line[end:start], HIDDEN]
        end = max(end, stop)
    return "".join([*kept, line[end:]])


def _secret_spans(line: str) -> Iterator[tuple[int, int]]:
    """Yield where the secrets of a line begin and end."""
    for shape in _SHAPES:
        yield from (match.span(1) for match in shape.finditer(line) if not _STAND_IN.match(match[1]))
    hidden_to = 0
    for match in _NAMED.finditer(line):
        name, sign = match["name"], match["sign"].strip(" \t")
        may_assign = match.start() >= hidden_to and (sign or name.startswith("-"))
        if may_assign and _HINT.search(name.lower()) and _DOUBTFUL_NAME.fullmatch(name):
            start, stop = _value_after(match)
            value = line[start:stop]
            assigns = sign == "=" or (_is_labelled(match, value) if sign else not value.startswith("-"))
            if assigns and _is_secret(name, value):
                hidden_to = stop
                yield start, stop


def _value_after(match: re.Match[str]) -> tuple[int, int]:
    """Return the span of the value that follows a name and its sign, without quotes or a scheme such as Bearer."""
    line, quote = match.string, match["quote"] or ""
    start, before = match.end() + len(quote), line[match.start() - 1 : match.start()]
    start = scheme.end() if (scheme := _SCHEME.match(line, start)) else start
    if quote:
        pattern = rf"(?:(?!{re.escape(quote)})(?:\\.|.)){{1,4096}}"
    elif before in {"'", '"'}:  # The name and the value are one quoted word.
        pattern = rf"(?:(?! -|\\?{before}).){{1,4096}}"
    elif match["sign"] == " = " or match["name"].lower() == "cookie":  # A list of values.
        pattern = r"""(?:[^\s'"]|(?<=[,;]) ){1,4096}"""
    else:
        pattern = _BARE.format(ends={"?": "&", "&": "&", ";": ";"}.get(before, "")) + r"(?<![,;):])"
    value = re.compile(pattern).match(line, start)
    return start, value.end() if value else start


def _is_labelled(match: re.Match[str], value: str) -> bool:
    """Tell whether a colon is that of a header or a field, and not of `Unexpected token: name` or `PASS: TestPut`."""
    name, sign = match["name"], match["sign"]
    if name.lower().endswith("authorization") or name.lower().startswith("x-"):
        return True
    if "'" in sign or '"' in sign:  # JSON stays JSON.
        return bool(match["quote"])
    if sign == ":" or name.lower() == "pass":
        return False
    return bool(_PASSWORD_NAME.fullmatch(name) or not _WORDS.fullmatch(value))


def _secrets_in(words: Sequence[str]) -> Iterator[str]:
    for before, word in zip(["", *words], words, strict=False):
        yield from [word] if _follows_its_flag(before, word) else filter(None, [_assigned_secret(word)])
        for line in word.split("\n"):
            for start, stop in _secret_spans(line):
                is_in_a_url = line[start - 3 : start] == "://"
                yield line[start:stop].partition(":")[2] if is_in_a_url else line[start:stop]


def _is_worth_searching(secret: str) -> bool:
    """Tell whether to redact a secret everywhere. A short word, such as `test`, is redacted only beside its name."""
    return len(secret) >= (_SHORTEST_TOKEN if _WORDS.fullmatch(secret) else _SHORTEST_SEARCHED)


def _known() -> Sequence[str]:
    return _longest_first(frozenset(seen.given) | seen.ambient)


@lru_cache(maxsize=1)
def _longest_first(secrets: frozenset[str]) -> Sequence[str]:
    """Return the secrets, their long lines and their shell-quoted forms, any of which may be printed."""
    lines = {line for secret in secrets for line in secret.splitlines() if len(line) >= _SHORTEST_UNIQUE}
    quoted = {shlex.quote(secret)[1:-1] for secret in secrets if "'" in secret}
    return sorted({*secrets, *lines, *quoted} - _PUBLIC_DEFAULTS - {HIDDEN}, key=len, reverse=True)


def _replace_secrets(text: str, secrets: Iterable[str]) -> str:
    """Return text without the secrets. A short secret or a word stays where it is part of a name or a path."""
    for secret in (secret for secret in secrets if secret in text):
        if len(secret) < _SHORTEST_TOKEN or _WORDS.fullmatch(secret):
            text = re.sub(rf"(?<![\w/$*])(?<!\w[.-]){re.escape(secret)}(?![\w/$]|[.-]\w)", HIDDEN, text)
        else:
            text = text.replace(secret, HIDDEN)
    return text
