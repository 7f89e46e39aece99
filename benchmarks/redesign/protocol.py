"""One pair's measurement: teach, redesign, run, learn, run, and go back to the old release."""

import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, TypedDict

from playwright.sync_api import Browser, Page

from benchmarks.apps import Application, Release, SetupError
from benchmarks.apps.application import free_port
from benchmarks.browser import VIEWPORT, Tab
from benchmarks.journal import Journal
from benchmarks.lesson import Agent, Cost, Lesson
from benchmarks.redesign.demonstrations import DEMONSTRATIONS
from benchmarks.redesign.pairs import Pair
from benchmarks.shelf import approve
from benchmarks.tasks import VARIETY, Template
from evoskill import Episode, Library, Sandbox, Task

SHOWN, BEFORE, EXAMPLE, AFTER, BACK = 0, 1, 6, (9, 10), 11  # seeds, so all with other values
SETTINGS: dict[str, Any] = {
    "gate_tasks": 2, "gate_variations": [], "search_runs": 10,
    "proposer": None, "judge": None, "recordings": False,
}  # fmt: skip

logger = logging.getLogger(__name__)


class Outcome(TypedDict):
    passed: bool
    wrong_writes: int
    status: str  # evoskill's own word
    skills: list[str]
    why: str


def task_of(template: Template, seed: int, origin: str) -> Task:
    told = template.instance(seed)
    return Task(told.text, url=origin + told.start, params=told.values)


class Origin:
    """One address, which serves one release at a time and starts it when it is needed."""

    def __init__(self, browser: Browser, port: int) -> None:
        self._browser, self._port, self._cleanup = browser, port, ExitStack()
        self._release: Release | None = None

    def serve(self, release: Release) -> None:
        if release is not self._release:
            self.close()
            app = Application(release, port=self._port, log="redesign.log")
            self.app = self._cleanup.enter_context(app)
            self._log_in = app.storage_state()
            self._tab, self._release = Tab(self._browser, self._log_in), release
            self._cleanup.callback(self._tab.close)

    def close(self) -> None:
        self._release = None
        self._cleanup.close()

    def run(
        self, library: Library, template: Template, seed: int,
        agent: Agent | None = None, *, checked: bool,
    ) -> Outcome:  # fmt: skip
        app, check = self.app, self.sandbox([template]).check if checked else None
        app.reset()
        with self._tab.cleared() as page:
            wrapped = library.wrap(agent, check=check, approve=approve)
            result = wrapped.run(task_of(template, seed, app.url), page=page)
            verdict = template.check(template.values(seed), app.database, page)
        app.require_running()
        return Outcome(
            passed=verdict.passed, wrong_writes=len(verdict.wrong_writes), status=result.status,
            skills=result.skills, why="; ".join([result.reason, *verdict.wrong_writes]),
        )  # fmt: skip

    def sandbox(self, templates: Sequence[Template]) -> Sandbox:
        app = self.app
        known = {t.instance(seed).text: (t, seed) for t in templates for seed in range(VARIETY)}

        def check(task: Task, page: Page) -> bool:
            template, seed = known[task.text]
            return template.check(template.values(seed), app.database, page).passed

        return Sandbox(
            reset=app.reset, check=check, tasks=[task_of(t, EXAMPLE, app.url) for t in templates],
            context={"storage_state": self._log_in, "viewport": VIEWPORT},
        )  # fmt: skip


class Measurement:
    """`taught` keeps what was learned on the old release, and `journal` all that follows."""

    def __init__(self, pair: Pair, browser: Browser, taught: Journal, journal: Journal) -> None:
        self._pair, self._taught, self._journal = pair, taught, journal
        self.origin = Origin(browser, taught.once("port", free_port))

    def teach(self) -> None:
        with Library(self._taught.folder / "library", **SETTINGS) as library:
            for template in self._pair.templates:
                self._taught.once(template.id, partial(self._teach, library, template))

    def _teach(self, library: Library, template: Template) -> Cost:
        def demonstration(episode: Episode) -> None:
            DEMONSTRATIONS[template.id](episode.page, episode.task.values)

        logger.info("%s: teaching", template.id)
        self.origin.serve(self._pair.old)
        shown = self.origin.run(library, template, SHOWN, demonstration, checked=True)
        if not shown["passed"]:
            raise SetupError(f"The demonstration of {template.id} failed: {shown['why']}")
        sandbox = self.origin.sandbox([template])
        return Lesson(self._taught, template.id).learn(library, sandbox, None)

    def measure(self) -> dict[str, Any]:
        pair, journal, folder = self._pair, self._journal, self._journal.folder / "library"
        self.teach()

        def copy_library() -> None:
            shutil.copytree(self._taught.folder / "library", folder, dirs_exist_ok=True)

        journal.once("library", copy_library)
        with Library(folder, **SETTINGS) as library:
            runs = partial(self._runs, library)
            before = runs(pair.new, BEFORE, checked=True)
            cost = journal.once("learning", partial(self._learn, library))
            after = [runs(pair.new, seed, checked=False) for seed in AFTER]
            back = runs(pair.old, BACK, checked=False)
        skills = {
            t.id: {"before": before[i], "after": [each[i] for each in after], "back": back[i]}
            for i, t in enumerate(pair.templates)
        }
        return {"skills": skills, "learning": cost}

    def _learn(self, library: Library) -> Cost:
        logger.info("%s: learning", self._pair.new.name)
        self.origin.serve(self._pair.new)
        sandbox = self.origin.sandbox(self._pair.templates)
        return Lesson(self._journal, "learning").learn(library, sandbox, None)

    def _runs(
        self, library: Library, release: Release, seed: int, *, checked: bool
    ) -> list[Outcome]:
        def run(template: Template) -> Outcome:
            self.origin.serve(release)
            outcome = self.origin.run(library, template, seed, checked=checked)
            word = "ok" if outcome["passed"] else "FAIL"
            logger.info("%-4s %s on %s: %s", word, template.id, release.name, outcome["why"])
            return outcome

        once: Callable[[str, Callable[[], Outcome]], Outcome] = self._journal.once
        return [once(f"{t.id} seed {seed}", partial(run, t)) for t in self._pair.templates]
