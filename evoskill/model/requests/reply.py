"""A reply, and its likeness to one that was accepted."""

import re
from collections.abc import Collection, Iterator, Sequence

from pydantic import Field

from evoskill.model import template
from evoskill.model.base import Data
from evoskill.model.requests.body import NOTHING, Fields, last_name
from evoskill.model.requests.encodings import carries
from evoskill.model.requests.names import is_plain_word, names_secret
from evoskill.model.requests.outline import EMPTY, Outline, Records, error_path, general_path
from evoskill.model.requests.result import (
    ERROR_NAME,
    MESSAGE_NAMES,
    SUCCESS_FLAG,
    WRAPPERS,
    errors_in,
    sounds_wrong,
)
from evoskill.model.template import Values
from evoskill.model.text import overlap, quote, words
from evoskill.model.urls import path_fits, path_of, path_pattern, query_of

_MAX_PATHS = 40
_ALIKE_WORDS = 0.5


class Reply(Data):
    """What came back for a write."""

    status: int
    location: str = ""
    carried: list[str] = []
    """The names in its query that only lead back to the page or filter that the run had."""
    fields: dict[str, str] | None = None
    """The flattened body, where a format can read it."""
    complaint: str = ""
    """What in the body speaks against the write."""
    text: str = Field("", exclude=True, repr=False)
    """The text of a piece of HTML that came back. It is not stored."""
    drawn: bool = False
    """It stands for a desktop application that went on working, which proves no more than a 200."""

    def coming_from(self, visited: Sequence[str]) -> "Reply":
        """With `carried`. `visited` are the run's addresses, from its start to its first write."""
        start, *later = visited or [""]
        same = (query_of(url).items() for url in later if path_of(url) == path_of(self.location))
        added = {pair for pairs in same for pair in pairs} - query_of(start).items()
        return self.but(carried=sorted(dict(added & query_of(self.location).items())))

    def __str__(self) -> str:
        if self.drawn:
            return "a screen"
        detail = self.complaint or (self.location and f"to {path_of(self.location)}")
        return f"{self.status} {quote(detail)}" if detail else str(self.status)


class ReplyShape(Data):
    """What an accepted reply looked like. In a path, `*` is any item of a list."""

    status: int
    location: str | None = None
    query: dict[str, str] | None = None
    """The names in the query of `location`, each with its value if that is a plain word."""
    keys: list[str] = []
    """Paths that must be there."""
    verdicts: dict[str, str] = {}
    """By path, the flags, codes and states that must be the same."""
    message: str = ""
    """A template for the reply's words."""
    counts: list[str] = []
    """Paths of numbers that must not be zero."""
    empties: list[str] = []
    """Paths that must stay empty, null or zero."""
    echoes: dict[str, str] = {}
    """By path, templates for the task's values that the reply gives back."""
    errors: list[str] = []
    """Paths at which even the accepted reply had errors."""
    complaint: str = ""
    """A template for what in the accepted reply seemed to speak against the write."""

    @classmethod
    def of(
        cls, reply: Reply, values: Values, sent: Fields | None = None, asked: str = ""
    ) -> "ReplyShape":
        """`sent` are the request's arguments, and `asked` the words of the task and the control."""
        outline = Outline(reply.fields or {}, values, sent or {}, asked)
        return cls(
            status=reply.status,
            location=_location(reply.location, values) if reply.location else None,
            query=_query(reply.location, values, reply.carried) if reply.location else None,
            keys=outline.keys[:_MAX_PATHS],
            verdicts=dict(list(outline.verdicts.items())[:_MAX_PATHS]),
            message=template.loosen_counts(template.generalise(_message(reply), values)),
            counts=outline.counts[:_MAX_PATHS],
            empties=outline.empties[:_MAX_PATHS],
            echoes=outline.echoes,
            errors=sorted(outline.errors),
            complaint=template.loosen_numbers(template.generalise(reply.complaint, values)),
        )

    @property
    def is_proof(self) -> bool:
        """A bare 200 is also what a refused form gets, and a 202 or 207 leaves the outcome open."""
        says = self.keys or self.verdicts or self.message or self.counts
        return bool(says) if self.status == 200 else self.status not in (202, 207)

    def difference(self, reply: Reply, values: Values) -> str | None:
        """How the reply is unlike the accepted one, or None if it is alike."""
        if reply.status != self.status:
            return f"its status is not {self.status}"
        return self.contradiction(reply, values) or next(self._gaps(_by_path(reply)), None)

    def contradiction(self, reply: Reply, values: Values) -> str | None:
        """What the reply says against the accepted one, as opposed to merely leaving unsaid."""
        if self.location is not None and not path_fits(self.location, reply.location, values):
            return f"it does not lead to {template.show(self.location, values)}"
        if self.query is not None:
            seen = _query(reply.location, values, set(reply.carried) - self.query.keys())
            if changed := sorted(dict(seen.items() ^ self.query.items())):
                return f"the query of its redirect differs in {quote(changed[0])}"
        return next(self._contradictions(reply, values), None)

    def excuses(self, reply: Reply, values: Values) -> bool:
        """Whether what speaks against the reply was in the accepted one too."""
        return bool(self.complaint) and template.matches(self.complaint, reply.complaint, values)

    def _gaps(self, seen: dict[str, list[str]]) -> Iterator[str]:
        for key in self.keys:
            inside = any(path.startswith(f"{key}.") for path in seen)
            # A field at the top may be null. Further down, null is how a refusal looks.
            if not inside and (key not in seen or ("." in key and "null" in seen[key])):
                yield f"it has no {key}"
        for path in (*self.verdicts, *self.counts, *self.echoes):
            if path not in seen:
                yield f"it has no {path or 'plain answer'}"

    def _contradictions(self, reply: Reply, values: Values) -> Iterator[str]:
        fields, seen = reply.fields or {}, _by_path(reply)
        for path, wanted in self.verdicts.items():
            if others := [value for value in seen.get(path, []) if value != wanted]:
                yield f"its {path or 'body'} is {quote(others[0])}, not {quote(wanted)}"
        for path in self.counts:
            if any(value in NOTHING for value in seen.get(path, [])):
                yield f"its {path or 'body'} is empty"
        for path in self.empties:
            own = (texts for name, texts in seen.items() if f"{name}.".startswith(f"{path}."))
            if filled := [text for texts in own for text in texts if text not in EMPTY]:
                yield f"its {path or 'body'} has {quote(filled[0])}"
        for path, wanted in self.echoes.items():
            if not all(carries(wanted, value, values, "markup") for value in seen.get(path, [])):
                yield f"its {path} is not {quote(template.show(wanted, values))}"
        records = Records(fields)
        for name, value in errors_in(fields).items():
            if error_path(name) not in self.errors and not _concerns_detail(name, fields, records):
                yield f"it has the error {quote(value)}"
        if self.message and not self._says_the_same(_message(reply), values):
            yield f"it says {quote(_message(reply))}"

    def _says_the_same(self, said: str, values: Values) -> bool:
        """Beside a verdict the words may differ a little, since they may name the record."""
        if template.matches(self.message, said, values):
            return template.matches_counts(self.message, said, values)
        expected = template.show(self.message, values)
        alike = overlap(set(words(expected)), set(words(said))) >= _ALIKE_WORDS
        extends = set(words(expected)) < set(words(said))  # as "not" would
        return (
            bool(self.verdicts) and alike and not (extends or sounds_wrong(said, values.values()))
        )


def _by_path(reply: Reply) -> dict[str, list[str]]:
    seen: dict[str, list[str]] = {}
    for name, value in (reply.fields or {}).items():
        for path in {name, general_path(name)}:
            seen.setdefault(path, []).append(value)
    return seen


def _message(reply: Reply) -> str:
    """The reply's own words, which a record's `message` is not."""
    fields = reply.fields or {}
    bare = ((WRAPPERS.sub("", name, count=1), name) for name in fields)
    named = [
        (name.count("."), MESSAGE_NAMES.index(b), name) for b, name in bare if b in MESSAGE_NAMES
    ]
    name = min(named)[2] if named else ""
    said = fields.get(name, "")
    is_text = bool(name) or " " in said or not said.isascii()
    is_record = Records(fields).depth(name.split(".")) is not None
    return said if is_text and said not in NOTHING and not is_record else ""


def _location(url: str, values: Values) -> str:
    """A segment with a digit in it may be a key that the server has just made."""
    segments = path_pattern(url, values).split("/")
    return "/".join(template.ID if re.fullmatch(r"[\w.-]*\d[\w.-]*", s) else s for s in segments)


def _query(url: str, values: Values, without: Collection[str]) -> dict[str, str]:
    given = {value.lower() for value in values.values()}
    return {
        name: value
        if is_plain_word(value) and value not in given and not names_secret(name)
        else ""
        for name, value in query_of(url).items()
        if name not in without
    }


def _concerns_detail(name: str, fields: Fields, records: Records) -> bool:
    """Whether an error tells of a record in a list, or of a field deep in GraphQL's data."""
    parts = name.split(".")
    at = next(i for i, part in enumerate(parts) if ERROR_NAME.fullmatch(part))
    if parts[at] == "errors" and f"{'.'.join(parts[: at + 2])}.path.1" in fields:
        return True
    items = (".".join(parts[: i + 1]) for i, part in enumerate(parts[:at]) if part.isdigit())
    return any(
        records.is_record(item) and records.is_list(item.rpartition(".")[0]) for item in items
    ) and not any(SUCCESS_FLAG.fullmatch(last_name(other)) for other in fields if "." in other)
