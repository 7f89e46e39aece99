"""Ten of the main benchmark's tasks on Oscar, with the DOM off."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.apps import Application
from benchmarks.browser import VIEWPORT, launch, leave
from benchmarks.pixels.demonstrator import Demonstrator, Do
from benchmarks.pixels.protocol import GATED, SHOWN, Attempt
from benchmarks.tasks.oscar import TEMPLATES
from evoskill import Sandbox, Task, WrappedAgent

_SAVE, _SEARCH = Do("click", "Save"), Do("click", "Search", nth=-1)
_NAME = Do("fill", "Name", "{name}")
_ORDER = (Do("fill", "Order number", "{number}"), Do("press", text="Enter"))
_EDIT = (Do("click", "Actions", row="{title}"), Do("click", "Edit"))
SCRIPTS = {
    "add-partner": (
        Do("click", "Fulfilment"), Do("click", "Partners"), Do("click", "Create new partner"),
        _NAME, _SAVE,
    ),
    "add-category": (Do("click", "Create new category"), _NAME, _SAVE),
    "add-range": (
        Do("click", "Catalog"), Do("click", "Ranges"), Do("click", "Create new range"), _NAME,
        Do("check", "Includes all products"), _SAVE,
    ),
    "add-order-note": (
        *_ORDER, Do("click", "Notes"), Do("fill", "Message", "{note}"), Do("click", "Save note"),
    ),
    "change-stock": (
        Do("fill", "Product title", "{title}"), _SEARCH, *_EDIT, Do("click", "Stock and pricing"),
        Do("fill", "Num in stock", "{count}"), _SAVE,
    ),
    "search-products": (Do("fill", "Product title", "{word}"), _SEARCH, Do("click", "UPC", nth=-1)),
    "open-order": (Do("click", "Fulfilment"), Do("click", "Orders"), *_ORDER),
    "open-customer": (
        Do("click", "Customers"), Do("click", "Customers", nth=1), Do("fill", "Email", "{email}"),
        _SEARCH, Do("click", "View", row="{email}"),
    ),
    "hide-product": (Do("click", "{title}", row="{title}"), Do("check", "Is public", "off"), _SAVE),
    "reject-review": (*_EDIT, Do("click", "Status", nth=-1), Do("click", "{status}"), _SAVE),
}  # fmt: skip
_LOOKS: dict[str, dict[str, Any]] = {
    # A page does not know where its window is, but everything on it moves with the window's size.
    "moved window": {"viewport": {"width": 1280, "height": 800}},
    "125% scale": {"viewport": {"width": 1152, "height": 720}, "device_scale_factor": 1.25},
}
# Oscar has no dark theme. This is the filter that browser extensions darken such pages with.
_DARKEN = """addEventListener('DOMContentLoaded', () => {
  document.documentElement.style.background = 'white';
  document.documentElement.style.filter = 'invert(0.9) hue-rotate(180deg)';
})"""


class Oscar:
    names = tuple(SCRIPTS)

    def __init__(self, app: Application, browser: Browser) -> None:
        self._app, self._browser, self._log_in = app, browser, app.storage_state()
        self._templates = {t.id.partition(".")[2]: t for t in TEMPLATES if not t.held_out}
        shown = {self.task(name, SHOWN).text: script for name, script in SCRIPTS.items()}
        self.agent = Demonstrator(lambda task: shown[task.text])

    def settings(self, condition: str) -> dict[str, Any]:
        return {"dom": False}

    def task(self, name: str, seed: int) -> Task:
        told = self._templates[name].instance(seed)
        return Task(told.text, url=self._app.url + told.start, params=told.values)

    def sandbox(self, name: str) -> Sandbox:
        template, database = self._templates[name], self._app.database
        return Sandbox(
            reset=self._app.reset,
            check=lambda task, page: (
                template.check(task.values, database, page, patience=0.3).passed
            ),
            tasks=[self.task(name, seed) for seed in GATED],
            context={"storage_state": self._log_in, "viewport": VIEWPORT},
        )

    def attempt(self, agent: WrappedAgent, name: str, seed: int, condition: str) -> Attempt:
        self._app.reset()
        task, options = self.task(name, seed), {"viewport": VIEWPORT, **_LOOKS.get(condition, {})}
        with self._browser.new_context(storage_state=self._log_in, **options) as context:
            if condition == "dark theme":
                context.add_init_script(_DARKEN)
            page = context.new_page()
            result = agent.run(task, page=page)
            verdict = self._templates[name].check(task.values, self._app.database, page)
            leave(page)
        return Attempt(result, verdict)


@contextmanager
def open_ground() -> Iterator[Oscar]:
    with Application("oscar4", log="pixels.log") as app, sync_playwright() as playwright:
        yield Oscar(app, launch(playwright))
