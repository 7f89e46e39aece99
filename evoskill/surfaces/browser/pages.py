"""A fresh page for one run, in a browser that evoskill has started."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from playwright.sync_api import Error, Page

from evoskill.surfaces.browser.host import Host
from evoskill.surfaces.browser.launch import new_context


@contextmanager
def open_page(host: Host, options: Mapping[str, Any], agent: object = None) -> Iterator[Page]:
    """`options` are those of `new_context`, and `agent` is who will use the page."""
    context = new_context(host.browser(), options)
    try:
        yield context.new_page()
    finally:
        with suppress(Error):
            context.close()
