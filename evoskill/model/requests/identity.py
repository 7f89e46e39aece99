"""When two requests are of one kind, and when one repeats the other.

`signature` and `digest` are stored in released skills, approvals and journals, and so can never
change. They know nothing of formats, and new records have `kind` and `repeat_key` beside them.
"""

import re
from collections.abc import Collection
from hashlib import sha256

from evoskill.model.requests.body import INSIDE, Fields, last_name
from evoskill.model.requests.decode import Decoded
from evoskill.model.requests.names import (
    COUNTER_NAME,
    TOKEN_NAME,
    is_identifier,
    is_shallow,
    selectors,
)
from evoskill.model.urls import origin_of, path_of, path_pattern

OPERATION_NAME = re.compile(r"(?:^|\.)[_?]?(?:action|op|operation(?:name)?|method|verb|cmd)$", re.I)
_UNNAMED = re.compile(r"(?:body)?(?:\.\d+)?")
_BATCHED = re.compile(r"^(GET|HEAD|POST|PUT|PATCH|MERGE|DELETE) \S+ HTTP/", re.M)
_NOW = re.compile(r"1\d{9}(?:\d{3}|\.\d+)?|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d.*")
_ONCE = re.compile(r"idempoten|(?:request|client|mutation|trace|correlation)[_-]?id|^\?_$", re.I)
_SIGNED_TEXT = 20_000  # characters of a body with no fields that the released hashes cover
_GENERATED = re.compile(r"\d+(?:\.\d+)?|(?=.*\d)[\w+/=.-]{8,}")
_NAMES_RECORD = re.compile(r"(?:^|[^a-z])(?:id|ids|pk|key|no|uuid|number)$|[a-z](?:Id|Key|No)s?$")


def _hash(said: object, length: int) -> str:
    return sha256(repr(said).encode()).hexdigest()[:length]


def without_tokens(fields: Fields) -> dict[str, str]:
    return {name: value for name, value in fields.items() if not TOKEN_NAME.search(name)}


def without_masked(fields: Fields) -> dict[str, str]:
    """Without the tokens of a stored request, where a field that was typed in has kept its text."""
    return {
        name: value
        for name, value in fields.items()
        if not TOKEN_NAME.search(name) or not (INSIDE in name or value[:1] in "⟦")
    }


def without_counters(fields: Fields) -> dict[str, str]:
    """Without the fields that by their names only count or mark requests."""
    return {
        name: value
        for name, value in fields.items()
        if not (_ONCE.search(name) or (COUNTER_NAME.fullmatch(name) and value.isdigit()))
    }


def may_be_counter(name: str, value: str) -> bool:
    """Whether it is a number or a code, and neither its name nor a list makes it a record's."""
    names_record = _NAMES_RECORD.search(last_name(name)) or re.search(r"\.\d+$", name)
    return not names_record and _GENERATED.fullmatch(value) is not None


def kind(method: str, url: str, decoded: Decoded, values: Collection[str]) -> str:
    """Equal for two requests that do the same sort of thing, to whatever record.

    Any constant may be what picks the operation, so all count but those among the task's `values`.
    """
    typed = [form.casefold() for value in values for form in (value, value.replace(" ", "_"))]
    calls = set()
    for call in decoded.writing:
        arguments = without_tokens(call.arguments)
        constants = {
            value
            for name, value in arguments.items()
            if is_shallow(name) and is_identifier(value)
            if not any(value.casefold() in text for text in typed)
        }
        names = {re.sub(r"\d+", "", re.split("[.>]", name)[0]) for name in arguments}
        opaque = "" if any(INSIDE in name for name in arguments) else _unnamed(arguments)
        words = {w for w in _vocabulary(opaque) if not any(w.casefold() in text for text in typed)}
        chosen = constants | set(selectors(arguments).values())
        calls.add((call.operation, *sorted(chosen), "", *sorted(names | words)))
    path = path_pattern(url, {f"v{i}": value for i, value in enumerate(sorted(values))})
    return f"{method} {re.sub(r'[{]v[0-9]+[^}]*[}]', '{*}', path)} {_hash(sorted(calls), 10)}"


def repeat_key(method: str, url: str, decoded: Decoded, values: Collection[str] | None) -> str:
    """Equal for a request and its repetition, whatever the envelope, the clock and the tokens.

    With the task's `values`, any other number or code that may be a counter is left out too.
    """

    def lasts(name: str, value: str) -> bool:
        if values is not None and value in values:
            return True
        if _ONCE.search(name) or (_NOW.fullmatch(value) and "T00:00:00" not in value):
            return False
        if name in documents:  # its parts count instead
            return False
        return values is None or not may_be_counter(name, value)

    arguments = without_masked(decoded.arguments)
    documents = {name.rpartition(INSIDE)[0] for name in arguments if INSIDE in name}
    lasting = sorted((name, value) for name, value in arguments.items() if lasts(name, value))
    operations = [call.operation for call in decoded.writing]
    return _hash((method, origin_of(url), path_of(url), operations, lasting), 24)


def entry_key(method: str, url: str, decoded: Decoded, typed: Collection[str]) -> str:
    """Equal for two requests that give the same `typed` texts to the same operation."""
    entries = sorted({value for value in decoded.arguments.values() if value in typed})
    chosen = [(c.operation, *selectors(c.arguments).values()) for c in decoded.writing]
    return _hash((method, origin_of(url), path_of(url), chosen, entries), 24) if entries else ""


def signature(method: str, url: str, fields: Fields) -> str:
    unnamed = _unnamed(fields)[:_SIGNED_TEXT] if "body" in fields else _unnamed(fields)
    names = {re.sub(r"\d+", "", name.partition(".")[0]) for name in without_tokens(fields)}
    operations = [v for k, v in fields.items() if OPERATION_NAME.search(k)]
    said = (sorted({*operations, *_BATCHED.findall(unnamed)}), sorted(names | _vocabulary(unnamed)))
    return f"{method} {path_pattern(url)} {_hash(said, 8)}"


def digest(method: str, url: str, fields: Fields) -> str:
    lasting = {
        name: value[:_SIGNED_TEXT] if name == "body" and _unnamed(fields) else value
        for name, value in without_tokens(fields).items()
        if not (_NOW.fullmatch(value) or _ONCE.search(name))
    }
    return _hash((method, origin_of(url), path_of(url), sorted(lasting.items())), 24)


def _unnamed(fields: Fields) -> str:
    """A body that has no fields: XML, a batch of requests, or an application's own format."""
    body = {name: value for name, value in fields.items() if not name.startswith("?")}
    return "\n".join(body.values()) if all(map(_UNNAMED.fullmatch, body)) else ""


def _vocabulary(body: str) -> set[str]:
    """What stands for field names where there are none: XML's tags, or else the words."""
    if body.lstrip().startswith("<"):
        return set(re.findall(r"<([^\s<>/?!]+)", body))
    return set() if _BATCHED.search(body) else set(re.findall(r"\b[^\W\d]+\b", body))
