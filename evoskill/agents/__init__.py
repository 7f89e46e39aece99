"""Ready agents, and adapters for other people's. Each imports its SDK only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoskill.agents.browser_use import BrowserUseAgent
    from evoskill.agents.claude import ClaudeAgent, ClaudeToolset
    from evoskill.agents.command import CommandAgent
    from evoskill.agents.local import LocalAgent
    from evoskill.agents.openai import OpenAIAgent, OpenAIToolset
    from evoskill.agents.person import Person

__all__ = [
    "BrowserUseAgent", "ClaudeAgent", "ClaudeToolset", "CommandAgent", "LocalAgent", "OpenAIAgent",
    "OpenAIToolset", "Person",
]  # fmt: skip

_HOMES = {
    "LocalAgent": "local",
    "ClaudeAgent": "claude",
    "ClaudeToolset": "claude",
    "OpenAIAgent": "openai",
    "OpenAIToolset": "openai",
    "CommandAgent": "command",
    "BrowserUseAgent": "browser_use",
    "Person": "person",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"evoskill.agents.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'evoskill.agents' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
