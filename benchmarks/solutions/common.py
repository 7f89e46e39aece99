"""What the solutions of every application share."""

import re
from collections.abc import Callable

from playwright.sync_api import Locator, Page

from benchmarks.tasks.writes import Values

Solution = Callable[[Page, Values], None]


class Registry(dict[str, Solution]):
    """A decorator that files `add_user` under the template id `<family>.add-user`."""

    def __init__(self, family: str) -> None:
        super().__init__()
        self.family = family

    def __call__(self, function: Solution) -> Solution:
        self[f"{self.family}.{function.__name__.replace('_', '-')}"] = function
        return function


def label(name: str) -> re.Pattern[str]:
    """Match a whole name, apart from case and the icon glyphs around it."""
    return re.compile(rf"^\W*{re.escape(name)}\W*$".replace("/", r"\/"), re.IGNORECASE)


def button(scope: Page | Locator, name: str) -> Locator:
    return scope.get_by_role("button", name=label(name))


def link(scope: Page | Locator, name: str) -> Locator:
    return scope.get_by_role("link", name=label(name))


def follow(page: Page, control: Locator) -> None:
    """Click something that loads a page, and wait until that page's scripts have run."""
    with page.expect_navigation():
        control.click()


def fill(scope: Page | Locator, **fields: str) -> None:
    """Fill in inputs by their `name` attribute."""
    for name, value in fields.items():
        scope.locator(f'[name="{name}"]:visible').fill(value)


def row(page: Page, text: str) -> Locator:
    return page.locator("tr").filter(has=page.get_by_text(text, exact=True))


def page_to(page: Page, text: str) -> Locator:
    """Page on through a server-rendered table until the row shows."""
    while not row(page, text).count():
        follow(page, link(page, "Next"))
    return row(page, text)
