"""Selecting cases straight from JMH's catalogs, for tests and trials that build no pair of sides."""

from collections.abc import Sequence

from benchwhy.config import selection
from benchwhy.config.selection import Selection
from benchwhy.jmh.driver.catalog import Catalog
from benchwhy.jmh.suite import cases
from benchwhy.jmh.suite.cases import SelectedCase


def select(catalogs: Sequence[Catalog], wanted: Selection) -> list[SelectedCase]:
    """Return the selected cases of sides that have one catalog each."""
    names = selection.names(cases.names(catalogs), wanted)
    return cases.expand(catalogs, set(names), cases.params(catalogs, wanted), wanted.modes)
