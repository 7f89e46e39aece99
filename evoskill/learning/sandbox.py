"""A copy of an application that learning may write to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from evoskill.errors import InputError
from evoskill.model.task import Task
from evoskill.model.urls import desktop_app, origin_of


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    """A copy of the application, with the means to reset it and to judge a task in it."""

    reset: Callable[[], Any]
    """Puts the application's data back. Called before every replay."""
    check: Callable[[Task, Any], Any] | None = None
    """Judges a replay. Without it, each task needs an `expect`."""
    tasks: Sequence[Task] = ()
    """Examples. Two of a kind, with different values, let the gate try a skill on other values."""
    base_url: str | None = None
    """Where the sandbox is. The addresses of live runs and of `tasks` are moved onto it."""
    context: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Options for Playwright's `new_context`, such as the sandbox's own `storage_state`."""
    login: Callable[[Any], Any] | None = None
    """Logs a page in, when a replay meets a log-in screen."""
    allow: Sequence[str] = ()
    """Further origins that its pages may reach, such as a CDN."""
    command: str | None = None
    """Starts a desktop application on the copy's data. Each replay starts it anew."""
    shares_live_origin: bool = False
    """Confirms that a remote origin which live runs have used is not production."""

    def __post_init__(self) -> None:
        if not callable(self.reset):
            raise InputError("a sandbox needs `reset`, a function that puts its data back")
        object.__setattr__(self, "tasks", tuple(self.tasks))
        if not all(isinstance(task, Task) for task in self.tasks):
            raise InputError("a sandbox's tasks are Task objects")
        if isinstance(self.allow, str):
            raise InputError("a sandbox's `allow` is a list of origins")
        for url in (*self.allow, *filter(None, [self.base_url])):
            if not origin_of(url).startswith("http"):
                raise InputError(f"{url!r} is no origin: write it like http://127.0.0.1:8000")
        if self.check is None and not any(task.expect for task in self.tasks):
            raise InputError(
                "a sandbox needs `check`, or tasks with `expect`, to judge its replays"
            )
        if self.command is not None and not (
            isinstance(self.command, str) and self.command.strip()
        ):
            raise InputError('a sandbox\'s `command` is one line, such as "ledger /tmp/copy.db"')
        if self.command is None and any(desktop_app(task.url) for task in self.tasks):
            raise InputError(
                "a sandbox for a desktop application needs the `command` that starts it"
            )
        if self.command and self.base_url:
            raise InputError("a sandbox has a `command` or a `base_url`, not both")
        if "proxy" in self.context:
            raise InputError("a sandbox cannot set a proxy: evoskill uses one to confine it")
