"""A reply, and its likeness to one that was accepted."""

import re
from collections.abc import Iterable, Iterator

from evoskill.model import template
from evoskill.model.base import Data
from evoskill.model.requests.body import NOTHING, Fields, last_name
from evoskill.model.requests.encodings import carries
from evoskill.model.requests.names import TOKEN_NAME, is_identifier
from evoskill.model.requests.result import (
    ERROR_NAME,
    MESSAGE_NAMES,
    SUCCESS_FLAG,
    errors_in,
    sounds_wrong,
)
from evoskill.model.template import Values
from evoskill.model.text import is_telling, overlap, quote, words
from evoskill.model.urls import path_fits, path_of, path_pattern

ANY_ITEM = "*"
"""Stands for the index of a list in the paths of a `ReplyShape`."""
_INDEX = re.compile(r"(?<![^.])\d+(?![^.])")
_RECORD_KEYS = frozenset({"id", "_id", "Id", "ID", "uuid", "pk", "key"})
_ENVELOPE_KEYS = frozenset({"jsonrpc", "result", "payload", "body", "ack"})
_DISCRIMINATOR = re.compile(
    r"(?:(?:status|result|ret|err(?:or)?)_?)?code|status|state|result|outcome|type|kind|errno|ret"
    r"|__typename",
    re.I,
)
_COUNT = re.compile(r"[1-9]\d*")
_SMALL_OBJECT = 4  # fields; in a larger one a word is more likely data than a verdict
_MAX_PATHS = 40
_STEM = 4  # letters that "approve" and "approved" must share
_ALIKE_WORDS = 0.5


class Reply(Data):
    """What came back for a write."""

    status: int
    location: str = ""
    fields: dict[str, str] | None = None
    """The flattened body, where a format can read it."""
    complaint: str = ""
    """What in the body speaks against the write."""
    drawn: bool = False
    """It stands for a desktop application that went on working, which proves no more than a 200."""

    def __str__(self) -> str:
        if self.drawn:
            return "a screen"
        detail = self.complaint or (self.location and f"to {path_of(self.location)}")
        return f"{self.status} {quote(detail)}" if detail else str(self.status)


class ReplyShape(Data):
    """What an accepted reply looked like. In a path, `*` is any item of a list."""

    status: int
    location: str | None = None
    keys: list[str] = []
    """Paths that must be there."""
    verdicts: dict[str, str] = {}
    """By path, the flags, codes and states that must be the same."""
    message: str = ""
    """A template for the reply's words."""
    counts: list[str] = []
    """Paths of numbers that must not be zero."""
    echoes: dict[str, str] = {}
    """By path, templates for the task's values that the reply gives back."""
    errors: list[str] = []
    """Paths at which even the accepted reply had errors."""
    complaint: str = ""
    """A template for what in the accepted reply seemed to speak against the write."""

    @classmethod
    def of(
        cls, reply: Reply, values: Values, sent: Iterable[str] = (), asked: str = ""
    ) -> "ReplyShape":
        """`sent` are the request's texts, and `asked` the words of the task and the control."""
        outline = _Outline(reply.fields or {}, values, sent, asked)
        return cls(
            status=reply.status,
            location=_location(reply.location, values) if reply.location else None,
            keys=outline.keys[:_MAX_PATHS],
            verdicts=dict(list(outline.verdicts.items())[:_MAX_PATHS]),
            message=template.loosen_numbers(template.generalise(_message(reply), values)),
            counts=outline.counts[:_MAX_PATHS],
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
        if self.location is not None and not path_fits(self.location, reply.location, values):
            return f"it does not lead to {template.show(self.location, values)}"
        return next(self._differences(reply, values), None)

    def excuses(self, reply: Reply, values: Values) -> bool:
        """Whether what speaks against the reply was in the accepted one too."""
        return bool(self.complaint) and template.matches(self.complaint, reply.complaint, values)

    def _differences(self, reply: Reply, values: Values) -> Iterator[str]:
        fields = reply.fields or {}
        seen: dict[str, list[str]] = {}
        for name, value in fields.items():
            for path in {name, _general(name)}:
                seen.setdefault(path, []).append(value)
        for key in self.keys:
            inside = any(path.startswith(f"{key}.") for path in seen)
            # A field at the top may be null. Further down, null is how a refusal looks.
            if not inside and (key not in seen or ("." in key and "null" in seen[key])):
                yield f"it has no {key}"
        for path, wanted in self.verdicts.items():
            if others := [value for value in seen.get(path, ["nothing"]) if value != wanted]:
                yield f"its {path or 'body'} is {quote(others[0])}, not {quote(wanted)}"
        for path in self.counts:
            if any(value in NOTHING for value in seen.get(path, [""])):
                yield f"its {path or 'body'} is empty"
        for path, wanted in self.echoes.items():
            if not any(carries(wanted, value, values, "markup") for value in seen.get(path, [])):
                yield f"its {path} is not {quote(template.show(wanted, values))}"
        for name, value in errors_in(fields).items():
            if _error_path(name) not in self.errors and not _concerns_detail(name, fields):
                yield f"it has the error {quote(value)}"
        if self.message and not self._says_the_same(_message(reply), values):
            yield f"it says {quote(_message(reply))}"

    def _says_the_same(self, said: str, values: Values) -> bool:
        """Beside a verdict the words may differ a little, since they may name the record."""
        if template.matches(self.message, said, values):
            return True
        expected = template.show(self.message, values)
        alike = overlap(set(words(expected)), set(words(said))) >= _ALIKE_WORDS
        extends = set(words(expected)) < set(words(said))  # as "not" would
        return (
            bool(self.verdicts) and alike and not (extends or sounds_wrong(said, values.values()))
        )


def _general(name: str) -> str:
    return _INDEX.sub(ANY_ITEM, name)


def _message(reply: Reply) -> str:
    fields = reply.fields or {}
    said = next((fields[name] for name in MESSAGE_NAMES if name in fields), "")
    is_text = "" not in fields or " " in said or not said.isascii()
    return said if is_text and said not in NOTHING and not _is_record("", fields) else ""


def _location(url: str, values: Values) -> str:
    """A segment with a digit in it may be a key that the server has just made."""
    segments = path_pattern(url, values).split("/")
    return "/".join(template.ID if re.fullmatch(r"[\w.-]*\d[\w.-]*", s) else s for s in segments)


def _error_path(name: str) -> str:
    parts = _general(name).split(".")
    end = next(i for i, part in enumerate(parts) if ERROR_NAME.fullmatch(part))
    return ".".join(parts[: end + 1])


def _is_record(path: str, fields: Fields) -> bool:
    """Whether the object at `path` has an id, and is no envelope with the id of a call."""
    start = f"{path}." if path else ""
    if not any(start + key in fields for key in _RECORD_KEYS):
        return False
    names = {name[len(start) :].partition(".")[0] for name in fields if name.startswith(start)}
    return names.isdisjoint(_ENVELOPE_KEYS)


def _concerns_detail(name: str, fields: Fields) -> bool:
    """Whether an error tells of a record in a list, or of a field deep in GraphQL's data."""
    parts = name.split(".")
    if parts[0] == "errors" and f"{'.'.join(parts[:2])}.path.1" in fields:
        return True
    ends = (i for i, part in enumerate(parts[:-1], 1) if part.isdigit())
    before_error = (i for i in ends if not any(map(ERROR_NAME.fullmatch, parts[:i])))
    return any(
        any(f"{'.'.join(parts[:i])}.{key}" in fields for key in _RECORD_KEYS) for i in before_error
    ) and not any(SUCCESS_FLAG.fullmatch(last_name(other)) for other in fields if "." in other)


class _Outline:
    """The parts of an accepted reply that tell of the call, as opposed to the records in it."""

    def __init__(self, fields: Fields, values: Values, sent: Iterable[str], asked: str) -> None:
        self._fields, self._values, self._sent = fields, values, set(sent)
        self._stems = {word[:_STEM] for word in words(asked) if len(word) >= _STEM}
        self._records: dict[str, bool] = {}
        self._sizes: dict[str, int] = {}
        for name in fields:
            parent = name.rpartition(".")[0]
            self._sizes[parent] = self._sizes.get(parent, 0) + 1
        self._keys: dict[str, None] = {}
        self._counts: dict[str, None] = {}
        self._verdicts: dict[str, set[str]] = {}
        self.echoes: dict[str, str] = {}
        self.errors: set[str] = set()
        for name, value in fields.items():
            self._add(name, value)

    @property
    def keys(self) -> list[str]:
        return sorted(self._keys, key=lambda key: (key.count("."), key))

    @property
    def counts(self) -> list[str]:
        return sorted(self._counts)

    @property
    def verdicts(self) -> dict[str, str]:
        return {path: min(seen) for path, seen in self._verdicts.items() if len(seen) == 1}

    def _record_depth(self, parts: list[str]) -> int | None:
        """How many of the parts lead to the outermost record that holds the field."""
        for depth in range(len(parts)):
            path = ".".join(parts[:depth])
            if path not in self._records:
                self._records[path] = _is_record(path, self._fields)
            if self._records[path]:
                return depth
        return None

    def _add(self, name: str, value: str) -> None:
        parts, path = name.split("."), _general(name)
        depth, listed = self._record_depth(parts), ANY_ITEM in path.split(".")
        if errors_in({name: value}):
            self.errors.add(_error_path(name))
            return
        if parts[0] and not parts[0].isdigit():
            self._keys[parts[0]] = None
        if TOKEN_NAME.search(name) or "⟦" in value:
            return
        if not listed:
            # The way to a record must be there. What is in it depends on the record.
            way = parts[:-1] if depth is None else parts[:depth]
            if way and not any(char.isdigit() for char in "".join(way)):
                self._keys[".".join(way)] = None
        general = template.generalise(value, self._values, respelled=False)
        if template.names(general):
            lone = len(template.parse(general)) == 1
            if lone and is_telling(value) and value in self._sent and not listed:
                self.echoes[path] = general
        elif self._is_verdict(parts, value, depth, listed):
            self._verdicts.setdefault(path, set()).add(value)
        elif depth is None and _COUNT.fullmatch(value) and not re.search(r"\d|^id$", name):
            self._counts[path] = None

    def _is_verdict(self, parts: list[str], value: str, depth: int | None, listed: bool) -> bool:
        name, is_flag = last_name(".".join(parts)), value in ("true", "false")
        is_word, is_code = is_identifier(value), re.fullmatch(r"-?\d{1,6}", value) is not None
        if any(char.isdigit() for part in parts if not part.isdigit() for char in part):
            return False  # the path holds a record's key
        direct = depth is None or depth == len(parts) - 1
        if SUCCESS_FLAG.fullmatch(name) and direct:
            return is_flag or is_code
        if depth is not None:
            # A record's state is a verdict only if it is what the task asked for.
            is_goal = is_word and value.lower()[:_STEM] in self._stems
            wanted = name == "__typename" or (is_goal and _DISCRIMINATOR.fullmatch(name))
            return bool(wanted and direct and not listed)
        if value in self._sent and not is_flag and not _DISCRIMINATOR.fullmatch(name):
            return False
        if _DISCRIMINATOR.fullmatch(name):
            # `result: 41` is the id of what was made. `code: 20000` comes with a message.
            is_made = name.lower() in ("result", "code") and is_code and value not in ("0", "200")
            has_words = any(key in self._fields for key in MESSAGE_NAMES)
            if is_made and not (has_words and name.lower() == "code"):
                return False
            shallow = not listed or sum(part.isdigit() for part in parts) == 1
            return (is_flag or is_word or is_code or not value.isascii()) and shallow
        if listed or name in MESSAGE_NAMES[:-1] or any(part.isdigit() for part in parts):
            return False
        small = self._sizes[".".join(parts[:-1])] <= _SMALL_OBJECT
        return small and (is_flag or (is_word and "/" not in value))
