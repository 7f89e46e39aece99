"""Taking cookies and tokens out of recorded traffic."""

import base64
import html
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from urllib.parse import quote, unquote

from evoskill.model.addresses import credentials_in
from evoskill.model.recording import STORED, Exchange
from evoskill.model.redaction import Redactor, marker
from evoskill.model.requests.names import TOKEN_NAME, is_plain_word, names_secret, spaced

_SHORTEST = 8  # a shorter cookie is a preference, such as "en" or "dark"
_NAME = rf"[\w.-]{{0,30}}?(?:{TOKEN_NAME.pattern}|password)[\w.-]{{0,30}}"
_VALUE = rf"([\w.~+/=%:|!*-]{{{_SHORTEST},}})"
_ESCAPED = rf"((?:[\w.~+/=%:|!*-]|\\[\\/]){{{_SHORTEST},}})"  # as a string in a script has it
_QUOTE = r"""(?:\\?["']|&#3[49];|&quot;|&#x2[27];)"""
_ASSIGNED = re.compile(rf"(?<![\w.-]){_NAME}{_QUOTE}?\s*[:=]\s*{_QUOTE}{_ESCAPED}{_QUOTE}", re.I)
_IN_URL = re.compile(rf"[?&;#]{_NAME}={_VALUE}", re.I)
_LINK = re.compile(r"""(?:://|["']/|\b(?:href|src|action)=["']?)[^\s"'<>`]+""")
_TELLING = re.compile(f"{TOKEN_NAME.pattern}|password")
_NAME_END = re.compile(r"[\w.-]+\Z")
_BARE = re.compile(r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|\bBearer ([\w.~+/=-]{16,})")
_OPAQUE = re.compile(r"(?<![\w+/=.~-])(?=[\w+/=.~-]{0,200}[A-Za-z]\d)[\w+/=.~-]{16,}", re.A)
_LENGTH_BYTES = r"[^!-~]{1,3}(?:[ -@](?=[!-~]{16}))?"  # between a name and its value
_NAMED_IN_BINARY = re.compile(
    rf"((?:{_TELLING.pattern})\w{{0,30}}+{_LENGTH_BYTES})([!-~]{{4,}})", re.I | re.A
)
# gzip, zlib or zstd
_PACKED = re.compile(rb"\x1f\x8b\x08|\A.{0,8}\x78[\x01\x9c\xda]|\x28\xb5\x2f\xfd", re.S)
_TOO_SHORT_TO_PACK = 400  # bytes
_NEVER = 4_102_444_800  # the year 2100
_CODE_LENGTHS = range(4, 33)
_TAG = re.compile(r"<(?:input|meta)\b[^>]*>", re.I)
_TAG_NAME = re.compile(rf"""\b(?:name|id|type)\s*=\s*["']?{_NAME}""", re.I)
_TAG_VALUE = re.compile(r"""\b(?:value|content)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s"'>]+))""", re.I)


def _name_starts(text: str) -> set[int]:
    """Where each name begins that tells of a token. Trying the patterns everywhere is slow."""
    lower = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    starts = set()
    for found in _TELLING.finditer(lower):
        before = _NAME_END.search(text, max(0, found.start() - 31), found.start())
        starts.add(before.start() if before else found.start())
    return starts


def tokens_in(text: str) -> set[str]:
    bare = _BARE.findall(text) if "eyJ" in text or "Bearer " in text else []
    found = {value for pair in bare for value in pair}
    if starts := _name_starts(text):
        written = (m[1] for at in starts if (m := _ASSIGNED.match(text, at)))
        assigned = (re.sub(r"\\(.)", r"\1", value) for value in written)
        # Identifiers such as `csrf: "csrfmiddlewaretoken"` name a token, and are not one.
        found |= {v for v in assigned if re.search(r"\d", v) or len(v) >= 24}
        found |= {m[1] for at in starts if at and (m := _IN_URL.match(text, at - 1))}
        for tag in filter(_TAG_NAME.search, _TAG.findall(text)):
            found |= {value for groups in _TAG_VALUE.findall(tag) for value in groups}
    return {token for token in found if len(token) >= _SHORTEST}


def strip(
    exchanges: list[Exchange], known: Iterable[str], redactor: Redactor, said: str = ""
) -> list[Exchange]:
    """Each token becomes one stand-in everywhere, so that the recorded pages still work.

    `said` is what the task and its screens say, which may name records.
    """
    texts = [_searchable(exchange) for exchange in exchanges]
    tokens = {t for t in known if _is_distinct(t)}
    addresses = unquote(" ".join(exchange.url for exchange in exchanges))
    for exchange, text in zip(exchanges, texts, strict=True):
        around = (exchange.url, exchange.location, exchange.sent, *dict(exchange.headers).values())
        tokens |= tokens_in(" ".join([*around, "" if exchange.asset else text]))
        links = [] if exchange.asset else _LINK.findall(text)
        in_addresses = credentials_in(" ".join([exchange.url, exchange.location, *links]), said)
        tokens |= {token for token in in_addresses if _is_distinct(token)}
        if exchange.method == STORED:  # a log-in may be kept under any name
            tokens |= {t for t in _stored_tokens(json.loads(text)) if t not in addresses}
    stand_ins = {
        form: _stand_in(token, number)
        for number, token in enumerate(sorted(tokens))
        for form in _spellings(token)
    }
    forms = sorted(stand_ins, key=len, reverse=True)

    def clean(text: str) -> str:
        for form in forms:
            text = text.replace(form, stand_ins[form])
        return redactor.text(text)

    def body(exchange: Exchange, text: str) -> bytes:
        if exchange.method == STORED:
            return json.dumps(_without_named(json.loads(clean(text)))).encode()
        if exchange.is_text and not exchange.is_binary_frame:
            return clean(text).encode()
        if exchange.is_binary_frame and text:  # its format counts bytes, so their number stays
            for form in forms:
                text = text.replace(form, "x" * len(form.encode(errors="replace")))
            text = _NAMED_IN_BINARY.sub(lambda found: found[1] + "x" * len(found[2]), text)
            return redactor.blanked(text).encode(errors="surrogateescape")
        # Other replies (PDFs, spreadsheets, archives) cannot be searched for secrets.
        return exchange.body if exchange.asset else b""

    return [
        replace(
            e,
            url=clean(e.url),
            location=clean(e.location),
            action=clean(e.action),
            headers=tuple((name, clean(value)) for name, value in e.headers),
            arguments=tuple(
                (clean(name), clean(value)) for name, value in _unspread(e.arguments, redactor)
            ),
            sent=clean(e.sent),
            body=body(e, text),
        )
        for e, text in zip(exchanges, texts, strict=True)
    ]


def _unspread(fields: Sequence[tuple[str, str]], redactor: Redactor) -> list[tuple[str, str]]:
    """The fields, with a marker in each of a row that spells a code."""
    values = [value for _, value in fields]
    for name, code in redactor.known:
        for start in range(len(values)) if len(code) in _CODE_LENGTHS else ():
            sums = accumulate(values[start : start + len(code)])
            if count := next((n for n, text in enumerate(sums, 1) if text == code), 0):
                values[start : start + count] = [marker(name)] * count
    return [(name, value) for (name, _), value in zip(fields, values, strict=True)]


def _is_distinct(token: str) -> bool:
    """Whether it can be replaced everywhere without harm to a page's own words."""
    return len(token) >= 16 or (len(token) >= _SHORTEST and not token.isalpha())


def _spellings(token: str) -> set[str]:
    """Replacing only a part of its escaped form would break the script that holds it."""
    escaped = json.dumps(token)[1:-1]
    in_urls = {unquote(token), quote(token, safe="")}
    return {token, html.escape(token), escaped, escaped.replace("/", "\\/"), *in_urls}


def _searchable(exchange: Exchange) -> str:
    """The body as text. Empty if a secret in it would not show, as in a compressed frame."""
    body = exchange.body
    if not exchange.is_binary_frame:
        return body.decode(errors="replace") if exchange.is_text else ""
    is_packed = _PACKED.search(body) or len(zlib.compress(body, 1)) > len(body) > _TOO_SHORT_TO_PACK
    return "" if is_packed and not exchange.is_text else body.decode(errors="surrogateescape")


def _stored_tokens(data: object, name: str = "") -> Iterator[str]:
    """The texts in a browser's storage that are named like a secret, or look like one."""
    if isinstance(data, dict | list):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _stored_tokens(item, f"{name} {key}")
    elif isinstance(data, str):
        with suppress(ValueError, RecursionError):
            if data[:1] in tuple('{["'):
                yield from _stored_tokens(json.loads(data), name)
                return
        yield from _OPAQUE.findall(data)
        is_named = names_secret(name.rpartition(" ")[2])
        if is_named and len(data) >= _SHORTEST and json.dumps(data)[1:-1] == data:
            yield data


def _without_named(data: object, *, is_secret: bool = False) -> object:
    """Stored data, with all blanked that lies under the name of a secret, however short."""
    if isinstance(data, dict):
        return {
            key: _without_named(item, is_secret=is_secret or names_secret(key) or _is_pin(key))
            for key, item in data.items()
        }
    if isinstance(data, list):
        return [_without_named(item, is_secret=is_secret) for item in data]
    if isinstance(data, str) and data[:1] in tuple('{["'):
        with suppress(ValueError, RecursionError):
            return json.dumps(_without_named(json.loads(data), is_secret=is_secret))
    if not is_secret or data in (None, "", True, False) or "removed-token" in str(data):
        return data
    if isinstance(data, str):
        return "removed-token"
    return _NEVER * 1000 if isinstance(data, int) and data > _NEVER // 4 else 0  # when it expires


def _is_pin(name: str) -> bool:
    return "pin" in spaced(name).split()


def _stand_in(token: str, number: int) -> str:
    """A page may read a JWT's claims, so that keeps its shape and its short ones, and lasts."""
    name = f"removed-token-{number}"
    with suppress(ValueError, AttributeError):
        _, payload, _ = token.split(".")
        claims = json.loads(base64.urlsafe_b64decode(f"{payload}==")).items()
        plain = ((k, v) for k, v in claims if isinstance(v, int) or is_plain_word(str(v)))
        flags = {name: value for name, value in plain if not names_secret(name)}
        parts = ({"alg": "none"}, flags | {"exp": _NEVER})
        packed = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
        return ".".join([*(text.decode().rstrip("=") for text in packed), name])
    return name
