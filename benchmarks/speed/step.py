"""What wrapping adds to a step of an agent, against one plain screenshot."""

import tempfile
from collections.abc import Callable
from statistics import median
from time import perf_counter

from playwright.sync_api import Page, sync_playwright

from benchmarks.apps import Application
from benchmarks.browser import fresh_page, launch
from benchmarks.speed.ratio import Ratio, publish
from evoskill import Episode, Library, Task

FORM = "/admin/users/new/"
FIELDS = ("username", "email", "first_name", "last_name")
ROUNDS = 6
Point = tuple[float, float]


def milliseconds(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return (perf_counter() - began) * 1000


class Steps:
    """Each way looks, then clicks a field; and looks, then types into it."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.times: dict[str, list[float]] = {"plain": [], "acting": [], "driving": []}
        self.screenshots: list[float] = []

    def _points(self) -> list[Point]:
        boxes = (self._page.locator(f'[name="{name}"]').bounding_box() for name in FIELDS)
        return [(box["x"] + 20, box["y"] + box["height"] / 2) for box in boxes if box]

    def _by_hand(self, way: str) -> None:
        page = self._page

        def look() -> None:
            taken = milliseconds(lambda: page.screenshot(type="jpeg", quality=80))
            self.screenshots += [taken] * (way == "plain")

        def both(point: Point) -> None:
            look()
            page.mouse.click(*point)
            look()
            page.keyboard.type("ada")

        self.times[way] += [milliseconds(lambda p=p: both(p)) / 2 for p in self._points()]

    def plain(self) -> None:
        self._by_hand("plain")

    def driving(self, episode: Episode) -> None:
        self._by_hand("driving")

    def acting(self, episode: Episode) -> None:
        def both(point: Point) -> None:
            for action in (
                {"kind": "click", "x": point[0], "y": point[1]},
                {"kind": "type", "text": "ada"},
            ):
                episode.observe()
                if not (result := episode.act(action)).ok:
                    raise SystemExit(f"A step was refused: {result.reason}")

        self.times["acting"] += [milliseconds(lambda p=p: both(p)) / 2 for p in self._points()]


def measure(page: Page, library: Library, url: str) -> Steps:
    steps, task = Steps(page), Task("Fill in the form.", url)
    for number in range(ROUNDS + 1):
        if number == 1:  # the first round warms everything up
            steps = Steps(page)
        page.goto(url, wait_until="networkidle")
        steps.plain()
        for agent in (steps.acting, steps.driving):
            library.wrap(agent).run(task, page=page)
    return steps


if __name__ == "__main__":
    with (
        sync_playwright() as playwright,
        Application("wagtail7", log="speed.log") as app,
        tempfile.TemporaryDirectory() as folder,
        Library(folder) as library,
        fresh_page(launch(playwright), app.storage_state()) as page,
    ):
        steps = measure(page, library, app.url + FORM)
    plain, screenshot = median(steps.times["plain"]), median(steps.screenshots)
    ways = {"acting": "through `act`", "driving": "on `episode.page`"}
    publish("step", *(
        Ratio(f"Added to a step {words}", median(steps.times[way]) - plain, "A screenshot",
              screenshot, target=2)
        for way, words in ways.items()
    ))  # fmt: skip
