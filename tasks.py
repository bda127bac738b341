"""Makes benchwhy's tasks available to `invoke`."""

from benchwhy import ns

__all__ = ["ns"]
