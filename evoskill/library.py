"""The facade: wrap an agent, run tasks, learn."""

import threading
from collections.abc import Hashable
from contextlib import ExitStack
from functools import partial
from os import PathLike, fspath
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from evoskill.errors import InputError
from evoskill.model.trajectory import Run
from evoskill.model.urls import is_application
from evoskill.retrieval import catalog
from evoskill.retrieval.catalog import SkillInfo
from evoskill.runtime.guards.rate_limit import RateLimiter
from evoskill.runtime.hooks import Agent, Approve, Check, Help, Hooks, PageHook
from evoskill.runtime.lifecycle import verdicts
from evoskill.runtime.lifecycle.connection import StoreConnection
from evoskill.runtime.skills.confirmed_shortcuts import ConfirmedShortcuts
from evoskill.settings import load_settings
from evoskill.store.store import Store
from evoskill.surfaces import awaiting
from evoskill.surfaces.browser.host import Host
from evoskill.surfaces.browser.pool import HostPool
from evoskill.wrapped import WrappedAgent as WrappedAgent
from evoskill.wrapped import on_loop, require_async

if TYPE_CHECKING:
    from evoskill.learning.report import LearnReport, Progress
    from evoskill.learning.sandbox import Sandbox


class Library:
    """A store of runs and skills, in a folder or at a database URL.

    Keyword arguments are settings, such as `Library(".evoskill", max_steps=50)`.
    """

    def __init__(self, location: str | PathLike[str] | None = None, **settings: Any) -> None:
        if location is not None:
            settings["library"] = fspath(location)
        self._settings = load_settings(**settings)
        own_words = self._settings.own_words()
        self._connection = StoreConnection(self._settings)
        self._resources = ExitStack()
        self._resources.enter_context(own_words)
        self._shortcuts = ConfirmedShortcuts()
        self._rate_limiter = RateLimiter(self._settings.requests_per_minute)
        self._host = HostPool(self._settings)
        self._learning = threading.RLock()
        self._logins: dict[Hashable, Any] = {}
        self._running: set[str] = set()

    @property
    def _store(self) -> Store:
        return self._connection.store()

    def wrap(
        self,
        agent: Agent | None,
        *,
        check: Check | None = None,
        approve: Approve | None = None,
        login: PageHook | None = None,
        logged_in: PageHook | None = None,
        help: Help | None = None,
        shadow: bool = False,
    ) -> "WrappedAgent":
        """`agent(episode)` does a task; with None, only skills do.

        In `shadow` mode skills only report what they would do.
        """
        hooks = Hooks(check, approve, login, logged_in, help)
        for name, given in {"agent": agent, **vars(hooks)}.items():
            if given is not None and not callable(given):
                raise InputError(f"{name} must be callable, not {type(given).__name__}")
        return WrappedAgent(self, agent, hooks, shadow)

    def skills(self, *, origin: str | None = None) -> list[SkillInfo]:
        """The composite skills in service, by name. `origin` is any address of an application."""
        if origin is not None and not (isinstance(origin, str) and is_application(origin)):
            raise InputError("origin is a whole address, such as https://example.com")
        with self._connection.reading() as store:
            return [catalog.describe(store, each) for each in catalog.in_service(store, origin)]

    def learn(
        self,
        sandbox: "Sandbox | None" = None,
        *,
        agent: Agent | None = None,
        approve: Approve | None = None,
        progress: "Progress | None" = None,
        again: bool = False,
    ) -> "LearnReport":
        """Turn judged runs into skills, validated in the sandbox or else on their recordings.

        With `again`, the runs that gave no proved skill are studied once more.
        """
        hooks = (agent, approve, *((sandbox.reset, sandbox.check) if sandbox else ()))
        if any(map(awaiting.is_async, hooks)):
            raise InputError("the agent or a hook is asynchronous: use `await library.alearn(...)`")
        with self._learning:
            return self._host.run(
                partial(self._learn, self._host, sandbox, agent, approve, progress, again)
            )

    async def alearn(
        self,
        sandbox: "Sandbox | None" = None,
        *,
        agent: Agent | None = None,
        approve: Approve | None = None,
        progress: "Progress | None" = None,
        again: bool = False,
    ) -> "LearnReport":
        """`learn` for an asynchronous agent. Any hook may be a coroutine function."""
        require_async(agent, "learn")
        return await on_loop(
            self._settings, lambda host: self._learn(host, sandbox, agent, approve, progress, again)
        )

    def _learn(
        self, host: Host, sandbox: "Sandbox | None", agent: Agent | None,
        approve: Approve | None, progress: "Progress | None", again: bool,
    ) -> "LearnReport":  # fmt: skip
        from evoskill.learning.pipeline import learn

        return learn(
            self._connection.current(),
            self._settings,
            host,
            sandbox,
            agent,
            approve,
            progress,
            again=again,
        )

    def _mark(self, run_id: str, success: bool, step: int | None, instead: str | None) -> Run:
        if not self._connection.closed:
            return verdicts.mark(self._connection.current(), run_id, success, step, instead)
        with Library(**self._settings.model_dump()) as reopened:
            return reopened._mark(run_id, success, step, instead)

    def close(self) -> None:
        if not self._connection.closed:
            try:
                self._host.close()
            finally:
                self._resources.close()
                self._connection.close(list(self._running))

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()
