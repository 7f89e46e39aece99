"""An agent with a library behind it: tasks in words, skills by name, and tools."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from evoskill.calling import order as orders
from evoskill.calling.once import Once, checked_id
from evoskill.calling.order import Order, Work
from evoskill.calling.tools import Tool, tools_for
from evoskill.errors import InputError
from evoskill.model.base import new_id
from evoskill.model.secret import Secrets
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.retrieval.retriever import retrieve
from evoskill.retrieval.skill_set import SkillSet
from evoskill.runtime import traces
from evoskill.runtime.guards.backstop import Backstop
from evoskill.runtime.guards.kept_logins import KeptLogin
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.runtime.result import RunResult
from evoskill.runtime.runner import RunConfig, Runner
from evoskill.runtime.writes.crashes import CrashWatch
from evoskill.settings import Settings
from evoskill.store.store import LiveStore, Store
from evoskill.surfaces import awaiting
from evoskill.surfaces.browser import bridge
from evoskill.surfaces.browser.host import Host, LoopHost, ThreadHost
from evoskill.surfaces.browser.login_state import LoginState
from evoskill.surfaces.browser.pages import open_page, require_usable
from evoskill.surfaces.desktop.launch import live_command, open_desktop
from evoskill.surfaces.pixels.page import page_surface
from evoskill.surfaces.protocol import Surface
from evoskill.tracing.spans import carried

if TYPE_CHECKING:
    from evoskill.library import Library

T = TypeVar("T")


class _Job(NamedTuple):
    """A run that is about to be made."""

    work: Work
    run_id: str
    request_id: str = ""
    kept_login: KeptLogin | None = None
    backstop: Backstop | None = None


class WrappedAgent:
    """An agent with a library behind it. Get one from `Library.wrap`."""

    def __init__(self, library: "Library", agent: Agent | None, hooks: Hooks, shadow: bool) -> None:
        self._library, self._agent, self._hooks, self._shadow = library, agent, hooks, shadow
        self._ids_are_own = False

    def _for_workflow(self) -> "WrappedAgent":
        """A workflow's request ids only find its runs, and must not hold up an agent's writes."""
        twin = copy(self)
        twin._ids_are_own = True
        return twin

    def run(
        self, task: Task | str, *, page: Any = None, request_id: str | None = None
    ) -> RunResult:
        """Open `task.url` and do the task. Without a `page`, a browser is started.

        For `desktop://NAME` that application is started instead. A `request_id` that has been seen
        returns its stored result, unless that was a failure which is safe to retry.
        """
        self._require_sync(page, "arun(task)")
        return self._do(orders.of_task(task), page, request_id)

    async def arun(
        self, task: Task | str, *, page: Any = None, request_id: str | None = None
    ) -> RunResult:
        """`run` for an asynchronous agent and page. Any hook may be a coroutine function."""
        require_async(self._agent, "run")
        return await self._ado(orders.of_task(task), page, request_id, "run")

    def call(
        self, name: str, values: Mapping[str, Any] | None = None, *, page: Any = None,
        url: str | None = None, secrets: Secrets | None = None,
        request_id: str | None = None,
    ) -> RunResult:  # fmt: skip
        """Run a skill by name, from `url` or from where it was learned. Otherwise as `run`.

        Values that do not fit its `input_schema` raise before any page is opened.
        """
        self._require_sync(page, "acall(name, values)")
        return self._do(self._order(name, values, url, secrets, page), page, request_id)

    async def acall(
        self, name: str, values: Mapping[str, Any] | None = None, *, page: Any = None,
        url: str | None = None, secrets: Secrets | None = None,
        request_id: str | None = None,
    ) -> RunResult:  # fmt: skip
        """`call` for an asynchronous agent and page."""
        require_async(self._agent, "call")
        order = self._order(name, values, url, secrets, page)
        return await self._ado(order, page, request_id, "call")

    def tools(
        self, *, origin: str | None = None, page: Any = None,
        secrets: Secrets | None = None,
    ) -> list[Tool]:  # fmt: skip
        """A tool for each of `library.skills(origin=origin)`. Calling one is a `call`."""
        call = partial(self.call, page=page, secrets=secrets)
        acall = partial(self.acall, page=page, secrets=secrets)
        return tools_for(self._library.skills(origin=origin), call, acall)

    def _order(
        self, name: str, values: object, url: str | None, secrets: Secrets | None,
        page: Any,
    ) -> Order:  # fmt: skip
        store = self._library._connection.current
        return orders.of_call(store, name, values, url, secrets, lambda: getattr(page, "url", ""))

    def _require_sync(self, page: Any, instead: str) -> None:
        hooks = (*vars(self._hooks).values(), self._library._settings.matcher)
        if any(map(awaiting.is_async, (self._agent, page, *hooks))):
            raise InputError(
                f"the agent, page or a hook is asynchronous: use `await agent.{instead}`"
            )

    @traces.run
    def _do(self, order: Order, page: Any, request_id: str | None) -> RunResult:
        with self._turn(order, request_id, time.sleep) as job:
            if isinstance(job, RunResult):
                return job
            if _is_for_desktop(job.work.task, page):
                return self._run_on_desktop(job)
            if page is not None:
                return self._run(job, page, self._hooks)
            pool = self._library._host
            if host := pool.current:  # called by the agent of another run, whose browser it shares
                return self._run_in_new_page(job, host)
            with pool.lend() as host:
                abandon = partial(self._abandon, host, job.run_id)
                with Backstop(self._library._settings, abandon) as backstop:
                    job = job._replace(backstop=backstop)
                    return host.run(carried(partial(self._run_in_new_page, job, host)))

    def _abandon(self, host: ThreadHost, run_id: str, end: Callable[[], Run]) -> bool:
        def result() -> RunResult:
            run = end()
            self._library._running.discard(run_id)
            return RunResult(run, self._library._mark)

        return host.abandon(result)

    @traces.async_run
    async def _ado(self, order: Order, page: Any, request_id: str | None, verb: str) -> RunResult:
        def do() -> RunResult:
            with self._turn(order, request_id, _sleep_on_loop) as job:
                if isinstance(job, RunResult):
                    return job
                if _is_for_desktop(job.work.task, page):
                    return self._run_on_desktop(job)
                if page is None:
                    with closing(LoopHost(self._library._settings)) as host:
                        return self._run_in_new_page(job, host)
                if not awaiting.is_async(page):
                    raise InputError(
                        f"a{verb} needs a page of playwright.async_api; use `{verb}` with this one"
                    )
                return self._run(job, bridge.wrap(page), self._hooks)

        return await awaiting.run_sync(do)

    @contextmanager
    def _turn(
        self, order: Order, request_id: str | None, sleep: Callable[[float], object]
    ) -> Iterator[_Job | RunResult]:
        """The run to make, or the result that the request has had."""
        if request_id is None:
            yield _Job(order.work(), new_id())
            return
        library, request_id = self._library, checked_id(request_id)
        with closing(Once(library._connection.current(), request_id, order.digest())) as once:
            once.wait(sleep)
            if earlier := once.earlier():
                yield RunResult(earlier, library._mark)
            else:
                yield _Job(order.work(), once.begin(), request_id)

    def _run_in_new_page(self, job: _Job, host: Host) -> RunResult:
        hooks, state = self._hooks, self._library._settings.storage_state
        approve, help_ = (hook and host.on_caller(hook) for hook in (hooks.approve, hooks.help))
        check = hooks.check
        if backstop := job.backstop:
            approve, help_ = (hook and backstop.sparing(hook) for hook in (approve, help_))
            check = check and backstop.sparing(check)
        options = {"storage_state": state} if state else {}
        remote = self._library._settings.browser_url is not None
        with open_page(host, options, self._agent, remote=remote) as page:
            if self._library._settings.keep_login:
                job = job._replace(
                    kept_login=KeptLogin(self._library._logins, LoginState(page.context))
                )
            return self._run(job, page, replace(hooks, check=check, approve=approve, help=help_))

    def _run_on_desktop(self, job: _Job) -> RunResult:
        settings, url = self._library._settings, job.work.task.url or ""
        with open_desktop(url, live_command(url, settings), settings, self._agent) as surface:
            return self._run_on(lambda: surface, job, self._hooks)

    def _run(self, job: _Job, page: Any, hooks: Hooks) -> RunResult:
        require_usable(page)
        return self._run_on(partial(page_surface, page, self._library._settings), job, hooks, page)

    def _run_on(
        self, surface: Callable[[], Surface], job: _Job, hooks: Hooks, page: Any = None
    ) -> RunResult:
        library, settings, (task, named) = self._library, self._library._settings, job.work

        def execute(store: LiveStore, skills_for: Callable[[str], SkillSet]) -> Run:
            config = RunConfig(
                task, self._agent, skills_for, settings, library._rate_limiter, hooks, store,
                shadow=self._shadow, run_id=job.run_id, request_id=job.request_id,
                holds_all_writes=bool(job.request_id) and not self._ids_are_own,
                kept_login=job.kept_login, backstop=job.backstop, shortcuts=library._shortcuts,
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
            return retrieve(store, settings, task, origin, named)

        return RunResult(library._connection.run(retrieve_skills, execute), library._mark)


def _sleep_on_loop(seconds: float) -> None:
    sleeping: Any = asyncio.sleep(seconds)
    awaiting.resolve(sleeping)


def _is_for_desktop(task: Task, page: Any) -> bool:
    if desktop_app(task.url) and page is not None:
        raise InputError("a task at desktop://NAME takes no page")
    return bool(desktop_app(task.url))


def require_async(agent: Agent | None, sync_name: str) -> None:
    if agent is not None and not awaiting.is_async(agent):
        raise InputError(f"the agent is not an `async def`: use `{sync_name}`, not `a{sync_name}`")


async def on_loop(settings: Settings, work: Callable[[Host], T]) -> T:
    host = LoopHost(settings)
    try:
        return await awaiting.run_sync(work, host)
    finally:
        await awaiting.run_sync(host.close)
