"""Serving a recording to a browser in place of the network."""

import base64
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from playwright.sync_api import Browser, CDPSession, Page, WebSocketRoute
from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from evoskill.model.recording import STORED, Exchange, call_arguments
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.names import COUNTER_NAME, TOKEN_NAME
from evoskill.model.urls import origin_of, path_of, path_pattern, query_of
from evoskill.model.write import Write
from evoskill.surfaces.browser import bridge, engine_io
from evoskill.surfaces.browser.handshake import Handshake, made_up
from evoskill.surfaces.browser.network import READ_METHODS
from evoskill.surfaces.browser.sent import Forms, body_in
from evoskill.surfaces.browser.socket_playback import Conversation, Payload, likeness
from evoskill.surfaces.browser.tabs import listen, undo
from evoskill.surfaces.browser.wire import PROBE

_CACHE_BUSTER = re.compile(r"[?&]\w{1,8}=(?:\d{10,}|0\.\d{8,})(?=&|$)")
# No worker runs against a recording, which has the replies as the page got them.
_NO_WORKER = """if (navigator.serviceWorker) {
  const worker = Object.assign(new EventTarget(), {state: 'activated', postMessage() {}});
  const registration = Object.assign(new EventTarget(), {active: worker, update: async () => {}});
  Object.defineProperties(navigator.serviceWorker, {
    controller: {value: worker}, ready: {value: Promise.resolve(registration)},
    register: {value: async () => registration, writable: true},
  });
}"""
_MOMENT = re.compile(r"\b1\d{9}(?:\d{3})?\b|\d{4}-\d\d-\d\d[T ][\d:.]+")
# A page may clear what it has stored, and a later document must not get it back.
_RESTORE = """states => {
  const state = states[origin];
  if (!state || document.cookie.includes('evoskill-restored=' + location.port + '.')) return;
  Object.assign(localStorage, state.local);
  Object.assign(sessionStorage, state.session);
  const cookies = {...state.cookies, 'evoskill-restored': location.port + '.'};
  for (const name in cookies) document.cookie = `${name}=${cookies[name] ?? ''}; path=/`;
}"""
_Say = Callable[[Payload], None]


def _key(method: str, url: str) -> tuple[str, ...]:
    if method in READ_METHODS:
        address = _CACHE_BUSTER.sub("", url.partition("#")[0])
        asked = (f"{k}={v}" for k, v in query_of(address).items() if not TOKEN_NAME.search(k))
        return method, origin_of(url), path_of(address), *sorted(asked)
    return method, origin_of(url), path_pattern(url)


def _without_counters(key: tuple[str, ...]) -> tuple[str, ...]:
    pairs = (pair.partition("=") for pair in key[3:])
    counts = ((k, v, v.isdigit() and COUNTER_NAME.fullmatch(f"?{k}")) for k, _, v in pairs)
    return *key[:3], *(name if is_count else f"{name}={value}" for name, value, is_count in counts)


def _is_near(recorded: str, asked: str) -> bool:
    if _MOMENT.sub("", recorded) == _MOMENT.sub("", asked):
        return True
    short, long = sorted((recorded, asked), key=len)
    start = Prefix.similarity(short, long)
    gap = long[start : start + len(long) - len(short)]
    is_typed_on = long.endswith(short[start:]) and short[:start].partition("=")[2]
    return bool(is_typed_on and gap) and not (gap.isdigit() and short.partition("=")[2].isdigit())


class Playback:
    """A page can differ before and after a write, so replies are given in their recorded order."""

    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        self._exchanges = list(engine_io.as_sockets(exchanges))
        self._stored = {e.url: json.loads(e.body) for e in exchanges if e.method == STORED}
        self._places: dict[tuple[str, ...], list[int]] = {}
        self._counted: dict[tuple[str, ...], list[int]] = {}
        self._sockets: dict[int, list[int]] = {}
        for place, exchange in enumerate(self._exchanges):
            if exchange.socket:
                self._sockets.setdefault(exchange.socket, []).append(place)
            else:
                key = _key(exchange.method, exchange.url)
                self._places.setdefault(key, []).append(place)
                self._counted.setdefault(_without_counters(key), []).append(place)
        self._handshake = Handshake()
        self._open: list[tuple[Conversation, _Say]] = []
        self._polled: list[tuple[Conversation, engine_io.Session]] = []
        self._served: set[int] = set()
        self._last_write = -1
        self.missing: list[str] = []
        """The pages and API calls that were asked for, and are not in the recording."""

    def reply(self, method: str, url: str, call: Write | None = None) -> Exchange | None:
        """`call` is the request, if it has a body."""
        key = _key(method, url)
        places = self._places.get(key) or self._counted.get(_without_counters(key), [])
        if method in READ_METHODS:
            places = places or self._asked_nearly(key) or self._signing_on_alike(method, url)
        else:
            places = self._called_most_alike(places, call)
        if not places:
            return None
        recorded = [self._exchanges[i] for i in places]
        is_read = all((e.action or e.arguments) and not e.is_write for e in recorded)
        if method in READ_METHODS or is_read:
            place = self._due(places)
        else:
            place = next((i for i in places if i not in self._served), places[-1])
        self._played(place)
        self._handshake.note(self._exchanges[place].url, url)
        return self._handshake.echoed(self._exchanges[place])

    def _signing_on_alike(self, method: str, url: str) -> list[int]:
        """The reads that differ only in what the page makes up for each sign-on."""
        if not (names := made_up(url).keys()):
            return []

        def rest(method: str, url: str) -> list[str]:
            return [part for part in _key(method, url) if part.partition("=")[0] not in names]

        asked = rest(method, url)
        return [
            place
            for place, e in enumerate(self._exchanges)
            if made_up(e.url).keys() == names and rest(e.method, e.url) == asked
        ]

    def _called_most_alike(self, places: list[int], call: Write | None) -> list[int]:
        """An old recording names no action and no arguments, and plays in order."""
        by_action = [i for i in places if call and self._exchanges[i].action == call.action]
        places = by_action or [i for i in places if not self._exchanges[i].action]
        given = call_arguments(call) if call else ()
        scores = {i: likeness(self._exchanges[i].arguments, given) for i in places}
        return [i for i in places if scores[i] == max(scores.values())]

    def _asked_nearly(self, key: tuple[str, ...]) -> list[int]:
        """The reads that differ only in the time, or in how much of a text had been typed."""
        near = [
            other
            for other in self._places
            if other[:3] == key[:3] and len(other) == len(key) and all(map(_is_near, other, key))
        ]
        best = max(near, key=lambda other: fuzz.ratio(" ".join(other), " ".join(key)), default=())
        return self._places.get(best, [])

    def _due(self, places: list[int]) -> int:
        """Of the places of one read, that which fits the writes made so far."""
        next_write = next(
            (i for i, e in enumerate(self._exchanges) if i > self._last_write and e.is_write),
            len(self._exchanges),
        )
        due = [i for i in places if self._last_write < i < next_write and i not in self._served]
        return due[0] if due else max((i for i in places if i < next_write), default=places[0])

    def _played(self, place: int) -> None:
        self._served.add(place)
        if self._exchanges[place].is_write:
            self._last_write = max(self._last_write, place)
            for conversation, say in self._open:
                for payload in conversation.after(place):
                    say(payload)

    @property
    def browser_options(self) -> dict[str, Any]:
        """For a context like the one in which the recording was made."""
        options: dict[str, Any] = {"service_workers": "block"}
        if first := next((state for state in self._stored.values() if state["size"]), None):
            options |= {"locale": first["locale"].partition("@")[0], "timezone_id": first["zone"]}
            if all(first["size"]):
                options["viewport"] = dict(zip(("width", "height"), first["size"], strict=True))
        return options

    def prepare(self, page: Page) -> None:
        """Give the page its storage and its sockets, which `serving` does not cover."""
        if self._stored:
            page.context.add_init_script(f"({_RESTORE})({json.dumps(self._stored)})")
        page.context.add_init_script(_NO_WORKER)
        if self._sockets:
            page.context.route_web_socket(re.compile(""), lambda route: self._connect(route))

    def _converse(self, url: str, say: _Say) -> Conversation | None:
        """Greet a new socket as the next recorded one to its address was greeted."""
        key = _key(FRAME, url)
        starts = {places[0]: places for places in self._sockets.values()}
        alike = [i for i in starts if _key(FRAME, self._exchanges[i].url) == key]
        if not alike:
            self.missing.append(f"{FRAME} {url}")
            return None
        start = self._due(alike)
        self._served.add(start)
        conversation = Conversation(self._exchanges, starts[start])
        self._open.append((conversation, say))
        for payload in conversation.greeting():
            say(payload)
        return conversation

    def _answer_frame(self, conversation: Conversation, write: Write, say: _Say) -> None:
        payloads = conversation.answer(write, self._played)
        if payloads is None and write.awaits_answer:
            self.missing.append(str(write))
        for payload in payloads or ():
            say(payload)

    def _polling_session(self, url: str) -> tuple[Conversation, engine_io.Session] | None:
        sid = query_of(url).get("sid")
        return next((pair for pair in reversed(self._polled) if pair[1].id == sid), None)

    def _connect(self, route: WebSocketRoute) -> None:
        url = route.url.replace("ws", "http", 1)
        conversation, session = self._polling_session(url) or (
            self._converse(url, route.send),
            None,
        )

        def heard(payload: Payload) -> None:
            if conversation and not (session and session.moves(payload, route.send)):
                body = payload.encode(errors="replace") if isinstance(payload, str) else payload
                self._answer_frame(conversation, Write.of(FRAME, url, {}, body), route.send)

        route.on_message(heard)

    def _poll(self, request: dict[str, Any], answer: Callable[[str], None]) -> bool:
        """Whether it belongs to a recorded Engine.IO session. It may then be answered later."""
        url = request["url"]
        if "sid" not in query_of(url):
            session = engine_io.Session()
            if conversation := self._converse(url, session.say):
                self._polled.append((conversation, session))
                session.poll(answer)
            return conversation is not None
        if not (known := self._polling_session(url)):
            return False
        conversation, session = known
        if request["method"] == "GET":
            session.poll(answer)
        else:
            answer("ok")
            for write in engine_io.posted(url, body_in(request) or b""):
                self._answer_frame(conversation, write, session.say)
        return True

    @contextmanager
    def serving(self, browser: Browser) -> Iterator[None]:
        """For the whole browser, which unlike a page's routes also covers redirects and pop-ups."""
        session = browser.new_browser_cdp_session()
        with ExitStack() as stack:
            undo(stack, session.detach)
            listen(stack, session, "Fetch.requestPaused", partial(self._serve, session))
            session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
            yield

    def _serve(self, session: CDPSession, event: dict[str, Any]) -> None:
        request = event["request"]
        method, url = request["method"], request["url"]

        def fulfil(exchange: Exchange, body: bytes) -> None:
            response = {"requestId": event["requestId"], **_response(request, exchange, body)}
            session.send("Fetch.fulfillRequest", response)

        def say(text: str) -> None:
            polled = Exchange(method, url, 200, "text/plain")
            bridge.soon(session, partial(fulfil, polled, text.encode()))

        if method != "OPTIONS" and engine_io.is_polling(url) and self._poll(request, say):
            return
        write = Forms().write_of(method, url, request["headers"], body_in(request), False)
        if exchange := self.reply(method, url, write):
            fulfil(exchange, _body_for(write, exchange))
        elif method == "OPTIONS" or PROBE in url:
            fulfil(Exchange(method, url, 204), b"")
        else:
            if event["resourceType"] in ("Document", "XHR", "Script"):
                self.missing.append(f"{method} {url}")
            fulfil(Exchange(method, url, 404), b"Not in the recording")


def _body_for(write: Write, exchange: Exchange) -> bytes:
    """The recorded body in its page's charset, or with the id of the JSON-RPC call it answers."""
    if exchange.codec != "utf-8":
        return exchange.body.decode(errors="replace").encode(exchange.codec, "xmlcharrefreplace")
    if write.awaits_answer and "id" in write.fields:
        with suppress(ValueError, TypeError, KeyError):
            answer, ref = json.loads(exchange.body), write.fields["id"]
            return json.dumps(answer | {"id": type(answer["id"])(ref)}).encode()
    return exchange.body


def _response(request: dict[str, Any], exchange: Exchange, body: bytes) -> dict[str, Any]:
    asked = {name.lower(): value for name, value in request["headers"].items()}
    # Playwright joins repeated headers with line breaks, and CDP takes none.
    headers = {name: value.replace("\n", ", ") for name, value in exchange.headers}
    headers |= {
        "Cache-Control": "no-store",
        "Access-Control-Allow-Origin": asked.get("origin", "*"),
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Headers": asked.get("access-control-request-headers", "*"),
        "Access-Control-Allow-Methods": asked.get("access-control-request-method", "*"),
        "Access-Control-Expose-Headers": ", ".join(headers),
    }
    if kind := exchange.content_type.partition(";")[0]:
        headers["Content-Type"] = (
            f"{kind}; charset={exchange.charset}" if exchange.is_text else kind
        )
    if exchange.location:
        headers["location"] = exchange.location
    return {
        "responseCode": 200 if exchange.status == 304 else exchange.status,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(body).decode(),
    }
