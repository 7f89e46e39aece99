"""One request: its library, its form, and the ways to answer it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from typing import Annotated, Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import Depends, HTTPException, Query, Request
from fastapi.datastructures import URL
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from evoskill.errors import InputError, NotFoundError
from evoskill.model.decision_record import DecisionRecord
from evoskill.runtime.lifecycle.decisions import Deciding, deciding
from evoskill.store.listings import Listings
from evoskill.store.store import Store
from evoskill.ui.guard import is_secret
from evoskill.ui.rendering import render
from evoskill.ui.site import Site

MAX_FORM_BYTES = 16_000
_RECENT_DECISIONS = 50
_CHANGED = "This has changed since you opened it. Load it again, and look once more."
Number = Annotated[int, Query(ge=1, le=10**6)]
OptionalNumber = Annotated[int | None, Query(ge=1, le=10**6)]


class NoLibraryError(Exception):
    """There is none yet, which for a newcomer is no mistake."""


class AlreadyDone(Exception):
    """The same form has been taken before, as after a double click."""

    def __init__(self, answer: Response) -> None:
        self.answer = answer


class Foresight(NamedTuple):
    """What a change would do, for its form."""

    consequences: list[str]
    refusal: str = ""
    field: str = ""
    moves: str = ""
    """The value of the form's `field`."""


def stamp(*shown: object) -> str:
    """Stands for what a page shows, in the form that would change it."""
    return sha256(repr(shown).encode()).hexdigest()


class Visit:
    def __init__(self, request: Request, form: dict[str, str] | None = None) -> None:
        self._request, self.form = request, form or {}
        self._site: Site = request.app.state.site
        self.settings = self._site.settings
        self.decision = Deciding()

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

    def subject_link(self) -> str:
        """The page of the run, skill, request or change that this form is about."""
        path = self._request.scope["path"].split("/")[2:]
        return self.link(*path[: 1 if path[0] in ("learn", "duplicates") else 2])

    def page(self, template: str, /, **shown: Any) -> Response:
        notice, change = self._site.take_notice(self._request.query_params.get("done", ""))
        return self.bare_page(
            template, 200, waiting=self.browsing.waiting_requests(), notice=notice,
            change=self.store.decisions.get(change) if change else None, **shown,
        )  # fmt: skip

    def bare_page(self, template: str, status: int, /, **shown: Any) -> Response:
        """One that needs no library."""
        common = {
            "link": self.link, "relink": self.relink, "token": self._site.token,
            "frozen": self.settings.frozen, "waiting": 0, "notice": "", "change": None,
        }  # fmt: skip
        return HTMLResponse(render(f"{template}.html", common | shown), status)

    def foresee(self, action: str, change: Callable[[], object]) -> Foresight:
        """Try a change, and take it back. `action` is the last part of its form's address."""
        if self.settings.frozen:
            return Foresight([])
        try:
            with deciding(self.store, dry_run=True) as decision:
                change()
        except InputError as error:
            return Foresight([], refusal=str(error))
        moves = " ".join(["-", *sorted(decision.moves)])  # an empty field would not arrive
        return Foresight(decision.consequences, "", f"foreseen:{action}:{stamp(moves)[:8]}", moves)

    @contextmanager
    def changing(self) -> Iterator[Store]:
        """One decision, made only if it moves no skill but as the form's page foretold."""
        path = self._request.scope["path"].split("/")[2:]
        form = stamp(path, sorted(pair for pair in self.form.items() if pair[0] != "token"))
        with self.store.database.transaction():
            if earlier := self._earlier(form):
                raise AlreadyDone(self._answer_again(earlier))
            with deciding(self.store) as self.decision:
                self.decision.form = form
                yield self.store
            prefix = f"foreseen:{path[-1]}:"
            foreseen = " ".join(v for k, v in self.form.items() if k.startswith(prefix))
            if foreseen and not self.decision.moves <= set(foreseen.split()):
                raise HTTPException(409, _CHANGED)

    def _earlier(self, form: str) -> DecisionRecord | None:
        """The decision that this very form made, if all still stands as it left it."""
        touched: set[str] = set()
        for record in self.store.decisions.listing(_RECENT_DECISIONS):
            if record.form == form:
                moved = record.after.without(self.store.decisions.snapshot()).skills
                return None if record.undone_at or moved or record.touched & touched else record
            touched |= set() if record.undone_at else record.touched
        return None

    def _answer_again(self, record: DecisionRecord) -> Response:
        address = self._site.led_to.get(record.id)
        notice = record.summary if address else f"{record.who} has just done that. {record.summary}"
        done = self._site.leave_notice(notice, record.id)
        url = URL(address or self.link("changes")).include_query_params(done=done)
        return RedirectResponse(url, 303)

    def require_seen(self, present: str) -> None:
        """`present` is the stamp that the form's page would have now."""
        if self.form.get("seen") != present:
            raise HTTPException(409, _CHANGED)

    def number(self, name: str) -> int | None:
        given = self.form.get(name, "")
        if given and not (given.isascii() and given.isdigit() and len(given) < 7):
            raise HTTPException(400, f"The form's {name} must be a number.")
        return int(given) if given else None

    def done(self, notice: str, *path: object, **query: object) -> Response:
        record = self.decision.record
        done = self._site.leave_notice(notice, record.id if record else "")
        address = self.link(*path, done=done, **query)
        if record:
            self._site.note_answer(record.id, address)
        return RedirectResponse(address, 303)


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
