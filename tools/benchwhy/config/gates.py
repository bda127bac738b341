"""The criteria of a run's verdicts: its gate and its thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec import structs

from benchwhy.config import selection
from benchwhy.config.selection import Selection
from benchwhy.config.settings import Settings
from benchwhy.model import metrics
from benchwhy.model.case import Case
from benchwhy.model.errors import UserError
from benchwhy.model.metrics import COUNTER, GATED_BY_DEFAULT, LARGE_SLOWDOWN, TIME, Gate, Rule
from benchwhy.text.translation import suggest, translate


@dataclass(frozen=True)
class Thresholds:
    """The smallest change in time that matters, as a fraction: the default, and a suite's by selector."""

    default: float
    by_selector: dict[str, float] = field(default_factory=dict)

    def apply(self, cases: Sequence[Case], names: Sequence[str], *, in_part: bool = False) -> None:
        """Give each case its threshold. Each selector must match one of `names`, unless they are only `in_part`."""
        given = self.by_selector
        if in_part:
            given = {selector: value for selector, value in given.items() if Selection([selector]).matches_any(names)}
        by_name = selection.thresholds(names, given)
        for case in cases:
            case.allocation.threshold = by_name.get(case.spec.benchmark, self.default)


@dataclass(frozen=True)
class Criteria:
    """The metrics that decide a run's verdicts, and the thresholds. A run without thresholds gives no verdicts."""

    gate: Gate = field(default_factory=Gate)
    thresholds: Thresholds | None = None

    def despite(self, changed_settings: Sequence[str], *, keeps_thresholds: bool) -> "Criteria":
        """Return criteria under which the settings that a head has changed cannot pass a large slowdown in time."""
        gate, thresholds = self.gate, self.thresholds
        if "gate" in changed_settings and gate.metrics is not None:
            gate = structs.replace(gate, metrics=sorted({*gate.metrics, TIME}))
        may_be_raised = any(key == "threshold" or key.startswith("suites.") for key in changed_settings)
        if thresholds and may_be_raised and not keeps_thresholds:
            by_selector = {selector: min(value, LARGE_SLOWDOWN) for selector, value in thresholds.by_selector.items()}
            thresholds = Thresholds(min(thresholds.default, LARGE_SLOWDOWN), by_selector)
        return Criteria(gate, thresholds)


def resolve(
    settings: Settings, flag: str | None = None, *, strict: bool = False, allows_undecided: bool = False
) -> Gate:
    """Return the gate. The flag replaces the setting. Unknown names are refused, as a typo would pass every run."""
    rules = {name: Rule(metric.fraction(name), metric.direction) for name, metric in settings.metrics.items()}
    source, names = (translate("gate in benchwhy.toml"), settings.gate) if flag is None else ("--gate", flag.split(","))
    if names is None:
        return Gate(None, rules, strict, allows_undecided)
    gate = Gate(sorted({name.strip() for name in names} - {""}), rules, strict, allows_undecided)
    if not gate.metrics:
        raise UserError("{source} names no metric. Give at least one, such as time.", source=source)
    directed = [name for name, rule in rules.items() if rule.direction]
    for name in gate.metrics:
        covers_directed = name == COUNTER and any(metrics.family(metric) == COUNTER for metric in directed)
        if not (metrics.family(name) in GATED_BY_DEFAULT or gate.rule(name).direction or covers_directed):
            raise UserError(
                "{source} names '{name}', and it is not known whether more of that is better. "
                'Set direction under [metrics."{name}"] in benchwhy.toml. {hint}',
                source=source,
                name=name,
                hint=suggest(name, [*GATED_BY_DEFAULT, *directed]),
            )
    return gate
