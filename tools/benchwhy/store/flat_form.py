"""The stored form of a case: one JSON object with the fields of all its parts, but for those at their defaults."""

from typing import Any

import msgspec
from msgspec import structs

from benchwhy.model.case import Case, PrintedCase
from benchwhy.model.run import Run

_PARTS = [part.type for part in structs.fields(Case)]


def _flat_field(field: structs.FieldInfo) -> tuple[str, Any, Any]:
    if field.default_factory is msgspec.NODEFAULT:
        return field.name, field.type, field.default
    return field.name, field.type, msgspec.field(default_factory=field.default_factory)


FlatCase: Any = msgspec.defstruct(
    "FlatCase", [_flat_field(field) for part in _PARTS for field in structs.fields(part)], omit_defaults=True
)


class FlatRun(Run):
    """A run that is stored in one piece with its cases."""

    cases: list[FlatCase] = msgspec.field(default_factory=list)


def flat_case(case: Case) -> FlatCase:
    """Return a case's stored form."""
    return FlatCase(**{name: value for part in structs.astuple(case) for name, value in structs.asdict(part).items()})


def parts_of(flat: FlatCase) -> list[Any]:
    """Return the parts of a stored case, in their order."""
    return [part(*(getattr(flat, name) for name in part.__struct_fields__)) for part in _PARTS]


def case_of(flat: FlatCase, run: Run) -> Case:
    """Return a run's stored case."""
    kind = Case if run.drives_jmh else PrintedCase
    return kind(*parts_of(flat))


def flat_run(run: Run) -> FlatRun:
    """Return a run with its cases in their stored form."""
    return structs.replace(FlatRun(*structs.astuple(run)), cases=list(map(flat_case, run.cases)))


def run_of(flat: FlatRun) -> Run:
    """Return the run that was stored."""
    return structs.replace(Run(*structs.astuple(flat)), cases=[case_of(case, flat) for case in flat.cases])
