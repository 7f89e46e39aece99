"""Ending a replay whose page no longer answers."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page

from evoskill.surfaces.browser import bridge


@contextmanager
def closed_after(page: Page, seconds: float) -> Iterator[None]:
    """Close the page's context if the block takes longer, which ends any call that waits on it."""
    timer = asyncio.get_running_loop().call_later(seconds, bridge.soon, page, page.context.close)
    try:
        yield
    finally:
        timer.cancel()
