"""Ready agents, and adapters for other people's. Each imports its SDK only when it is asked for."""

from importlib import import_module
from typing import Any

_HOMES = {
    "LocalAgent": "local",
    "ClaudeAgent": "claude",
    "OpenAIAgent": "openai",
    "CommandAgent": "command",
    "BrowserUseAgent": "browser_use",
    "Person": "person",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"evoskill.agents.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'evoskill.agents' has no attribute {name!r}")
