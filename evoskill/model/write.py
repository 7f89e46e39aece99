"""Requests that may change something, as seen and as a skill declares them."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Literal

from pydantic import Field

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.base import Data, new_id
from evoskill.model.requests import identity as identities
from evoskill.model.requests import names
from evoskill.model.requests.body import INSIDE, Fields, read_body
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.decode import Decoded, decode, kept_headers
from evoskill.model.requests.encodings import Encoding, carries
from evoskill.model.requests.reply import Reply, ReplyShape
from evoskill.model.requests.result import of_status
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.model.urls import path_fits, path_of

PRESS = "PRESS"
"""The method of an input on the desktop that may write. Its path names the control."""
Outcome = Literal["pending", "accepted", "refused", "unknown", "blocked"]
Sign = Literal[
    "", "setting", "protocol", "name", "learned", "load", "beacon", "outside", "timer", "optional",
    "commit",
]  # fmt: skip
"""Why a request has its role. `runtime/writes/roles.py` explains each."""
Codes = Mapping[str, Collection[str]]
"""By the text of a choice that a skill has made, the values that the page gives it."""

_Pairs = tuple[tuple[str, str], ...]


@lru_cache(maxsize=64)
def _decoded(method: str, path: str, fields: _Pairs, headers: _Pairs) -> Decoded:
    return decode(method, path, dict(fields), dict(headers))


class Write(Data):
    """A request or a frame that may have changed something, and what became of it."""

    id: str = Field(default_factory=new_id)
    method: str
    url: str
    fields: dict[str, str] = {}
    headers: dict[str, str] = {}
    """Only those that say what it does."""
    truncated: bool = False
    """Its body is past a limit, so that a part of it has not been read."""
    by_driver: bool = False
    """A script that was evaluated from outside set it off, and not the page by itself."""
    background: bool = False
    """It is a lookup."""
    sign: Sign = ""
    kind: str = ""
    """Equal for requests that do the same sort of thing. The firewall sets it."""
    repeat_key: str = ""
    """Equal for requests that differ at most in a counter. The firewall sets it."""
    entry_key: str = ""
    """Equal for requests that do one thing with the same entries. Empty if it has none."""
    reply: Reply | None = None
    outcome: Outcome = "pending"

    @classmethod
    def of(
        cls, method: str, url: str, headers: Fields, body: bytes, charset: str = "utf-8"
    ) -> "Write":
        """From a request as it is sent. `charset` is that of the form, if a form sent it."""
        content_type = next((v for k, v in headers.items() if k.lower() == "content-type"), "")
        fields, truncated = read_body(url, content_type, body, charset)
        return cls(
            method=method, url=url, fields=fields, headers=kept_headers(headers),
            truncated=truncated,
        )  # fmt: skip

    @property
    def decoded(self) -> Decoded:
        pairs = tuple(self.fields.items()), tuple(self.headers.items())
        return _decoded(self.method, path_of(self.url), *pairs)

    @property
    def is_partial(self) -> bool:
        """Whether it is too large or too deep to be read whole."""
        return self.truncated or self.decoded.truncated

    @property
    def operation(self) -> str:
        """What its format says that it does."""
        return ", ".join(filter(None, (call.operation for call in self.decoded.writing)))

    @property
    def arguments(self) -> dict[str, str]:
        """What its calls are given, without tokens. A document in a field is given by its parts."""
        given = identities.without_masked(self.decoded.arguments)
        documents = {name.rpartition(INSIDE)[0] for name in given if INSIDE in name}
        return {name: value for name, value in given.items() if name not in documents}

    @property
    def data(self) -> dict[str, str]:
        """The fields without the tokens that change from one page load to the next."""
        return identities.without_tokens(self.fields)

    @property
    def signature(self) -> str:
        """A coarser `kind`, which released skills and approvals hold."""
        return identities.signature(self.method, self.url, self.fields)

    @property
    def digest(self) -> str:
        """A stricter `repeat_key`, which released journals hold."""
        return identities.digest(self.method, self.url, self.fields)

    @property
    def journal_keys(self) -> str:
        """What the journal knows a repeat of it by, with spaces between."""
        return f"{self.digest} {self.repeat_key} {self.entry_key}".strip()

    @property
    def identity(self) -> str:
        """What a skill knows this kind of request by."""
        return self.kind or self.signature

    def is_among(self, known: Collection[str]) -> bool:
        return bool(known) and (self.kind in known or self.signature in known)

    @property
    def action(self) -> str:
        """The names of what it does, for a person: "order.approve"."""
        said = [
            name
            for call in self.decoded.writing
            for name in (call.words or call.operation, *names.selectors(call.arguments).values())
        ]
        return " ".join(dict.fromkeys(filter(None, said)))

    @property
    def call_names(self) -> list[list[str]]:
        """For each call that may write, all that names it."""
        return [
            [*filter(None, (call.operation, call.words, *names.selectors(call.arguments).values()))]
            for call in self.decoded.writing
        ]

    @property
    def wording(self) -> str:
        """The words of the request that say what it does."""
        deeper = (v for k, v in self.fields.items() if identities.OPERATION_NAME.search(k))
        return " ".join([self.method, path_of(self.url), self.action, *deeper])

    @property
    def only_reads(self) -> bool:
        """Whether its protocol says that it changes nothing, as of a GraphQL query."""
        return all(call.reads for call in self.decoded.calls) and not self.is_partial

    @property
    def got_bare_page(self) -> bool:
        """A 200 with no data: what a confirmation page or a refused form comes as."""
        return self.reply is not None and self.reply.status == 200 and self.reply.fields is None

    @property
    def awaits_answer(self) -> bool:
        """For a frame: whether it has an id, which the frame that answers it repeats."""
        return any(call.ref for call in self.decoded.writing)

    def is_answered_by(self, frame: Fields) -> bool:
        decoded = self.decoded
        return any(call.ref and decoded.format.answers(call, frame) for call in decoded.writing)

    def answered(self, reply: Reply | None) -> "Write":
        """With the outcome that the reply shows by itself. A skill's `ReplyShape` asks more."""
        if reply is None:
            return self.but(reply=None, outcome="unknown")
        outcome, by_body = of_status(reply.status).outcome, self.decoded.result(reply.fields or {})
        if outcome == "accepted" and reply.fields:
            made = reply.status == 201 and by_body.outcome == "refused"
            outcome = "unknown" if made else by_body.outcome
        complaint = by_body.complaint if reply.fields else ""
        own = reply.fields and self.decoded.format.own(self.decoded.calls, reply.fields)
        return self.but(reply=reply.but(fields=own, complaint=complaint), outcome=outcome)

    def __str__(self) -> str:
        return _worded(self.method, path_of(self.url), "" if self.method == PRESS else self.action)


class WriteSpec(Data):
    """A commit: a write that a step must make, once. Its texts are templates."""

    method: str
    path: str
    operation: str | None = None
    """What the request's format must say that it does. None leaves that open."""
    fields: dict[str, str] = {}
    """By name, what it must carry. A name may hold a slot too, and `{#}` is any index."""
    encodings: dict[str, Encoding] = {}
    """For a field that does not carry its value as plain text, how it does."""
    untraced: list[str] = []
    """The entries that could not be found in it. Only the screen vouches for those."""
    partial: bool = False
    """It may be too large or too deep to be read whole, as it was when it was learned."""
    reply: ReplyShape | None = None
    binds: dict[str, str] = {}
    """By slot, the field of the reply that fills it for later steps."""
    removes: bool = False
    """The record left its list afterwards, so a later read that lacks it shows the write made."""
    reread: float = 0
    """Seconds after which the page read its data again, and so might take back what it showed."""

    def addresses(self, write: Write, values: Values) -> bool:
        return write.method == self.method and path_fits(self.path, write.url, values)

    def is_like(self, write: Write) -> bool:
        """Whether it is this kind of write, with any values."""
        if write.method != self.method or not path_fits(template.forget(self.path), write.url, {}):
            return False
        if self.operation and not template.matches(
            template.forget(self.operation), write.operation, {}
        ):
            return False
        if self.method == "GET" and not self.fields.keys() <= write.fields.keys():
            return False  # the page itself may have the same path
        fixed = {k: v for k, v in self.selectors.items() if not template.has_slots(v)}
        return all(write.decoded.fields.get(name) == value for name, value in fixed.items())

    @property
    def selectors(self) -> dict[str, str]:
        """The fields that choose what is done."""
        deeper = {k: v for k, v in self.fields.items() if identities.OPERATION_NAME.search(k)}
        return names.selectors(self.fields) | deeper

    @property
    def action(self) -> str:
        """The names of what it does, for a person."""
        said = [self.operation or "", *self.selectors.values()]
        return template.show(" ".join(dict.fromkeys(filter(None, said))))

    def mismatch(self, write: Write, values: Values, codes: Codes | None = None) -> str:
        """The first way in which the write is not this one, in words."""
        if self.operation is not None:
            if not template.matches(self.operation, write.operation, values):
                wanted, seen = template.show(self.operation, values), write.operation
                return f"expected the operation {quote(wanted)}, saw {quote(seen)}"
            if write.is_partial and not self.partial:
                return "is too large or too deep to be checked"
        sent = write.decoded.fields
        for name, text in self.fields.items():
            found = list(_named(name, sent, values))
            for wanted in _wanted(name, text, values):
                if not _holds(wanted, found, self.encodings.get(name, ""), values, codes or {}):
                    seen = quote(found[0]) if found else "nothing"
                    shown = name if name in sent else template.show(name, values)
                    return f"expected {shown} = {quote(template.show(wanted, values))}, saw {seen}"
        return ""

    def carrying(self, fields: dict[str, str]) -> "WriteSpec":
        """With these fields in place of its own."""
        kept = {name: how for name, how in self.encodings.items() if name in fields}
        return self.but(fields=fields, encodings=kept)

    def matches(self, write: Write, values: Values, codes: Codes | None = None) -> bool:
        return self.addresses(write, values) and not self.mismatch(write, values, codes)

    def bound_by(self, reply: Reply) -> dict[str, str]:
        """The values that the reply gives for later steps."""
        given = keys_in(reply)
        return {slot: given[field] for slot, field in self.binds.items() if field in given}

    def __str__(self) -> str:
        action = "" if self.method == PRESS else self.action
        return _worded(self.method, template.show(self.path), action)


def keys_in(reply: Reply) -> dict[str, str]:
    """Where a reply may give a key: its fields, and `/1`, `/2` for the path that it leads to."""
    segments = path_of(reply.location).split("/") if reply.location else []
    return {f"/{i}": text for i, text in enumerate(segments) if text} | (reply.fields or {})


def _named(name: str, sent: Fields, values: Values) -> Iterator[str]:
    """The texts of the fields that a declared name stands for."""
    if name in sent:
        yield sent[name]
    elif template.has_slots(name):
        # The first of a form's repeated fields has no index.
        yield from (
            text
            for key, text in sent.items()
            if template.matches(name, key, values) or template.matches(name, f"{key}.0", values)
        )


def _wanted(name: str, text: str, values: Values) -> list[str]:
    """The templates that a declared field stands for: one for each item, if it is a list."""
    slot = min(template.names(text), default="")
    if template.ID not in name or text != template.slot(slot):
        return [text]
    items = [template.slot(key) for key in values if key.rpartition(".")[0] == slot]
    return items or ([] if wording.NO_ITEMS.fullmatch(values.get(slot, "")) else [text])


def _holds(wanted: str, found: list[str], encoding: str, values: Values, codes: Codes) -> bool:
    if encoding == "off":
        return all(carries(wanted, text, values, encoding) for text in found)
    if encoding == "option":
        known = [codes[c] for c in template.show(wanted, values).split("\n") if c in codes]
        return bool(found) and all(any(code in found for code in own) for own in known)
    return any(carries(wanted, text, values, encoding) for text in found)


def _worded(method: str, path: str, action: str) -> str:
    if method == PRESS:
        return f"the press of {quote(path[1:])}"
    address = f"a frame to {path}" if method == FRAME else f"{method} {path}"
    return f"{address} ({quote(action)[1:-1]})" if action else address
