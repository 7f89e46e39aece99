"""A self-improving skill library for GUI agents.

The public surface is the names listed here and in `evoskill.agents`. Every other module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evoskill.calling.tools import Tool
    from evoskill.errors import EvoskillError
    from evoskill.learning.report import LearnReport
    from evoskill.learning.sandbox import Sandbox
    from evoskill.library import Library, WrappedAgent
    from evoskill.model.action import Action, ActResult
    from evoskill.model.approval import ApprovalRequest, HelpRequest
    from evoskill.model.secret import Secret
    from evoskill.model.task import Expect, Task
    from evoskill.model.workflow import WorkflowResult
    from evoskill.retrieval.catalog import SkillInfo
    from evoskill.runtime.episode import AsyncEpisode, Episode, Observation
    from evoskill.runtime.result import RunResult
    from evoskill.workflows.workflow import Workflow

__all__ = [
    "ActResult", "Action", "ApprovalRequest", "AsyncEpisode", "Episode", "EvoskillError", "Expect",
    "HelpRequest", "LearnReport", "Library", "Observation", "RunResult", "Sandbox", "Secret",
    "SkillInfo", "Task", "Tool", "Workflow", "WorkflowResult", "WrappedAgent",
]  # fmt: skip

# Lightest first, and loaded on demand, so that a CLI listing does not pay for Playwright.
_HOMES = (
    "errors", "model.task", "model.action", "model.approval", "model.workflow", "learning.sandbox",
    "learning.report", "runtime.result", "runtime.episode", "library", "calling.tools",
    "workflows.workflow",
)  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"evoskill.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'evoskill' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
