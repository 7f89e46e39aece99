"""The user's callbacks. Under `arun` and `alearn` each may be a coroutine function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from evoskill.model.approval import ApprovalRequest, HelpRequest
from evoskill.model.task import Task

Agent = Callable[[Any], Any]
Check = Callable[[Task, Any], Any]
Approve = Callable[[ApprovalRequest], Any]
PageHook = Callable[[Any], Any]
Help = Callable[[HelpRequest], Any]


@dataclass(frozen=True)
class Hooks:
    """The callbacks given to `Library.wrap`, and two that only evoskill's own servers give."""

    check: Check | None = None
    approve: Approve | None = None
    login: PageHook | None = None
    logged_in: PageHook | None = None
    help: Help | None = None
    cancelled: Callable[[], bool] | None = None
    """Whether the caller has given up. It is asked before each action, on the page's thread."""
    acting: Callable[[str], object] | None = None
    """Is told of each action as it begins, redacted."""
