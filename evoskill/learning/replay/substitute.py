"""Rewrite a recording to hold other values, so that a skill can be tried with them."""

import html
import json
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import timedelta
from functools import partial
from urllib.parse import quote, quote_plus, urlsplit

from evoskill.model import template
from evoskill.model.recording import Exchange
from evoskill.model.requests.call import FRAME
from evoskill.model.skill import Skill
from evoskill.model.spelling import SPELLINGS, as_date, spell
from evoskill.model.text import CJK, whole
from evoskill.surfaces.browser.engine_io import is_polling

_MIN_DISTINCTIVE = 4  # a shorter text turns up in a page by chance
_MAX_TRIES = 30
_OLD_CODECS = ("cp932", "gbk", "big5", "cp949")
_MAX_STEP = 200


def perturb(value: str) -> str:
    """A different value of the same form: "Acme" -> "Adnf", or a date one day away."""
    if day := as_date(value):
        spelling = next((s for s in SPELLINGS if spell(day.isoformat(), s) == value), "")
        other = day + timedelta(days=1 if day.day < 28 else -1)
        return spell(other.isoformat(), spelling) or value
    head, at, domain = value.partition("@")
    changeable = list(re.finditer(rf"[A-Za-z1-9{CJK}]", head)) or list(re.finditer("0", head))
    for found in changeable[-1 if len(head) < _MIN_DISTINCTIVE or head[-1].isdigit() else -3 :]:
        char = {"z": "a", "Z": "A", "9": "8"}.get(found[0]) or _next_character(found[0])
        head = head[: found.start()] + char + head[found.end() :]
    return head + at + domain


def _next_character(char: str) -> str:
    """The next one that an old form can send, if it can send this one."""
    codecs = [codec for codec in _OLD_CODECS if char.encode(codec, "ignore")]
    later = (chr(ord(char) + step) for step in range(1, _MAX_STEP))
    sendable = (c for c in later if all(c.encode(codec, "ignore") for codec in codecs))
    return next(sendable, chr(ord(char) + 1))


def other_values(skill: Skill, values: dict[str, str], taken: str) -> dict[str, str]:
    """The values, each perturbed unless it is a secret, pinned or a file.

    `taken` is the recorded text: a new value must not collide with a record that is there.
    """
    files = {n for step in skill.steps if step.kind == "upload" for n in template.names(step.value)}
    changed = dict(values)
    for parameter in skill.parameters:
        if not (parameter.secret or parameter.pinned or parameter.name in files):
            new = perturb(values[parameter.name])
            for _ in range(_MAX_TRIES):
                if new not in changed.values() and not (new and re.search(whole(new), taken)):
                    break
                new = perturb(new)
            changed[parameter.name] = new
    return changed


def read_from_pages(skill: Skill) -> set[str]:
    """The parameters that the skill looks for on a screen, rather than only types."""
    texts = [
        text
        for step in skill.steps
        for text in (
            *(step.target.templates() if step.target else ()),
            *step.scene.templates(),
            *(dialog.message for dialog in step.dialogs),
            step.value if step.kind == "select" else "",
        )
    ]
    return {name for text in texts for name in template.names(text)}


def renamed(
    exchanges: list[Exchange], old: dict[str, str], new: dict[str, str], in_pages: Collection[str]
) -> list[Exchange]:
    """The exchanges with the `old` values replaced by the `new`.

    Addresses change for every parameter, and pages only for those in `in_pages`.
    """
    codecs = {exchange.codec for exchange in exchanges}
    everywhere, bodies = _Renamer(old, new, old, codecs), _Renamer(old, new, in_pages, codecs)
    # A write's reply may hand back what was typed, for the next request to carry. So may any
    # frame, once the server has been told of a value.
    has_told = False
    copies: list[Exchange] = []
    for e in exchanges:
        body, url, sent = e.body, everywhere.url(e.url), everywhere.text(e.sent)
        is_frame = bool(e.socket) or is_polling(e.url)
        if e.is_text and not e.asset:
            echoes = e.is_write or e.method == FRAME or (is_frame and has_told)
            body = (everywhere if echoes else bodies).text(body.decode(errors="replace")).encode()
        has_told |= e.is_write or sent != e.sent or (e.method == FRAME and body != e.body)
        changed = replace(
            e, location=everywhere.url(e.location), body=body, sent=sent,
            action=everywhere.text(e.action),
            headers=tuple((name, everywhere.text(value)) for name, value in e.headers),
        )  # fmt: skip
        # A link in a page that was left alone still leads to the old address, so both are served.
        urls = [url] if e.is_write or is_frame else dict.fromkeys([url, e.url])
        copies += [replace(changed, url=url) for url in urls]
    return copies


def renamed_url(url: str, old: dict[str, str], new: dict[str, str]) -> str:
    return _Renamer(old, new, old).url(url)


class _Renamer:
    """Replaces the values of `names` in text, in each spelling and encoding."""

    def __init__(
        self, old: dict[str, str], new: dict[str, str], names: Collection[str],
        codecs: Collection[str] = (),
    ) -> None:  # fmt: skip
        self._forms: dict[str, str] = {}
        # A form puts its page's charset into an address.
        in_forms: list[Callable[[str], str]] = [
            partial(quote_plus, encoding=c, errors="xmlcharrefreplace") for c in codecs
        ]
        for name in names:
            if old[name] == new[name]:
                continue
            for spelling in SPELLINGS:
                a, b = spell(old[name], spelling), spell(new[name], spelling)
                if not (a and b):
                    continue
                if not spelling or (
                    len(a) >= _MIN_DISTINCTIVE and spelling not in ("lower", "upper")
                ):
                    for encode in [*_ENCODINGS, *in_forms]:
                        self._forms.setdefault(encode(a), encode(b))
        # Markup and code are spared: a short value must be a whole text, a longer one a whole word.
        patterns = [
            rf"(?<![<.\-_])(?<!</){whole(form)}(?![=(_])"
            if len(form) >= _MIN_DISTINCTIVE or not form.isascii()
            else rf"(?:(?<=[>\"'/=#])|(?<=[^\W\d] )){re.escape(form)}(?=\s*[<\"'/&?]|$)"
            for form in sorted(self._forms, key=len, reverse=True)
        ]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._forms[found[0]], text)

    def url(self, url: str) -> str:
        host = urlsplit(url).netloc
        start = url.find(host) + len(host)
        return url[:start] + self.text(url[start:])


_ENCODINGS: tuple[Callable[[str], str], ...] = (
    str,
    html.escape,
    lambda text: html.escape(text).replace("&#x27;", "&#39;").replace("&quot;", "&#34;"),
    lambda text: json.dumps(text)[1:-1],
    lambda text: quote(text, safe=""),
    quote_plus,
)
