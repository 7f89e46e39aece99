"""The domain allow-list of live runs."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

from playwright.sync_api import BrowserContext, Error, Route

from evoskill.surfaces.browser.tabs import undo


class Fence:
    def __init__(self, domains: Sequence[str]) -> None:
        hosts = []
        for domain in domains:
            host = (urlsplit(domain).netloc or domain).lower().removeprefix("*.").strip("./")
            port = "" if re.search(r":\d+$", host) else r"(?::\d+)?"
            hosts.append(rf"(?:[^/@?#]*\.)?{re.escape(host)}{port}")
        outside = rf"^https?://(?!(?:{'|'.join(hosts)})(?:[/?#]|$))"
        self._outside = re.compile(outside, re.I) if hosts else None

    def permits(self, url: str) -> bool:
        if self._outside is None:
            return True
        return not self._outside.match(url) and url.startswith(("http", "about:", "data:", "blob:"))

    def enforce(
        self, stack: ExitStack, context: BrowserContext, tell: Callable[[str], None]
    ) -> None:
        """Playwright's driver matches the pattern, so allowed requests never wait on Python."""

        def refuse(route: Route) -> None:
            is_page = route.request.is_navigation_request()
            if is_page or route.request.method != "GET":
                tell(route.request.url)
            with suppress(Error):
                route.abort("aborted" if route.request.method == "GET" else "blockedbyclient")

        if self._outside is not None:
            undo(stack, context.route(self._outside, refuse).close)
