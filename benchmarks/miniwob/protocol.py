"""One page: three demonstrations, `learn` with no agent, then unseen seeds with no agent."""

import logging
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property, partial

from playwright.sync_api import Browser, Page

from benchmarks.apps.application import free_port
from benchmarks.browser import VIEWPORT, Tab, fresh_page
from benchmarks.journal import Journal
from benchmarks.lesson import Cost, Lesson
from benchmarks.miniwob.demonstrations import demonstrate
from benchmarks.miniwob.pages import Server, reward, utterance
from benchmarks.plan import DEMONSTRATION_SEEDS, UNSEEN_SEEDS, Plan
from benchmarks.shelf import Shelf, approve, no_agent
from evoskill import Episode, Sandbox, Task

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scored:
    """Rewards, each None if its episode did not end."""

    demonstrations: list[float | None]
    learning: Cost
    rewards: list[float | None]


def measure_page(name: str, plan: Plan, browser: Browser, journal: Journal) -> Scored:
    with closing(
        _Stage(name, browser, journal, {**plan.learning, "gate_tasks": len(DEMONSTRATION_SEEDS)})
    ) as stage:
        return Scored(
            [journal.once(f"shown {n}", partial(stage.show, n)) for n in DEMONSTRATION_SEEDS],
            journal.once("learning", stage.learn),
            [
                journal.once(f"seed {n}", partial(stage.test, n))
                for n in UNSEEN_SEEDS[: plan.unseen]
            ],
        )


def _solved(task: Task, page: Page) -> bool:
    return reward(page) == 1


class _Stage:
    def __init__(
        self, name: str, browser: Browser, journal: Journal, settings: Mapping[str, int]
    ) -> None:
        self._name, self._browser, self._journal = name, browser, journal
        self._shelf, self._cleanup = Shelf(journal.folder, settings), ExitStack()

    def close(self) -> None:
        with self._cleanup:
            self._shelf.close()
            if "_tab" in vars(self):
                self._tab.close()

    @cached_property
    def _server(self) -> Server:
        return self._cleanup.enter_context(Server(self._journal.once("port", free_port)))

    @cached_property
    def _tab(self) -> Tab:
        return Tab(self._browser)

    def _task(self, page: Page, seed: int) -> Task:
        url = self._server.url(self._name, seed)
        page.goto(url)
        text = utterance(page)
        page.goto("about:blank")
        return Task(text, url=url)

    def show(self, seed: int) -> float | None:
        def person(episode: Episode) -> None:
            demonstrate(self._name, episode.page, episode.task.text)

        with fresh_page(self._browser) as page:
            wrapped = self._shelf.growing.wrap(person, check=_solved, approve=approve)
            result = wrapped.run(self._task(page, seed), page=page)
            return self._score(page, f"demonstration {seed}", result.reason)

    def learn(self) -> Cost:
        with fresh_page(self._browser) as page:
            tasks = [self._task(page, seed) for seed in DEMONSTRATION_SEEDS]
        with Server() as copy:
            sandbox = Sandbox(
                reset=lambda: None,  # a page keeps nothing, and its address holds the seed
                check=_solved,
                tasks=[
                    replace(task, url=copy.url(self._name, seed))
                    for task, seed in zip(tasks, DEMONSTRATION_SEEDS, strict=True)
                ],
                base_url=copy.origin,
                context={"viewport": VIEWPORT},
            )
            return Lesson(self._journal, "learning").learn(self._shelf.growing, sandbox, None)

    def test(self, seed: int) -> float | None:
        with self._tab.cleared() as page:
            library = self._shelf.fixed(page, learned=True)
            result = library.wrap(no_agent, approve=approve).run(self._task(page, seed), page=page)
            return self._score(page, f"seed {seed}", result.reason)

    def _score(self, page: Page, what: str, reason: str) -> float | None:
        got = reward(page)
        if got == 1:
            logger.info("ok   %s %s", self._name, what)
        else:
            logger.info("FAIL %s %s: reward %s. %s", self._name, what, got, reason)
        return got
