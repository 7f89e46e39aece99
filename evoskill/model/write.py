"""Requests that change something, as seen and as a skill declares them."""

import re
from hashlib import sha256
from typing import Literal

from pydantic import Field

from evoskill.model import template, wording
from evoskill.model.base import Data, new_id
from evoskill.model.spelling import same_entry
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.model.urls import origin_of, path_fits, path_of, path_pattern

PRESS = "PRESS"
"""The method of an input on the desktop that may write. Its path names the control."""
Outcome = Literal["pending", "accepted", "refused", "unknown", "blocked"]

TOKEN_NAME = re.compile(
    r"csrf|xsrf|token|nonce|authenticity|session_?id|signature|api[_-]?key|secret|authorization"
    r"|viewstate|eventvalidation|jwt|credential",
    re.I,
)
OPERATION_NAME = re.compile(r"(?:^|\.)[_?]?(?:action|op|operation(?:name)?|method|verb|cmd)$", re.I)
# "log", "track" and "collect" are also business verbs, and count only at the top of a site.
_TELEMETRY = re.compile(
    r"^(?:/[^/\d]+|/v\d+)*/(?:metrics|analytics|telemetry|beacon|heartbeat|keep-?alive|rum|vitals"
    r"|csp-reports?)/?$|^(?:/(?!api/)[^/\d]+)?/(?:log|track|collect|ping)/?$|/\d+/envelope/?$",
    re.I,
)
_VERDICT_KEY = re.compile(r"(?:^|\.)(?:ok|success|status|result|code|errcode|saved)$", re.I)
_FLAG_KEY = re.compile(
    r"ok|(?:is_?)?success(?:ful)?|succeeded|status|(?:status|result|ret|err(?:or)?)_?code|errno|ret",
    re.I,
)
_SUCCESS = re.compile(r"ok|success(?:ful)?|succeeded|成功", re.I)
_WRAPPED_VERDICT = re.compile(r"d|data|(?:result|response|data|d)\.(?:status|result)", re.I)
_ERROR_TEXT_KEY = re.compile(r"err(?:or)?_?(?:msg|message|text|info|desc(?:ription)?)", re.I)
_UNNAMED = re.compile(r"(?:body)?(?:\.\d+)?")
_BATCHED = re.compile(r"^(GET|HEAD|POST|PUT|PATCH|MERGE|DELETE) \S+ HTTP/", re.M)
_ERROR_KEY = re.compile(
    r"(?:(?:^|\.)(?:err|exception|fault)|errors?|error_?message|violations)(?:\.|$)", re.I
)
_NOW = re.compile(r"1\d{9}(?:\d{3}|\.\d+)?|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d.*")
_ONCE = re.compile(r"idempoten|(?:request|client|mutation|trace|correlation)[_-]?id|^\?_$", re.I)
# A selection follows the brace. In JSON a quotation mark or the closing brace does.
_QUERY = re.compile(r"(?:\s|#[^\n]*\n)*(?:(?:query|fragment)\b[^{]*)?\{\s*[A-Za-z_.#]")
_USUAL_VERDICT = re.compile(r"[A-Za-z_]{1,12}|0|20\d")
_NOTHING = ("", "null", "false", "0", "[]", "{}")
_BAD_VERDICTS = ("false", "error", "fail", "failed", "failure", "invalid", "denied", "refused")


def _is_outer(key: str) -> bool:
    parts = key.rstrip(".").split(".")
    return len(parts) <= 4 and not any(part.isdigit() for part in parts[1:])


class Reply(Data):
    status: int
    location: str = ""
    fields: dict[str, str] | None = None
    """The flattened body, where that was JSON."""
    drawn: bool = False
    """It stands for a desktop application that went on working, which proves no more than a 200."""

    @property
    def message(self) -> str:
        """The reply's words, where nothing else in it says how the write went."""
        fields = self.fields or {}
        said = any(map(_USUAL_VERDICT.fullmatch, self.verdicts.values()))
        if self.status != 200 or said or "id" in fields:
            return ""
        return next((fields[key] for key in ("message", "msg", "detail") if key in fields), "")

    @property
    def complaint(self) -> str:
        """What the body says went wrong, if it does. The records of a list speak for themselves."""
        errors = [
            value
            for key, value in (self.fields or {}).items()
            if (found := _ERROR_KEY.search(key))
            and value not in _NOTHING
            and _is_outer(key[: found.end()])
        ]
        denials = [f"{k}: {v}" for k, v in self.verdicts.items() if v.lower() in _BAD_VERDICTS]
        said = [self.message] if wording.ERROR.search(self.message) else []
        return next(iter(errors + denials + said), "")

    @property
    def verdicts(self) -> dict[str, str]:
        """In a record that is sent back, `status` is data, and only a yes or no counts."""
        fields = self.fields or {}
        is_record = self.status == 201 or "id" in fields
        is_envelope = not fields.keys().isdisjoint(("message", "msg"))

        def counts(key: str, value: str) -> object:
            if "." in key or is_record:
                return value in ("true", "false")
            # Each application has its own number for success, such as 1 or 20000.
            own_code = is_envelope and re.fullmatch(r"-?\d{1,6}", value)
            return own_code or _USUAL_VERDICT.fullmatch(value)

        told = ((k, v) for k, v in fields.items() if _VERDICT_KEY.search(k) and _is_outer(k))
        return {key: value for key, value in told if counts(key, value)}

    @property
    def flags(self) -> dict[str, str]:
        """Fields that may tell the outcome in the application's own code, such as `success: 1`."""

        def is_flag(key: str, value: str) -> object:
            if value in ("true", "false"):
                return key in ("data", "d") or _FLAG_KEY.fullmatch(key)
            if _SUCCESS.fullmatch(value):
                return _WRAPPED_VERDICT.fullmatch(key)
            if value in ("", "null"):
                return _ERROR_TEXT_KEY.fullmatch(key)
            return _FLAG_KEY.fullmatch(key) and re.fullmatch(r"-?\d{1,6}", value)

        fields = self.fields or {}
        is_record = self.status == 201 or "id" in fields
        return {} if is_record else {k: v for k, v in fields.items() if is_flag(k, v)}

    def __str__(self) -> str:
        if self.drawn:
            return "a screen"
        detail = self.complaint or (self.location and f"to {path_of(self.location)}")
        return f"{self.status} {quote(detail)}" if detail else str(self.status)


class Write(Data):
    """A request that may have changed something, and what became of it."""

    id: str = Field(default_factory=new_id)
    method: str
    url: str
    fields: dict[str, str] = {}
    background: bool = False
    reply: Reply | None = None
    outcome: Outcome = "pending"

    @property
    def _unnamed(self) -> str:
        """A body that has no fields: XML, a batch of requests, or an application's own format."""
        body = {name: value for name, value in self.fields.items() if not name.startswith("?")}
        return "\n".join(body.values()) if all(map(_UNNAMED.fullmatch, body)) else ""

    @property
    def _operations(self) -> list[str]:
        named = [v for k, v in self.fields.items() if OPERATION_NAME.search(k)]
        return named + _BATCHED.findall(self._unnamed)

    @property
    def signature(self) -> str:
        """Equal for requests of one kind, even where an application has a single endpoint."""
        names = {re.sub(r"\d+", "", name.partition(".")[0]) for name in self.data}
        names |= _vocabulary(self._unnamed)
        said = (sorted(set(self._operations)), sorted(names))
        kind = sha256(repr(said).encode()).hexdigest()[:8]
        return f"{self.method} {path_pattern(self.url)} {kind}"

    @property
    def data(self) -> dict[str, str]:
        """The fields without the tokens that change from one page load to the next."""
        return {k: v for k, v in self.fields.items() if not TOKEN_NAME.search(k)}

    @property
    def digest(self) -> str:
        """Equal for two requests that would do the same thing."""
        lasting = {k: v for k, v in self.data.items() if not (_NOW.fullmatch(v) or _ONCE.search(k))}
        said = (self.method, origin_of(self.url), path_of(self.url), sorted(lasting.items()))
        return sha256(repr(said).encode()).hexdigest()[:24]

    @property
    def wording(self) -> str:
        """The words of the request that say what it does."""
        return " ".join([self.method, path_of(self.url), *self._operations])

    @property
    def only_reads(self) -> bool:
        """A GraphQL query or a batch of GETs travels by POST, and changes nothing."""
        if batched := set(_BATCHED.findall(self._unnamed)):
            # Any text may look like a request, so the address has to say it too.
            return path_of(self.url).endswith("batch") and batched <= {"GET", "HEAD"}
        documents = [v for k, v in self.fields.items() if re.fullmatch(r"(\d+\.)?query", k)]
        reads = (_QUERY.match(text) and not re.search(r"\bmutation\b", text) for text in documents)
        return self.method == "POST" and bool(documents) and all(reads)

    @property
    def looks_like_telemetry(self) -> bool:
        return self.method == "POST" and _TELEMETRY.search(path_of(self.url)) is not None

    @property
    def got_bare_page(self) -> bool:
        """A 200 with no data: what a confirmation page or a refused form comes as."""
        return self.reply is not None and self.reply.status == 200 and self.reply.fields is None

    def answered(self, reply: Reply | None) -> "Write":
        """With the outcome that the reply shows by itself. A skill's `ReplyShape` asks more."""
        outcome: Outcome = "accepted"
        if reply and reply.fields:  # what merely echoes the request is no verdict on it
            echoes = {k: "" for k, v in reply.fields.items() if self.fields.get(k) == v}
            reply = reply.but(fields=reply.fields | echoes)
        if reply is None or reply.status >= 500 or reply.status == 408:
            outcome = "unknown"
        elif reply.status >= 400 or reply.complaint:
            outcome = "refused"
        return self.but(reply=reply, outcome=outcome)

    def __str__(self) -> str:
        return _worded(self.method, path_of(self.url))


class ReplyShape(Data):
    """What an accepted reply looked like."""

    status: int
    location: str | None = None
    keys: list[str] = []
    verdicts: dict[str, str] = {}
    message: str = ""

    @classmethod
    def of(cls, reply: Reply, values: Values) -> "ReplyShape":
        keys = {key.partition(".")[0] for key in reply.fields or {}}
        # In an envelope, as GraphQL's, a refusal leaves the one thing inside it null.
        inside = {
            tuple(key.split(".")[:3]) for key in reply.fields or {} if key.startswith("data.")
        }
        if len({path[1] for path in inside}) == 1:
            keys |= {
                f"data.{path[1]}" for path in inside if len(path) == 3 and not path[1].isdigit()
            }
        return cls(
            status=reply.status,
            location=path_pattern(reply.location, values) if reply.location else None,
            keys=sorted(key for key in keys if key and not key.isdigit()),
            verdicts=reply.flags | reply.verdicts,
            message=template.loosen_numbers(template.generalise(reply.message, values)),
        )

    @property
    def is_proof(self) -> bool:
        """A bare 200 is also what a refused form gets, and a 202 or 207 leaves the outcome open."""
        return bool(self.keys) if self.status == 200 else self.status not in (202, 207)

    def fits(self, reply: Reply, values: Values) -> bool:
        seen = ReplyShape.of(reply, values)
        return (
            seen.status == self.status
            and (self.location is None or path_fits(self.location, reply.location, values))
            and (not self.message or template.matches(self.message, reply.message, values))
            and set(self.keys) <= set(seen.keys)
            and self.verdicts.items() <= seen.verdicts.items()
        )


class WriteSpec(Data):
    """A write that a step is allowed, and required, to make. Path and fields are templates."""

    method: str
    path: str
    fields: dict[str, str] = {}
    reply: ReplyShape | None = None
    binds: dict[str, str] = {}
    """By slot, the field of the reply that fills it for later steps."""

    def addresses(self, write: Write, values: Values) -> bool:
        return write.method == self.method and path_fits(self.path, write.url, values)

    def is_like(self, write: Write) -> bool:
        """Whether it is this kind of write, with any values."""
        fixed = {k: v for k, v in self.fields.items() if OPERATION_NAME.search(k)}
        path = template.forget(self.path)
        return (
            write.method == self.method
            and path_fits(path, write.url, {})
            and all(write.fields.get(k) == v for k, v in fixed.items() if not template.has_slots(v))
        )

    def mismatch(self, write: Write, values: Values) -> str:
        """The first field that does not carry what it should, in words."""
        for name, wanted in self.fields.items():
            sent = write.fields.get(name)
            if sent is None or not _carries(wanted, sent, values):
                seen = "nothing" if sent is None else quote(sent)
                return f"expected {name} = {quote(template.show(wanted, values))}, saw {seen}"
        return ""

    def __str__(self) -> str:
        return _worded(self.method, template.show(self.path))


def _vocabulary(body: str) -> set[str]:
    """What stands for field names where there are none: XML's tags, or else the words."""
    if body.lstrip().startswith("<"):
        return set(re.findall(r"<([^\s<>/?!]+)", body))
    return set() if _BATCHED.search(body) else set(re.findall(r"\b[^\W\d]+\b", body))


def _worded(method: str, path: str) -> str:
    return f"the press of {quote(path[1:])}" if method == PRESS else f"{method} {path}"


def _carries(wanted: str, sent: str, values: Values) -> bool:
    if template.matches(wanted, sent, values):
        return True
    parts = template.parse(wanted)
    lone_value = len(parts) == 1 and bool(template.names(wanted))
    # An application may send 9.50 as 9.5, or a masked entry with its punctuation.
    return lone_value and same_entry(sent, template.show(wanted, values), masked=True)


def names_secret(field: str) -> bool:
    return bool(TOKEN_NAME.search(field) or wording.SECRET_NAME.search(field))
