"""What the demonstrations share."""

from collections.abc import Callable

from playwright.sync_api import Locator, Page

MOST_PAGES = 20


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def link(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("link", name=name, exact=True)


def load(control: Locator) -> None:
    """Click the control, and wait for the page that this leads to."""
    with control.page.expect_navigation():
        control.click()


def leaf_to(wanted: Locator, turn: Callable[[], object]) -> Locator:
    """Turn the pages of a list until `wanted` is on one. `turn` waits for the next page."""
    for _ in range(MOST_PAGES):
        if wanted.count():
            return wanted
        turn()
    raise LookupError(f"No page of the list has {wanted}")
