"""A whole run that a skill serves, against the task's own Playwright script."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean, median
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import backstage
from benchmarks.apps import Application
from benchmarks.browser import VIEWPORT, fresh_page, launch, leave
from benchmarks.plan import EXAMPLE_SEEDS, FINAL_SEEDS, Plan
from benchmarks.shelf import approve
from benchmarks.solutions import SOLUTIONS
from benchmarks.speed.ratio import Ratio, interleaved, publish
from benchmarks.stage import PATIENCE, task_of
from benchmarks.tasks import Template
from evoskill import Episode, Library, RunResult, Sandbox, Task

TEMPLATES = {
    "oscar4": ("add-partner", "search-products", "change-price", "open-order"),
    "wagtail7": ("add-supplier", "change-phone"),
}
ROUNDS = 5
_CONFIRMING = 2  # runs by the steps: one gets the application's cookies, and one confirms


def taught(library: Library, app: Application, template: Template) -> None:
    """Learn the template's skill from its script, in the sandbox."""

    def script(episode: Episode) -> None:
        SOLUTIONS[template.id](episode.page, episode.task.values)

    def check(task: Task, page: Page) -> bool:
        return template.check(task.values, app.database, page, patience=PATIENCE).passed

    tasks = [task_of(template, seed, app.url) for seed in EXAMPLE_SEEDS]
    context = {"storage_state": app.storage_state(), "viewport": VIEWPORT}
    sandbox = Sandbox(reset=app.reset, check=check, tasks=tasks, context=context)
    library.learn(sandbox, agent=script, approve=approve)


class Times(NamedTuple):
    """Median milliseconds."""

    by_steps: float
    script: float
    by_shortcut: float | None = None


def timed(libraries: list[Library], app: Application, template: Template, page: Page) -> Times:
    """The first library takes no shortcuts. The database judges every run."""
    done: list[int] = []
    latest: list[RunResult] = []

    def served(library: Library, seed: int) -> RunResult:
        task = task_of(template, seed, app.url)
        result = library.wrap(None, approve=approve).run(task, page=page)
        if result.status != "success":
            raise SystemExit(f"{template.id} ended as {result.status}: {result.reason}")
        return result

    def scripted(seed: int) -> None:
        page.goto(app.url + template.instance(seed).start)
        SOLUTIONS[template.id](page, template.values(seed))

    def side(way: Callable[[int], object], number: int) -> None:
        done.append(FINAL_SEEDS[number % len(FINAL_SEEDS)])
        way(done[-1])

    def judge_and_reset(_: int = 0) -> None:
        values = template.values(done.pop()) if done else None
        if values and not template.check(values, app.database, page, patience=PATIENCE).passed:
            raise SystemExit(f"{template.id} was not done, so its time says nothing.")
        leave(page)
        app.reset()

    plain, short = libraries
    ways: list[Callable[[int], object]] = [partial(served, plain), scripted]
    judge_and_reset()
    for number in range(_CONFIRMING + 1):
        side(lambda seed: latest.append(served(short, seed)), number)
        judge_and_reset()
    if backstage.run_of(short, latest[-1]).steps[0].action.kind == "navigate":
        ways.append(partial(served, short))
    sides = [partial(side, way) for way in ways]
    times = interleaved(sides, ROUNDS, warm_up=1, before=judge_and_reset)
    judge_and_reset()
    return Times(*map(median, times))


def measure(name: str, browser: Browser) -> Iterator[Times]:
    templates = [t for t in Plan().templates(name) if t.id.partition(".")[2] in TEMPLATES[name]]
    with (
        Application(name, log="speed.log") as app,
        tempfile.TemporaryDirectory() as folder,
        Library(folder, gate_variations=[]) as library,
        Library(folder, shortcuts=False) as plain,
        fresh_page(browser, app.storage_state()) as page,
    ):
        for template in templates:
            taught(library, app, template)
            times = timed([plain, library], app, template, page)
            print(template.id, times, flush=True)
            yield times


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        tasks = [times for name in TEMPLATES for times in measure(name, chromium)]
    short = [(t.by_shortcut, t.script) for t in tasks if t.by_shortcut]
    by_steps, script = mean(t.by_steps for t in tasks), mean(t.script for t in tasks)
    by_shortcut, its_script = map(mean, zip(*short, strict=True))
    publish(
        "served",
        Ratio("A run that a skill serves, by the same steps", by_steps, "Its script", script, 1),
        Ratio(f"With a shortcut ({len(short)} tasks)", by_shortcut, "Its script", its_script, 0.7),
    )
