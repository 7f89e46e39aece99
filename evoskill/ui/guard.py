"""Who is answered at all.

Loopback is open to every user of the machine, and to every web page in their browsers. So each
address begins with a secret. A cookie would not do: browsers send it to all ports of a host.
"""

from collections.abc import Callable
from secrets import compare_digest, token_urlsafe
from time import monotonic

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_TICKET_SECONDS = 120
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
}


def is_secret(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(why: str) -> Response:
    return PlainTextResponse(f"{why} Open the address that `evoskill ui` printed.\n", 403)


class Guard:
    def __init__(self, app: ASGIApp, port: int, clock: Callable[[], float] = monotonic) -> None:
        self._app, self._clock = app, clock
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}
        self._ticket, self._ticket_ends = "", 0.0
        self.key = token_urlsafe(18)

    def ticket(self) -> str:
        """Stands for the key once, on a browser's command line, which other users can read."""
        self._ticket, self._ticket_ends = token_urlsafe(18), self._clock() + _TICKET_SECONDS
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._own_answer(scope) or self._app
        await answer({**scope, "root_path": f"/{self.key}"}, receive, send_guarded)

    def _own_answer(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if host not in self._hosts:  # as when a site has pointed its own name at 127.0.0.1
            return _refusal("This page does not answer under that host name.")
        reads = scope["method"] in ("GET", "HEAD")
        if origin != f"http://{host}" and not (reads and origin is None):
            return _refusal("This request did not come from the review page.")
        first, slash, _ = scope["path"].removeprefix("/").partition("/")
        if is_secret(first, self.key):
            return None if slash else RedirectResponse(f"/{self.key}/", 303)
        if self._clock() < self._ticket_ends and is_secret(first, self._ticket):
            self._ticket_ends = 0
            return RedirectResponse(f"/{self.key}/", 303)
        return _refusal("This address lacks the key, which is new at each start.")
