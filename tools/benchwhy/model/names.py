"""The names of benchmarks and of their parameters."""

import re

# The parameter that tells apart cases of one name in several modules. No field of Java has such a name.
MODULE_PARAM = "benchwhy.module"


def without_package(name: str) -> str:
    """Return Class.method. A package is taken to be the leading parts that do not begin with a capital."""
    return re.sub(r"^([a-z_][\w/-]*\.)+(?=[A-Z])", "", name)
