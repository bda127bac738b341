"""The redaction of secrets from a run's free-text fields. Every other string names something, and is kept."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from msgspec import Struct, structs

from benchwhy.model.deadlocks import Hang, LockFinding, StackFrame, Waiter
from benchwhy.model.findings import SourceLine
from benchwhy.model.measurements import ForkPair, Pilot
from benchwhy.model.notices import Failure, Notice
from benchwhy.model.plan import Constraints
from benchwhy.model.run import Side
from benchwhy.system import secrets

_Value = TypeVar("_Value")
# The facts of a warning that quote a failure or a side's flags.
_FREE_FACTS = {"reason", "base", "head"}
_LONGEST_SOURCE_LINE = 160
_WITHOUT_FREE_TEXT = (ForkPair, Pilot, Constraints)


def _facts(facts: dict[str, str | float]) -> dict[str, str | float]:
    rules = {"side": secrets.redact_name} | dict.fromkeys(_FREE_FACTS, secrets.redact)
    return {key: rules[key](fact) if key in rules and isinstance(fact, str) else fact for key, fact in facts.items()}


def _failure(failure: Failure | str) -> Failure | str:
    if isinstance(failure, str):
        return secrets.redact(failure)
    facts = {name: secrets.redact(fact) for name, fact in failure.facts.items()}
    return Failure(failure.code, facts, secrets.redact(failure.output), failure.log and secrets.redact(failure.log))


# A field is known by its name in any type, or by its type and name.
_RULES: dict[str | tuple[type, str], Callable[[Any], object]] = {
    **dict.fromkeys(("failure", "base_failure"), _failure),
    **dict.fromkeys(("command", "conditions", "variant", "subject"), secrets.redact),
    "jvm_flags": lambda sides: list(map(secrets.redact_words, sides)),
    "setup": lambda setup: setup | ({"flags": secrets.redact(setup["flags"])} if "flags" in setup else {}),
    (Side, "name"): secrets.redact_name,
    (Notice, "facts"): _facts,
    # A line is cut only now, since part of a secret could not be recognised.
    (SourceLine, "text"): lambda text: secrets.redact_source(text)[:_LONGEST_SOURCE_LINE],
    (LockFinding, "text"): secrets.redact,
    (StackFrame, "code"): secrets.redact_name,
    (Waiter, "thread"): secrets.redact,
    (Hang, "threads"): lambda names: list(map(secrets.redact, names)),
}


def redacted(value: _Value) -> _Value:
    """Return a copy of a run, or of any part of one, that is fit to be stored and shown."""
    copy: object = value
    if isinstance(value, str) and not value.isascii():
        # An argument or a file name that the locale could not decode has no place in JSON.
        copy = value.encode(errors="surrogateescape").decode(errors="replace")
    elif isinstance(value, Struct) and not isinstance(value, _WITHOUT_FREE_TEXT):
        copy = type(value)(**_fields(type(value), structs.asdict(value)))
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        copy = type(value)(**_fields(type(value), fields))
    elif isinstance(value, dict):
        copy = {redacted(key): redacted(item) for key, item in value.items()}
    elif isinstance(value, list) and value and not isinstance(value[0], float | int):
        copy = list(map(redacted, value))
    return cast("_Value", copy)


def _fields(owner: type, fields: dict[str, object]) -> dict[str, object]:
    rules = {name: _RULES.get(name) or _RULES.get((owner, name)) for name in fields}
    rules["params"] = partial(secrets.redact_params, benchmark=str(fields.get("benchmark", "")))
    return {name: redacted(rule(value) if value and (rule := rules[name]) else value) for name, value in fields.items()}
