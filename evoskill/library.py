"""The facade: wrap an agent, run tasks, learn."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self, TypeGuard, TypeVar

from evoskill.errors import InputError
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.retrieval.retriever import retrieve
from evoskill.retrieval.skill_set import SkillSet
from evoskill.runtime.guards.rate_limit import RateLimiter
from evoskill.runtime.hooks import Agent, Approve, Check, Help, Hooks, PageHook
from evoskill.runtime.lifecycle import feedback
from evoskill.runtime.lifecycle.connection import StoreConnection
from evoskill.runtime.result import RunResult
from evoskill.runtime.runner import RunConfig, Runner
from evoskill.runtime.writes.crashes import CrashWatch
from evoskill.settings import Settings, load_settings
from evoskill.store.store import LiveStore, Store
from evoskill.surfaces import awaiting
from evoskill.surfaces.browser import bridge
from evoskill.surfaces.browser.host import Host, LoopHost, ThreadHost
from evoskill.surfaces.browser.pages import open_page
from evoskill.surfaces.desktop.launch import live_command, open_desktop
from evoskill.surfaces.pixels.page import page_surface
from evoskill.surfaces.protocol import Surface

if TYPE_CHECKING:
    from evoskill.learning.report import LearnReport, Progress
    from evoskill.learning.sandbox import Sandbox

T = TypeVar("T")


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
        self._rate_limiter = RateLimiter(self._settings.requests_per_minute)
        self._host = ThreadHost(self._settings)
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
        _require_async(agent, "learn")
        return await _on_loop(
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
            return feedback.mark(self._connection.current(), run_id, success, step, instead)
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


class WrappedAgent:
    """An agent with a library behind it. Get one from `Library.wrap`."""

    def __init__(self, library: Library, agent: Agent | None, hooks: Hooks, shadow: bool) -> None:
        self._library, self._agent, self._hooks, self._shadow = library, agent, hooks, shadow

    def run(self, task: Task | str, *, page: Any = None) -> RunResult:
        """Open `task.url` and do the task. Without a `page`, a browser is started.

        For `desktop://NAME` that application is started instead.
        """
        if any(map(awaiting.is_async, (self._agent, page, *vars(self._hooks).values()))):
            raise InputError(
                "the agent, page or a hook is asynchronous: use `await agent.arun(task)`"
            )
        if _is_for_desktop(task, page):
            return self._run_on_desktop(task)
        if page is not None:
            return self._run(task, page, self._hooks)
        host = self._library._host
        return host.run(partial(self._run_in_new_page, task, host))

    async def arun(self, task: Task | str, *, page: Any = None) -> RunResult:
        """`run` for an asynchronous agent and page. Any hook may be a coroutine function."""
        _require_async(self._agent, "run")
        if _is_for_desktop(task, page):
            return await awaiting.run_sync(self._run_on_desktop, task)
        if page is None:
            return await _on_loop(self._library._settings, partial(self._run_in_new_page, task))
        if not awaiting.is_async(page):
            raise InputError("arun needs a page of playwright.async_api; use `run` with this one")
        return await awaiting.run_sync(self._run, task, bridge.wrap(page), self._hooks)

    def _run_in_new_page(self, task: Task | str, host: Host) -> RunResult:
        hooks, state = self._hooks, self._library._settings.storage_state
        approve, help_ = (hook and host.on_caller(hook) for hook in (hooks.approve, hooks.help))
        with open_page(host, {"storage_state": state} if state else {}, self._agent) as page:
            return self._run(task, page, replace(hooks, approve=approve, help=help_))

    def _run_on_desktop(self, task: Task) -> RunResult:
        settings, url = self._library._settings, task.url or ""
        with open_desktop(url, live_command(url, settings), settings, self._agent) as surface:
            return self._run_on(lambda: surface, task, self._hooks)

    def _run(self, task: Task | str, page: Any, hooks: Hooks) -> RunResult:
        if not hasattr(page, "main_frame"):
            raise InputError(f"page must be a Playwright page, not {type(page).__name__}")
        if page.is_closed():
            raise InputError("the page has been closed")
        surface = partial(page_surface, page, self._library._settings)
        return self._run_on(surface, task if isinstance(task, Task) else Task(task), hooks, page)

    def _run_on(
        self, surface: Callable[[], Surface], task: Task, hooks: Hooks, page: Any = None
    ) -> RunResult:
        library, settings = self._library, self._library._settings

        def execute(store: LiveStore, skills_for: Callable[[str], SkillSet]) -> Run:
            config = RunConfig(
                task, self._agent, skills_for, settings, library._rate_limiter, hooks, store,
                shadow=self._shadow,
            )  # fmt: skip
            runner = Runner(config, surface())
            library._running.add(runner.run_id)
            try:
                if page is None:
                    return runner.run()
                with CrashWatch(page) as crashes:
                    return crashes.doubt_if_crashed(store, runner.run())
            finally:
                library._running.discard(runner.run_id)

        def retrieve_skills(store: Store, origin: str) -> SkillSet:
            return retrieve(store, settings, task, origin)

        return RunResult(library._connection.run(retrieve_skills, execute), library._mark)


def _is_for_desktop(task: Task | str, page: Any) -> TypeGuard[Task]:
    is_for_desktop = isinstance(task, Task) and bool(desktop_app(task.url))
    if is_for_desktop and page is not None:
        raise InputError("a task at desktop://NAME takes no page")
    return is_for_desktop


def _require_async(agent: Agent | None, sync_name: str) -> None:
    if agent is not None and not awaiting.is_async(agent):
        raise InputError(f"the agent is not an `async def`: use `{sync_name}`, not `a{sync_name}`")


async def _on_loop(settings: Settings, work: Callable[[Host], T]) -> T:
    host = LoopHost(settings)
    try:
        return await awaiting.run_sync(work, host)
    finally:
        await awaiting.run_sync(host.close)
