"""Replacing values in what a page, a document or an address says, whatever escapes it uses."""

import html
import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

from evoskill.model.spelling import SPELLINGS, spell
from evoskill.model.text import whole

MIN_DISTINCTIVE = 4  # a shorter text turns up in a page by chance
_MAX_DEPTH = 5  # of documents inside strings
_MARKUP = re.compile(
    r"(?P<opening><(?P<raw>script|style)\b[^>]*>)(?P<code>.*?)(?=</(?P=raw))"
    r"""|(?P<tag></?[A-Za-z!?](?:[^>"']|"[^"]*"|'[^']*')*+>)|(?P<text>[^<]+)""",
    re.I | re.S,
)
_ATTRIBUTE = re.compile(r"""([\w:@.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_LAYOUT = re.compile(
    "class|style|type|role|rel|d|points|viewbox|width|height|(?:col|row)span|tabindex|size|rows"
    "|cols|min|max|step|(?:min|max)length",
    re.I,
)
_LITERAL = re.compile(
    r"""(?P<string>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')(?P<key>\s*:)?"""
    r"|(?<=[:,\[(])(?P<space>\s*)(?P<number>-?\d+(?:\.\d+)?)(?=\s*[,\]})])"
)
_ID_KEY = re.compile(r'(?:id|pk|key|no|number)"\s*:\Z', re.I)
_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|[?#]|[\w.-]+\?)\S*")
_ADDRESS_PART = re.compile(r"(?P<name>(?<=[?&;])[\w.%\[\]-]*=)?(?P<part>[^/?&#]*)")


class Renamer:
    """Replaces each of the `old` values by the `new` one of that name, in all its spellings.

    `codecs` are those in which the application's forms fill an address.
    """

    def __init__(
        self, old: Mapping[str, str], new: Mapping[str, str], codecs: Collection[str] = ()
    ) -> None:
        self._codecs = dict.fromkeys(["utf-8", *codecs])
        self._forms: dict[str, str] = {}
        for name in (name for name in old if old[name] != new[name]):
            for spelling in SPELLINGS:
                a, b = spell(old[name], spelling), spell(new[name], spelling)
                telling = len(a or "") >= MIN_DISTINCTIVE and spelling not in ("lower", "upper")
                if a and b and (telling or not spelling):
                    self._forms.setdefault(a, b)
        # A part of a name in a program, as in `btn-Save` or `row.Name`, is not the value.
        patterns = (
            rf"(?<![A-Za-z][.\-_]){whole(form)}(?![_(])"
            for form in sorted(self._forms, key=len, reverse=True)
        )
        self._pattern = re.compile("|".join(patterns) or "(?!)")
        # What no escape is likely to touch, by which most texts are passed over unread.
        runs = (max(re.findall("[A-Za-z0-9]+", form), key=len, default="") for form in self._forms)
        self._sign = re.compile("|".join(runs) if self._forms else "(?!)")

    def body(self, text: str, content_type: str, *, echoes: bool = False) -> str:
        """`echoes` is for a reply that gives back what was sent, however short."""
        if echoes and "json" in content_type:
            return self._code(text, 0, any_number=True)
        if "html" in content_type or "xml" in content_type:
            return self._markup(text, 0)
        return self._code(text, 0) if "javascript" in content_type else self.text(text)

    def text(self, text: str, depth: int = 0) -> str:
        """Any decoded text. It may itself be a document, a piece of a page or an address."""
        if not self._sign.search(text):
            return text
        if text in self._forms:
            return self._forms[text]
        if depth < _MAX_DEPTH:
            if re.match(r'\s*[^\s{\["<]{0,40}(?:[\[{]\s*["\[{\d]|\[\s*null|".*"\s*\Z)', text, re.S):
                return self._code(text, depth + 1)
            if re.search(r"</[A-Za-z]|<[A-Za-z][^<>]*>", text):
                return self._markup(text, depth + 1)
            if _ADDRESS.fullmatch(text):
                return self.url(text, depth + 1)
        return self._pattern.sub(lambda found: self._forms[found[0]], text)

    def url(self, url: str, depth: int = 0) -> str:
        if not self._sign.search(url):
            return url
        host = ""
        with suppress(ValueError):
            host = urlsplit(url).netloc
        start = url.find(host) + len(host)

        def part(found: re.Match[str]) -> str:
            decode, encode = (unquote_plus, quote_plus) if found["name"] else (unquote, quote)
            for codec in self._codecs:
                with suppress(UnicodeError):
                    then = decode(found["part"], codec, "strict")
                    if (now := self.text(then, depth + 1)) != then:
                        plain = "".join(set(found["part"]) - set("%+"))
                        return (found["name"] or "") + encode(now, plain, codec)
            return found[0]

        return url[:start] + _ADDRESS_PART.sub(part, url[start:])

    def binary(self, data: bytes) -> bytes:
        """Its format is unknown and may count bytes, so only values of one length are swapped."""
        for old in sorted(self._forms, key=len, reverse=True):
            then, now = old.encode(), self._forms[old].encode()
            if len(then) == len(now) >= MIN_DISTINCTIVE:
                data = data.replace(then, now)
        return data

    def _markup(self, markup: str, depth: int) -> str:
        def escaped(text: str) -> str:
            then = html.unescape(text)
            return text if (now := self.text(then, depth + 1)) == then else html.escape(now)

        def attribute(found: re.Match[str]) -> str:
            then = found[2] or found[3] or found[4] or ""
            if _LAYOUT.fullmatch(found[1]):
                return found[0]
            is_code = found[1].lower().startswith("on")
            code = is_code and self._code(html.unescape(then), depth, any_number=True)
            now = html.escape(code) if code else escaped(then)
            return found[0] if html.unescape(now) == html.unescape(then) else f'{found[1]}="{now}"'

        def piece(found: re.Match[str]) -> str:
            if not self._sign.search(found[0]) or (found["raw"] or "").lower() == "style":
                return found[0]
            if found["raw"]:
                return found["opening"] + self._code(found["code"], depth)
            return _ATTRIBUTE.sub(attribute, found[0]) if found["tag"] else escaped(found[0])

        return _MARKUP.sub(piece, markup)

    def _code(self, code: str, depth: int, *, any_number: bool = False) -> str:
        """JSON or a script, in which only strings and numbers are data.

        Without `any_number`, a short one counts only if it is named as an id.
        """

        def literal(found: re.Match[str]) -> str:
            if number := found["number"]:
                is_id = _ID_KEY.search(code, max(0, found.start() - 20), found.start())
                now = self._forms.get(number, "") if is_id or len(number) > 2 or any_number else ""
                return found["space"] + now if re.fullmatch(r"[1-9][\d.]*", now) else found[0]
            if not self._sign.search(found[0]):
                return found[0]
            then = _string(found["string"])
            if found["key"] and re.fullmatch("[a-z_]+", then):  # the program's own name for a field
                return found[0]
            if (now := self.text(then, depth + 1)) == then:
                return found[0]
            return json.dumps(now).replace("</", "<\\/") + (found["key"] or "")

        return _LITERAL.sub(literal, code)


def _string(literal: str) -> str:
    """The text of a string in JSON or JavaScript. Empty if it cannot be read."""

    def as_json(found: re.Match[str]) -> str:
        if found[0] in ('"', "\\x"):
            return '\\"' if found[0] == '"' else "\\u00"
        return found[0] if found[0][1] in '"\\/bfnrtu' else found[0][1]

    inner = re.sub(r'\\.|"', as_json, literal[1:-1])
    with suppress(ValueError):
        return str(json.loads(f'"{inner}"', strict=False))
    return ""
