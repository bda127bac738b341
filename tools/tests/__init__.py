"""The tests, in folders like the package's. project/ checks the repository itself, and support/ has the helpers."""

import pytest

pytest.register_assert_rewrite("tests.support")
