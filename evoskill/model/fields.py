"""The body of a request or a reply, as a flat mapping of texts."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_string
from email.utils import collapse_rfc2231_value
from typing import Any
from urllib.parse import parse_qsl, unquote_to_bytes

from evoskill.model.urls import query_of

MAX_FIELDS, MAX_DEPTH = 2000, 12


def flatten(value: Any, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list) and value and depth < MAX_DEPTH:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from flatten(item, f"{prefix}.{key}" if prefix else str(key), depth + 1)
    else:
        yield prefix, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def json_fields(body: bytes) -> dict[str, str] | None:
    try:
        parsed = json.loads(body, parse_float=str)
    except (ValueError, RecursionError):
        return None
    return _collect(flatten(parsed))


def _collect(pairs: Iterator[tuple[str, str]] | list[tuple[str, str]]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in pairs:
        # Text that was cut in the middle of an emoji could not be stored.
        name, value = (text.encode(errors="replace").decode() for text in (name, value))
        key, repeat = name, 0
        while key in fields:
            repeat += 1
            key = f"{name}.{repeat}"
        fields[key] = value
        if len(fields) == MAX_FIELDS:
            break
    return fields


def request_fields(url: str, content_type: str, body: bytes) -> dict[str, str]:
    """A request's data by field name. Those of the query string start with `?`."""
    fields = {f"?{name}": value for name, value in query_of(url).items()}
    if not body:
        return fields
    if "multipart/" in content_type:
        return fields | _collect(_parts(content_type, body))
    if (parsed := json_fields(body)) is not None:
        return fields | parsed
    text = body.decode(errors="replace")
    if "urlencoded" in content_type or re.fullmatch(r"[\w.%\[\]-]+=\S*", text):
        return fields | _collect(
            parse_qsl(text, keep_blank_values=True, encoding=_charset(unquote_to_bytes(body)))
        )
    return fields | {"body": text[:20_000]}


def _charset(data: bytes) -> str:
    """A form is sent in its page's encoding, and the request does not name it."""
    for charset in ("utf-8", "gb2312"):
        with suppress(UnicodeDecodeError):
            data.decode(charset)
            return charset
    return "cp1252"


def _parts(content_type: str, body: bytes) -> Iterator[tuple[str, str]]:
    def text(read: str) -> str:
        raw = read.encode("latin-1", errors="replace")
        return raw.decode(_charset(raw), errors="replace")

    def parameter(part: Any, name: str) -> str | None:
        given = part.get_param(name, header="content-disposition")
        return collapse_rfc2231_value(given) if isinstance(given, tuple) else given and text(given)

    # Latin-1 carries the bytes through the older of the two parsers, which is ten times faster.
    message = message_from_string(f"Content-Type: {content_type}\r\n\r\n{body.decode('latin-1')}")
    parts: list[Any] = [message] if message.is_multipart() else []
    while parts:
        part = parts.pop()
        name, file = parameter(part, "name") or "", parameter(part, "filename")
        if file is None and part.is_multipart():  # the whole, or the changes of a batch
            parts += part.get_payload()[::-1]
        else:
            yield name, text(part.get_payload()) if file is None else file
