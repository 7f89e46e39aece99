"""Taking cookies and tokens out of recorded traffic."""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote, unquote

from evoskill.model.recording import Exchange
from evoskill.model.redaction import Redactor, marker
from evoskill.model.requests.names import TOKEN_NAME

_SHORTEST = 8  # a shorter cookie is a preference, such as "en" or "dark"
_NAME = rf"[\w.-]{{0,30}}?(?:{TOKEN_NAME.pattern}|password)[\w.-]{{0,30}}"
_VALUE = rf"([\w.~+/=%:|!*-]{{{_SHORTEST},}})"
_QUOTE = r"""(?:\\?["']|&#3[49];|&quot;|&#x2[27];)"""
_ASSIGNED = re.compile(rf"(?<![\w.-]){_NAME}{_QUOTE}?\s*[:=]\s*{_QUOTE}{_VALUE}{_QUOTE}", re.I)
_IN_URL = re.compile(rf"[?&;#]{_NAME}={_VALUE}", re.I)
_TELLING = re.compile(f"{TOKEN_NAME.pattern}|password")
_NAME_END = re.compile(r"[\w.-]+\Z")
_BARE = re.compile(r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|\bBearer ([\w.~+/=-]{16,})")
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
        assigned = (m[1] for at in starts if (m := _ASSIGNED.match(text, at)))
        # Identifiers such as `csrf: "csrfmiddlewaretoken"` name a token, and are not one.
        found |= {v for v in assigned if re.search(r"\d", v) or len(v) >= 24}
        found |= {m[1] for at in starts if at and (m := _IN_URL.match(text, at - 1))}
        for tag in filter(_TAG_NAME.search, _TAG.findall(text)):
            found |= {value for groups in _TAG_VALUE.findall(tag) for value in groups}
    return {token for token in found if len(token) >= _SHORTEST}


def mask_url(url: str) -> str:
    return _IN_URL.sub(lambda found: found[0].removesuffix(found[1]) + marker("token"), url)


def strip(exchanges: list[Exchange], known: Iterable[str], redactor: Redactor) -> list[Exchange]:
    """Each token becomes one stand-in everywhere, so that the recorded pages still work."""
    texts = [e.body.decode(errors="replace") if e.is_text else "" for e in exchanges]
    tokens = {t for t in known if len(t) >= 16 or (len(t) >= _SHORTEST and not t.isalpha())}
    for exchange, text in zip(exchanges, texts, strict=True):
        around = (exchange.url, exchange.location, exchange.sent, *dict(exchange.headers).values())
        tokens |= tokens_in(" ".join([*around, "" if exchange.asset else text]))
    stand_ins = {
        form: f"removed-token-{number}"
        for number, token in enumerate(sorted(tokens))
        for form in (token, unquote(token), quote(token, safe=""), token.replace("/", "\\/"))
    }

    def clean(text: str) -> str:
        for form in sorted(stand_ins, key=len, reverse=True):
            text = text.replace(form, stand_ins[form])
        return redactor.text(text)

    def body(exchange: Exchange, text: str) -> bytes:
        if exchange.is_text:
            return clean(text).encode()
        # Other replies (PDFs, spreadsheets, archives) cannot be searched for secrets.
        return exchange.body if exchange.asset else b""

    return [
        replace(
            e,
            url=clean(e.url),
            location=clean(e.location),
            action=clean(e.action),
            headers=tuple((name, clean(value)) for name, value in e.headers),
            sent=clean(e.sent),
            body=body(e, text),
        )
        for e, text in zip(exchanges, texts, strict=True)
    ]
