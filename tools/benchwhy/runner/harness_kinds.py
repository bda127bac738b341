"""The kinds of harness that `harness.kind` can name: JMH, and each module of harnesses/kinds/."""

import importlib
import pkgutil
from collections.abc import Sequence

from benchwhy.config.refs import Ref
from benchwhy.harnesses import kinds
from benchwhy.harnesses.interface import Harness
from benchwhy.harnesses.request import HarnessRequest
from benchwhy.model.errors import UserError
from benchwhy.text.translation import suggest


def of_kind(kind: str) -> type[Harness]:
    """Return the harness that `harness.kind` names. Only its own code is imported."""
    modules = {"jmh": "benchwhy.jmh.harness"}
    for module in pkgutil.iter_modules(kinds.__path__):
        modules[module.name.replace("_", "-")] = f"{kinds.__name__}.{module.name}"
    if kind not in modules:
        raise UserError("harness.kind cannot be '{kind}'. {hint}", kind=kind, hint=suggest(kind, sorted(modules)))
    harness: type[Harness] = importlib.import_module(modules[kind]).HARNESS
    return harness


def build(request: HarnessRequest, refs: Sequence[Ref], *, compares: bool = False) -> Harness:
    """Build each ref with the project's kind of harness."""
    return of_kind(request.project.harness)(request, refs, compares=compares)
