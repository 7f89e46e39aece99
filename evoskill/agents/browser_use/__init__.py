"""browser-use 0.13, with its actions sent through the guards."""

from evoskill.agents.browser_use.agent import BrowserUseAgent

__all__ = ["BrowserUseAgent"]
