"""One request: its library, its form, and the ways to answer it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from typing import Annotated, Any
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import Depends, HTTPException, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from evoskill.errors import NotFoundError
from evoskill.store.listings import Listings
from evoskill.store.store import Store
from evoskill.ui.guard import is_secret
from evoskill.ui.rendering import render
from evoskill.ui.site import Site

MAX_FORM_BYTES = 16_000
Number = Annotated[int, Query(ge=1, le=10**6)]
OptionalNumber = Annotated[int | None, Query(ge=1, le=10**6)]


class NoLibraryError(Exception):
    """There is none yet, which for a newcomer is no mistake."""


def stamp(*shown: object) -> str:
    """Stands for what a page shows, in the form that would change it."""
    return sha256(repr(shown).encode()).hexdigest()


class Visit:
    def __init__(self, request: Request, form: dict[str, str] | None = None) -> None:
        self._request, self.form = request, form or {}
        self._site: Site = request.app.state.site
        self.settings = self._site.settings

    @cached_property
    def store(self) -> Store:
        try:
            return self._site.store()
        except NotFoundError as error:
            raise NoLibraryError(str(error)) from None

    @cached_property
    def browsing(self) -> Listings:
        return Listings(self.store.database)

    def link(self, *path: object, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value})
        parts = "/".join(quote(str(part), safe="") for part in path)
        return f"{self._request.scope['root_path']}/{parts}{given and '?'}{given}"

    def relink(self, **query: object) -> str:
        """This page again, with those parts of its query changed."""
        path = self._request.scope["path"].split("/")[2:]
        return self.link(*path, **{**self._request.query_params, "done": None, **query})

    def page(self, template: str, /, **shown: Any) -> Response:
        notice = self._site.take_notice(self._request.query_params.get("done", ""))
        return self.bare_page(
            template, 200, waiting=self.browsing.waiting_requests(), notice=notice, **shown
        )

    def bare_page(self, template: str, status: int, /, **shown: Any) -> Response:
        """One that needs no library."""
        common = {
            "link": self.link, "relink": self.relink, "token": self._site.token,
            "frozen": self.settings.frozen, "waiting": 0, "notice": "",
        }  # fmt: skip
        return HTMLResponse(render(f"{template}.html", common | shown), status)

    @contextmanager
    def changing(self) -> Iterator[Store]:
        with self._site.changing:
            yield self.store

    def require_seen(self, present: str) -> None:
        """`present` is the stamp that the form's page would have now."""
        if self.form.get("seen") != present:
            raise HTTPException(
                409, "This has changed since you opened it. Load it again, and look once more."
            )

    def number(self, name: str) -> int | None:
        given = self.form.get(name, "")
        if given and not (given.isascii() and given.isdigit() and len(given) < 7):
            raise HTTPException(400, f"The form's {name} must be a number.")
        return int(given) if given else None

    def done(self, notice: str, *path: object) -> Response:
        return RedirectResponse(self.link(*path, done=self._site.leave_notice(notice)), 303)


async def _visit(request: Request) -> Visit:
    if request.method == "GET":
        return Visit(request)
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise HTTPException(413, f"A form may hold {MAX_FORM_BYTES:,} bytes at most.")
    form = dict(parse_qsl(body.decode(errors="replace")))
    site: Site = request.app.state.site
    if not is_secret(form.get("token", ""), site.token):
        raise HTTPException(403, "The form lacks this page's token. Load the page again.")
    if site.settings.frozen:
        raise HTTPException(403, "The library is frozen, so this page only shows it.")
    return Visit(request, form)


Visiting = Annotated[Visit, Depends(_visit)]
"""The only way from a route to the library, so that no change can miss the checks."""
