"""An agent that needs no API key: it follows written steps with a small text model."""

from evoskill.agents.local.agent import LocalAgent

__all__ = ["LocalAgent"]
