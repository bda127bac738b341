"""The gate of a run, from --gate, --strict and the settings."""

from benchwhy.config import quantities
from benchwhy.config.settings import Settings
from benchwhy.model import metrics
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import COUNTER, GATED_BY_DEFAULT, Gate, Rule
from benchwhy.text.translation import suggest


def resolve(settings: Settings, flag: str | None = None, *, strict: bool = False) -> Gate:
    """Return the gate. The flag replaces the setting. A name that can gate nothing is refused, lest a typo pass all."""
    rules = {
        name: Rule(None if own.threshold is None else quantities.fraction(own.threshold, name), own.direction)
        for name, own in settings.metrics.items()
    }
    source, names = ("gate in benchwhy.toml", settings.gate) if flag is None else ("--gate", flag.split(","))
    if names is None:
        return Gate(None, rules, strict)
    gate = Gate(sorted({name.strip() for name in names} - {""}), rules, strict)
    if not gate.metrics:
        raise UserError(f"{source} names no metric. Give at least one, such as time.")
    directed = [name for name, rule in rules.items() if rule.direction]
    for name in gate.metrics:
        covers_directed = name == COUNTER and any(metrics.family(each) == COUNTER for each in directed)
        if not (metrics.family(name) in GATED_BY_DEFAULT or gate.rule(name).direction or covers_directed):
            raise UserError(
                f"{source} names '{name}', and it is not known whether more of that is better. "
                f'Set direction under [metrics."{name}"] in benchwhy.toml. '
                f"{suggest(name, [*GATED_BY_DEFAULT, *directed])}"
            )
    return gate
