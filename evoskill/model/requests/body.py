"""The body of a request or a reply, as a flat mapping of texts."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from email import message_from_string
from email.utils import collapse_rfc2231_value
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from evoskill.model.urls import query_of

Fields = Mapping[str, str]
"""Texts by path: `{"a": [{"b": 1}]}` is `a.0.b`. Those of the query string start with `?`."""

MAX_BYTES, MAX_TEXT, MAX_FIELDS, MAX_DEPTH = 10_000_000, 200_000, 2000, 36
"""Of a body apart from its files, of one that has no fields, and of its fields and nesting."""
TEXT = "body"
"""The one field of a body that is neither a form nor JSON."""
INSIDE = ">"
"""Leads into a field that is a document itself: `data>title`."""
NOTHING = ("", "null", "false", "0", "[]", "{}")

_FLAT_DEPTH = 12  # what lies deeper stays JSON in one field
_FORM = re.compile(r"[\w.%\[\]-]+=\S*")
# The WHATWG Encoding Standard gives these names to supersets of Python's codecs.
_CODECS = {
    "shift_jis": "cp932", "gbk": "gb18030", "gb2312": "gb18030", "euc-kr": "cp949",
    "big5": "big5hkscs", "iso-8859-1": "cp1252", "windows-874": "cp874",
    "iso-8859-8-i": "iso-8859-8", "x-mac-cyrillic": "mac-cyrillic",
    "utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "cp1252",
}  # fmt: skip


class Body(NamedTuple):
    """A request's fields, and whether a limit left a part of it unread."""

    fields: dict[str, str]
    truncated: bool = False


def flatten(value: Any, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list) and value and depth < _FLAT_DEPTH:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flatten(item, f"{prefix}.{key}" if prefix else str(key), depth + 1)
    else:
        yield prefix, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def json_fields(body: bytes | str) -> dict[str, str] | None:
    """None if it is no JSON."""
    try:
        return collect(flatten(json.loads(body, parse_float=str)))
    except (ValueError, RecursionError):
        return None


def collect(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The pairs by name, a repeated name numbered, up to one more than `MAX_FIELDS`."""
    fields: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for pair in islice(pairs, MAX_FIELDS + 1):
        # Text that was cut in the middle of an emoji could not be stored.
        name, value = (text.encode(errors="replace").decode() for text in pair)
        key = name
        while key in fields:
            repeats[name] = repeats.get(name, 0) + 1
            key = f"{name}.{repeats[name]}"
        fields[key] = value
    return fields


def under(fields: Fields, path: str) -> dict[str, str]:
    """The fields at `path` and below it, named from there. A text at `path` itself is ""."""
    if not path:
        return dict(fields)
    return {
        name[len(path) + 1 :]: value
        for name, value in fields.items()
        if name.startswith(path) and name[len(path) : len(path) + 1] in ("", ".", INSIDE)
    }


def within(fields: Fields, path: str) -> dict[str, str]:
    """Like `under`, with the names left whole."""
    starts = (f"{path}.", path + INSIDE) if path else ("",)
    return {k: v for k, v in fields.items() if k == path or k.startswith(starts)}


def items(fields: Fields, path: str = "") -> list[str]:
    """The paths of the items of the list at `path`."""
    index = re.compile(rf"{re.escape(path)}{'[.>]' if path else ''}\d+(?=[.>]|$)")
    return list(dict.fromkeys(found[0] for name in fields if (found := index.match(name))))


def join(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name


def last_name(path: str) -> str:
    """The name that a field ends in, without indexes: `tags` for `post[tags].1`."""
    names = [name for name in re.split(r"[.>?\[\]$:]", path) if name and not name.isdigit()]
    return names[-1] if names else ""


def codec_of(charset: str) -> str:
    """Python's codec for a charset's name in HTML. UTF-8 if it has none."""
    try:
        codec = codecs.lookup(_CODECS.get(charset.lower(), charset)).name
        "".encode(codec)  # "hex" is a codec too
    except (LookupError, ValueError):
        return "utf-8"
    return codec


def read_body(url: str, content_type: str, body: bytes, charset: str = "utf-8") -> Body:
    """`charset` is the one in which the page submits this form, by its name in HTML."""
    query = {f"?{name}": value for name, value in query_of(url).items()}
    fields, truncated = _read(content_type, body[:MAX_BYTES], codec_of(charset))
    truncated = truncated or len(body) > MAX_BYTES or len(fields) > MAX_FIELDS
    return Body(query | dict(islice(fields.items(), MAX_FIELDS)), truncated)


def _read(content_type: str, body: bytes, codec: str) -> Body:
    if not body:
        return Body({})
    if "multipart/" in content_type:
        try:
            return Body(collect(parts(content_type, body, codec)))
        except RecursionError:
            return Body({}, truncated=True)
    if (parsed := json_fields(body)) is not None:
        return Body(parsed)
    text = body.decode(errors="replace")
    if "urlencoded" in content_type or _FORM.fullmatch(text):
        return Body(collect(parse_qsl(text, keep_blank_values=True, encoding=codec)))
    return Body({TEXT: text[:MAX_TEXT]}, len(text) > MAX_TEXT)


def parts(content_type: str, body: bytes, codec: str = "utf-8") -> Iterator[tuple[str, str]]:
    """The name and the text of each part of a multipart body. A file's text is its name."""

    def text(read: str) -> str:
        return read.encode("latin-1", errors="replace").decode(codec, errors="replace")

    def parameter(part: Any, name: str) -> str | None:
        given = part.get_param(name, header="content-disposition")
        return collapse_rfc2231_value(given) if isinstance(given, tuple) else given and text(given)

    # Latin-1 carries the bytes through the older of the two parsers, which is ten times faster.
    message = message_from_string(f"Content-Type: {content_type}\r\n\r\n{body.decode('latin-1')}")
    waiting: list[Any] = [message] if message.is_multipart() else []
    while waiting:
        part = waiting.pop()
        name, file = parameter(part, "name") or "", parameter(part, "filename")
        if file is None and part.is_multipart():  # the whole, or the changes of a batch
            waiting += part.get_payload()[::-1]
        else:
            yield name, text(part.get_payload()) if file is None else file
