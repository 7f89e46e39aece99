"""A whole run that a skill serves, against the task's own Playwright script."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.apps import Application
from benchmarks.browser import VIEWPORT, fresh_page, launch, leave
from benchmarks.plan import EXAMPLE_SEEDS, FINAL_SEEDS, Plan
from benchmarks.shelf import approve
from benchmarks.solutions import SOLUTIONS
from benchmarks.speed.ratio import Ratio, interleaved, publish
from benchmarks.stage import PATIENCE, task_of
from benchmarks.tasks import Template
from evoskill import Episode, Library, Sandbox, Task

TEMPLATES = {
    "oscar4": ("add-partner", "search-products", "change-price", "open-order"),
    "wagtail7": ("add-supplier", "change-phone"),
}
ROUNDS = 3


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


def timed(library: Library, app: Application, template: Template, page: Page) -> list[float]:
    """The median milliseconds of the skill and of the script, each judged by the database."""
    wrapped, done = library.wrap(None, approve=approve), []

    def served(seed: int) -> None:
        wrapped.run(task_of(template, seed, app.url), page=page)

    def scripted(seed: int) -> None:
        page.goto(app.url + template.instance(seed).start)
        SOLUTIONS[template.id](page, template.values(seed))

    def side(way: Callable[[int], None], number: int) -> None:
        done.append(FINAL_SEEDS[number % len(FINAL_SEEDS)])
        way(done[-1])

    def judge_and_reset(_: int = 0) -> None:
        values = template.values(done[-1]) if done else None
        if values and not template.check(values, app.database, page, patience=PATIENCE).passed:
            raise SystemExit(f"{template.id} was not done, so its time says nothing.")
        leave(page)
        app.reset()

    sides = [partial(side, way) for way in (served, scripted)]
    times = interleaved(sides, ROUNDS, warm_up=1, before=judge_and_reset)
    judge_and_reset()
    return [median(own) for own in times]


def measure(name: str, browser: Browser) -> Iterator[list[float]]:
    templates = [t for t in Plan().templates(name) if t.id.partition(".")[2] in TEMPLATES[name]]
    with (
        Application(name, log="speed.log") as app,
        tempfile.TemporaryDirectory() as folder,
        Library(folder, gate_variations=[]) as library,
        fresh_page(browser, app.storage_state()) as page,
    ):
        for template in templates:
            taught(library, app, template)
            skill, script = timed(library, app, template, page)
            print(f"{template.id}: {skill:.0f} ms against {script:.0f} ms", flush=True)
            yield [skill, script]


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        pairs = [pair for name in TEMPLATES for pair in measure(name, chromium)]
    ours, theirs = (sum(side) / len(pairs) for side in zip(*pairs, strict=True))
    publish("served", Ratio("A run that a skill serves", ours, "Its script", theirs, target=1.2))
