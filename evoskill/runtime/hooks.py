"""The user's callbacks. Under `arun` and `alearn` each may be a coroutine function."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from evoskill.model.approval import ApprovalRequest, HelpRequest
from evoskill.model.task import Task

Agent = Callable[[Any], Any]
Check = Callable[[Task, Any], Any]
Approve = Callable[[ApprovalRequest], Any]
PageHook = Callable[[Any], Any]
Help = Callable[[HelpRequest], Any]
Hold = Callable[[ApprovalRequest], "Future[bool]"]
Uploadable = Callable[[str], str]

SANDBOX_UPLOADS: ContextVar[Uploadable | None] = ContextVar("SANDBOX_UPLOADS", default=None)
"""`Hooks.uploadable` for the sandbox replays on this thread, which get no hooks from the caller."""


@dataclass(frozen=True)
class Hooks:
    """The callbacks given to `Library.wrap`, and those that only evoskill's own servers give."""

    check: Check | None = None
    approve: Approve | None = None
    login: PageHook | None = None
    logged_in: PageHook | None = None
    help: Help | None = None
    cancelled: Callable[[], bool] | None = None
    """Whether the caller has given up. It is asked before each action and each held write."""
    acting: Callable[[str], object] | None = None
    """Is told of each action as it begins, redacted."""
    began: Callable[[str], object] | None = None
    """Is told the run's id, before anything is done."""
    hold: Hold | None = None
    """Keeps the run at a queued request until its future is True (look again) or False (give up).

    It cannot approve: only the review queue does.
    """
    uploadable: Uploadable | None = None
    """The path to upload for a file's name. It raises InputError if the file is out of bounds."""
