"""From a request to its calls, and from a reply to their results, by whichever format fits."""

import inspect
import pkgutil
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from evoskill.model.requests import formats
from evoskill.model.requests.body import (
    INSIDE,
    MAX_DEPTH,
    MAX_FIELDS,
    TEXT,
    Fields,
    collect,
    join,
    json_fields,
)
from evoskill.model.requests.call import Call, Format, Request
from evoskill.model.requests.result import Result, combined

MAX_REPLY = 2_000_000
_MAX_PLAIN_REPLY = 200  # characters; a longer text is a page, not an answer
_MAX_NESTED_FIELDS = 5 * MAX_FIELDS
_DOCUMENT = re.compile(r'\s*(?:\{\s*"|\[|"(?:[^"\\]|\\.)*"\s*$)')


@cache
def all_formats() -> tuple[Format, ...]:
    found = []
    for entry in pkgutil.iter_modules(formats.__path__):
        module = import_module(f"{formats.__name__}.{entry.name}")
        classes = (kind for _, kind in inspect.getmembers(module, inspect.isclass))
        found += [k() for k in classes if issubclass(k, Format) and k.__module__ == module.__name__]
    return tuple(sorted(found, key=lambda format_: format_.rank))


def kept_headers(headers: Fields) -> dict[str, str]:
    """Those of a request's headers that say what it does."""
    wanted = {name for format_ in all_formats() for name in format_.headers}
    return {name.lower(): value for name, value in headers.items() if name.lower() in wanted}


@dataclass(frozen=True)
class Decoded:
    """A request as its format reads it."""

    format: Format
    calls: list[Call]
    fields: Fields
    """All of them: the envelope's, and those of documents inside other fields."""
    truncated: bool
    """It has more fields or nesting than are read."""

    @property
    def writing(self) -> list[Call]:
        """The calls that may change something; all of them, if none may."""
        return [call for call in self.calls if not call.reads] or self.calls

    @property
    def arguments(self) -> dict[str, str]:
        return {name: value for call in self.writing for name, value in call.arguments.items()}

    def result(self, reply: Fields) -> Result:
        return combined(self.format.results(self.writing, reply, self.arguments))


def decode(method: str, path: str, fields: Fields, headers: Fields) -> Decoded:
    opened, truncated = _opened(fields)
    request = Request(method, path, opened, headers)
    for format_ in all_formats():
        if calls := format_.calls(request):
            break
    else:
        format_, calls = Format(), [Call("", opened)]
    everything = opened | {k: v for call in calls for k, v in call.arguments.items()}
    return Decoded(format_, calls, everything, truncated)


def _opened(fields: Fields) -> tuple[dict[str, str], bool]:
    """The fields, each followed by those of the document that it holds."""
    opened: dict[str, str] = {}
    waiting, truncated = list(fields.items())[::-1], False
    while waiting:
        name, value = waiting.pop()
        opened[name] = value
        if name.count(".") + name.count(INSIDE) >= MAX_DEPTH or len(opened) > _MAX_NESTED_FIELDS:
            return dict(fields) | opened, True
        inner = json_fields(value) if _DOCUMENT.match(value) else None
        if inner is None and name == TEXT and len(fields.keys() - _query(fields)) == 1:
            inner = _unpacked(value, "")
            truncated |= inner is None and value.count("[") + value.count("{") > 10 * MAX_DEPTH
        if inner and inner != {"": value}:
            truncated |= len(inner) > MAX_FIELDS
            waiting += [(f"{name}{INSIDE}{k}", v) for k, v in reversed(inner.items())]
    return opened, truncated


def _query(fields: Fields) -> set[str]:
    return {name for name in fields if name.startswith("?")}


def _unpacked(text: str, content_type: str) -> dict[str, str] | None:
    found = (format_.unpack(text, content_type) for format_ in all_formats())
    return next((fields for fields in found if fields is not None), None)


def reply_fields(content_type: str, body: bytes) -> dict[str, str] | None:
    """The fields of a reply or of a received frame. None for a page, or what no format knows."""
    if not body or len(body) > MAX_REPLY:
        return None
    if (parsed := json_fields(body)) is not None:
        return collect(pair for item in parsed.items() for pair in _with_inner(*item))
    if "html" in content_type:
        return None
    text = body.decode(errors="replace")
    if (unpacked := _unpacked(text, content_type)) is not None:
        return unpacked
    is_answer = "text/plain" in content_type and 0 < len(text.strip()) <= _MAX_PLAIN_REPLY
    return {"": text.strip()} if is_answer else None


def _with_inner(name: str, value: str) -> Iterable[tuple[str, str]]:
    """A reply's field, or the fields of the object that it holds as a string."""
    inner = json_fields(value) if value.startswith('{"') else None
    return [(join(name, key), text) for key, text in inner.items()] if inner else [(name, value)]
