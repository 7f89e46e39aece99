"""Playing the server's side of recorded WebSockets."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice

from rapidfuzz import fuzz

from evoskill.model.recording import RECEIVED, Exchange, call_arguments
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.decode import reply_fields
from evoskill.model.requests.identity import may_be_counter
from evoskill.model.write import Write

Payload = str | bytes
_OF_A_SUBSCRIPTION = ("next", "data", "complete", "error")
_CONNECT = b"40"  # Socket.IO's request to join a namespace, and its reply
_MAX_PLACES = 200  # at which an id is looked for in one frame


def likeness(recorded: Iterable[tuple[str, str]], given: Iterable[tuple[str, str]]) -> float:
    """How alike the arguments of two calls are. A number is the same or not, a text by degrees."""
    then, now = dict(recorded), dict(given)

    def alike(a: str, b: str) -> float:
        if a == b:
            return 1
        is_generated = may_be_counter("", a) and may_be_counter("", b)
        return 0 if is_generated else fuzz.ratio(a, b) / 200

    shared = then.keys() & now.keys()
    return sum(alike(then[name], now[name]) for name in sorted(shared)) - len(then.keys() ^ now) / 2


@dataclass
class _Turn:
    """A frame that the page sent, and those that the server sent for it."""

    place: int
    sent: bytes
    write: Write
    frames: list[Exchange] = field(default_factory=list)
    answer: Exchange | None = None
    """The one of `frames` that repeats its id."""


class Conversation:
    """What was said on one recorded socket, to be said again to a page.

    `places` are those of its frames in `exchanges`. A frame that answers no id belongs to the
    latest frame that was sent before it, or to a later write that went by another way.
    """

    def __init__(self, exchanges: Sequence[Exchange], places: Sequence[int]) -> None:
        self._turns: list[_Turn] = []
        self._greeting: list[Exchange] = []
        self._pushed: dict[int, list[Exchange]] = {}
        self._taken: set[int] = set()
        self._refs: dict[str, str] = {}
        """By a recorded id, the one that the page has used in its place."""
        latest, own = self._greeting, set(places)
        unanswered: list[_Turn] = []
        for place in range(min(places), max(places) + 1):
            exchange = exchanges[place]
            if place not in own:
                if exchange.is_write:
                    latest = self._pushed[place] = []
            elif exchange.method == FRAME:
                turn = _Turn(place, exchange.body, Write.of(FRAME, exchange.url, {}, exchange.body))
                self._turns.append(turn)
                unanswered += [turn] if turn.write.awaits_answer else []
                latest = turn.frames
            elif exchange.method == RECEIVED:
                fields = reply_fields("", exchange.body) or {}
                if asker := next((t for t in unanswered if t.write.is_answered_by(fields)), None):
                    unanswered.remove(asker)
                    asker.answer = exchange
                    asker.frames.append(exchange)
                else:
                    cause = self._cause_of(exchange, fields)
                    (cause.frames if cause else latest).append(exchange)

    def _cause_of(self, frame: Exchange, fields: dict[str, str]) -> _Turn | None:
        """The turn to which a frame belongs by its protocol, whatever was sent in between."""
        earlier = self._turns[::-1]
        if fields.get("type") == "complete":  # graphql-ws sends it after the answer
            ended = {"id": fields.get("id", "")}
            return next((t for t in earlier if t.answer and t.write.is_answered_by(ended)), None)
        if "EIO=" in frame.url and frame.body.startswith(_CONNECT):
            return next((t for t in earlier if t.sent.startswith(_CONNECT) and not t.frames), None)
        return None

    def greeting(self) -> list[Payload]:
        return [frame.payload for frame in self._greeting]

    def after(self, place: int) -> list[Payload]:
        """What the server pushed once the write at this place had been made."""
        return [self._with_live_ids(frame.payload) for frame in self._pushed.pop(place, [])]

    def answer(self, write: Write, played: Callable[[int], None]) -> list[Payload] | None:
        """None if no such call was recorded. `played` is told the place of the one that was."""
        alike = [turn for turn in self._turns if turn.write.action == write.action]
        if not alike:
            return None
        fresh = [turn for turn in alike if turn.place not in self._taken]
        given = call_arguments(write)
        # Among equals, the first that is yet to come, or else the latest.
        turn = max([*fresh, *alike[::-1]], key=lambda t: likeness(call_arguments(t.write), given))
        self._taken.add(turn.place)
        played(turn.place)
        refs = zip(turn.write.decoded.calls, write.decoded.calls, strict=False)
        own = {then.ref: now.ref for then, now in refs if then.ref and now.ref}
        self._refs |= own
        return [
            self._as_answer(frame.payload, write, own)
            if frame is turn.answer
            else self._with_live_ids(frame.payload)
            for frame in turn.frames
        ]

    def _with_live_ids(self, payload: Payload) -> Payload:
        """Phoenix and graphql-ws go on using the id of the frame that joined or subscribed."""
        if all(then == now for then, now in self._refs.items()):
            return payload
        with suppress(ValueError, RecursionError):
            match json.loads(payload):
                case [str() | None as joined, str() | None as ref, str(), str(), _] as message:
                    ids = [self._refs.get(id_ or "", id_) for id_ in (joined, ref)]
                    return json.dumps([*ids, *message[2:]])
                case {"id": str(ref), "type": kind} as message if kind in _OF_A_SUBSCRIPTION:
                    return json.dumps(message | {"id": self._refs.get(ref, ref)})
        return payload

    def _as_answer(self, payload: Payload, write: Write, refs: dict[str, str]) -> Payload:
        """The id is wherever changing it makes the frame's own format take it for the answer."""
        text = self._with_live_ids(payload)
        text = text if isinstance(text, str) else text.decode(errors="replace")
        tries = (
            text[: found.start()] + now + text[found.start() + len(then) :]
            for then, now in refs.items()
            for found in islice(re.finditer(f"(?={re.escape(then)})", text), _MAX_PLACES)
        )
        for tried in chain([text], tries):
            if _answers(tried, write):
                return tried if isinstance(payload, str) else tried.encode()
        return payload


def _answers(text: str, write: Write) -> bool:
    return write.is_answered_by(reply_fields("", text.encode()) or {})
