"""Tells whether a change made a benchmark slower, and why.

`from benchwhy import ns` is a complete tasks.py.
"""

from benchwhy.tasks import ns

__all__ = ["ns"]
