"""One application's live copy and sandbox, on which attempts are made and judged."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, StorageState

from benchmarks import backstage, cache
from benchmarks.apps import Application, SetupError
from benchmarks.apps.application import free_port
from benchmarks.attempt import Attempt, blame
from benchmarks.browser import VIEWPORT, Tab
from benchmarks.cache import Cache, Script
from benchmarks.journal import Journal
from benchmarks.lesson import Agent, Cost, Lesson
from benchmarks.plan import EXAMPLE_SEEDS
from benchmarks.shelf import Shelf, approve
from benchmarks.steps import steps_done
from benchmarks.stopwatch import Stopwatch
from benchmarks.tasks import VARIETY, Template, Verdict
from evoskill import Episode, Library, Sandbox, Task

PATIENCE = 2  # seconds that a check waits for an unfinished task; no arm is charged for them

logger = logging.getLogger(__name__)


def task_of(template: Template, seed: int, origin: str) -> Task:
    told = template.instance(seed)
    return Task(told.text, url=origin + told.start, params=told.values, steps=told.steps)


class Stage:
    """Starts a copy when it is first needed, so that a finished journal starts none."""

    def __init__(
        self, name: str, browser: Browser, agent: Agent, journal: Journal,
        settings: Mapping[str, int],
    ) -> None:  # fmt: skip
        self._name, self._browser, self._agent, self._journal = name, browser, agent, journal
        self._shelf, self._cleanup = Shelf(journal.folder, settings), ExitStack()
        self._settings = settings
        self._visited: set[str] = set()

    def close(self) -> None:
        with self._cleanup:
            self._shelf.close()

    @property
    def library(self) -> Library:
        """The one that grows."""
        return self._shelf.growing

    def close_libraries(self) -> None:
        self._shelf.close()

    def use_library(self, folder: Path) -> None:
        """Go on with the library that lies in another folder."""
        self._shelf.close()
        self._shelf = Shelf(folder, self._settings)

    @cached_property
    def _live(self) -> tuple[Application, StorageState]:
        return self._start("live")

    @cached_property
    def _sandbox(self) -> tuple[Application, StorageState]:
        return self._start("sandbox")

    @cached_property
    def _tab(self) -> Tab:
        return Tab(self._browser, self._live[1])

    def _start(self, role: str) -> tuple[Application, StorageState]:
        # Skills are bound to an origin, so a resumed run needs the ports that it began with.
        port = self._journal.once(f"{role} port", free_port)
        logger.info("%s: starting the %s copy", self._name, role)
        app = self._cleanup.enter_context(Application(self._name, port=port, log=f"{role}.log"))
        return app, app.storage_state()

    def baseline(self, template: Template, seed: int, script: Script | None = None) -> Attempt:
        """The agent on an empty library, behind the cache if there is a script."""
        with self._prepare(template).cleared() as page:
            library = self._shelf.fixed(page, learned=False)
            return self._attempt(library, page, template, seed, script=script, records=True)

    def practice(self, template: Template, seed: int) -> Attempt:
        """A task of a round, which the library keeps, with the check's verdict."""
        with self._prepare(template).cleared() as page:
            return self._attempt(self._shelf.growing, page, template, seed, checked=True)

    def final(self, template: Template, seed: int) -> Attempt:
        with self._prepare(template).cleared() as page:
            library = self._shelf.fixed(page, learned=True)
            return self._attempt(library, page, template, seed)

    def _prepare(self, template: Template) -> Tab:
        app = self._live[0]
        if template.start not in self._visited:  # a server's first answer is slow, for any arm
            self._visited.add(template.start)
            with self._tab.cleared() as page:
                page.goto(app.url + template.start, timeout=120_000)
        app.reset()
        return self._tab

    def _attempt(
        self, library: Library, page: Page, template: Template, seed: int, *,
        checked: bool = False, records: bool = False, script: Script | None = None,
    ) -> Attempt:  # fmt: skip
        app, values = self._live[0], template.values(seed)
        task = task_of(template, seed, app.url)
        verdict: Verdict | None = None
        at_handover: set[str] | None = None

        def check(task: Task, page: Page) -> bool:
            nonlocal verdict
            with watch.paused():
                verdict = template.check(values, app.database, page, patience=PATIENCE)
            return verdict.passed

        def agent(episode: Episode) -> None:
            nonlocal at_handover
            with watch.paused():
                at_handover = set(map(str, app.database.changes()))
            self._agent(episode)

        replay = script and Cache(script, agent)
        wrapped = library.wrap(replay or agent, check=check if checked else None, approve=approve)
        watch = Stopwatch()
        result = wrapped.run(task, page=page)
        seconds, run = watch.seconds, backstage.run_of(library, result)
        app.require_running()
        if not self._browser.is_connected():
            raise SetupError("The browser has stopped, so nothing was scored.")
        if run.outage and run.claim is False and run.outage in run.reason:
            raise SetupError(f"The model did not answer, so nothing was scored: {run.outage}")
        if verdict is None:
            verdict = template.check(values, app.database, page, patience=PATIENCE)
        passed, skill_acted = verdict.passed, bool(result.skills or (replay and replay.acted))
        return Attempt(
            template=template.id,
            passed=passed,
            steps=len(task.steps),
            steps_done=steps_done(task.steps, run.steps, values, passed=passed),
            wrong_writes=blame(verdict.wrong_writes, at_handover, skill_acted=skill_acted),
            false_success=result.status == "success" and not passed,
            false_claim=run.claim is True and not passed,
            agent_calls=int(at_handover is not None),
            seconds=seconds,
            dollars=result.usage.cost,
            skills=result.skills,
            run_id=result.run_id,
            why="; ".join([result.reason, *verdict.missing, *verdict.wrong_writes]),
            script=cache.record(run, values) if passed and records and not script else None,
        )

    def learn(self, key: str, templates: Sequence[Template], runs: Sequence[Attempt]) -> Cost:
        """`runs` are the round's, one for each template."""
        library, lesson = self._shelf.growing, Lesson(self._journal, key)
        app, log_in = self._sandbox
        check = _sandbox_check(app, templates)
        if lesson.resumed:  # given its examples, a kind that was given up would get a second search
            waiting = backstage.unstudied_runs(library)
            templates = [
                t for t, run in zip(templates, runs, strict=True) if run["run_id"] in waiting
            ]

        def reset() -> None:
            app.require_running()
            app.reset()

        sandbox = Sandbox(
            reset=reset,
            check=check,
            tasks=[task_of(t, seed, app.url) for t in templates for seed in EXAMPLE_SEEDS],
            base_url=app.url,
            context={"storage_state": log_in, "viewport": VIEWPORT},
        )
        return lesson.learn(library, sandbox, self._agent)

    def inventory(self) -> dict[str, Any]:
        return self._shelf.inventory()


def _sandbox_check(app: Application, templates: Sequence[Template]) -> Callable[[Task, Page], bool]:
    known = {t.instance(seed).text: (t, seed) for t in templates for seed in range(VARIETY)}

    def check(task: Task, page: Page) -> bool:
        template, seed = known[task.text]
        return template.check(template.values(seed), app.database, page, patience=PATIENCE).passed

    return check
