"""Rewrite a recording to hold other values, so that a skill can be tried with them."""

import html
import json
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from urllib.parse import quote, quote_plus, urlsplit

from evoskill.model import template
from evoskill.model.recording import Exchange
from evoskill.model.skill import Skill
from evoskill.model.spelling import SPELLINGS, as_date, spell
from evoskill.model.text import CJK, whole

_MIN_DISTINCTIVE = 4  # a shorter text turns up in a page by chance
_MAX_TRIES = 30


def perturb(value: str) -> str:
    """A different value of the same form: "Acme" -> "Adnf", or a date one day away."""
    if day := as_date(value):
        spelling = next((s for s in SPELLINGS if spell(day.isoformat(), s) == value), "")
        other = day + timedelta(days=1 if day.day < 28 else -1)
        return spell(other.isoformat(), spelling) or value
    head, at, domain = value.partition("@")
    changeable = list(re.finditer(rf"[A-Za-z1-9{CJK}]", head)) or list(re.finditer("0", head))
    for found in changeable[-1 if len(head) < _MIN_DISTINCTIVE or head[-1].isdigit() else -3 :]:
        char = {"z": "a", "Z": "A", "9": "8"}.get(found[0], chr(ord(found[0]) + 1))
        head = head[: found.start()] + char + head[found.end() :]
    return head + at + domain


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
    everywhere, bodies = _Renamer(old, new, old), _Renamer(old, new, in_pages)

    def body(exchange: Exchange) -> bytes:
        if exchange.asset or not exchange.is_text:
            return exchange.body
        # A write's reply may hand back what was typed, for the next request to carry.
        renamer = everywhere if exchange.is_write else bodies
        return renamer.text(exchange.body.decode(errors="replace")).encode()

    # A link in a page that was left alone still leads to the old address, so both are served.
    return [
        copy
        for e in exchanges
        for copy in dict.fromkeys(
            replace(e, url=url, location=everywhere.url(e.location), body=body(e))
            for url in ([everywhere.url(e.url)] if e.is_write else [everywhere.url(e.url), e.url])
        )
    ]


def renamed_url(url: str, old: dict[str, str], new: dict[str, str]) -> str:
    return _Renamer(old, new, old).url(url)


class _Renamer:
    """Replaces the values of `names` in text, in each spelling and encoding."""

    def __init__(self, old: dict[str, str], new: dict[str, str], names: Collection[str]) -> None:
        self._forms: dict[str, str] = {}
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
                    for encode in _ENCODINGS:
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


_ENCODINGS = (
    str,
    html.escape,
    lambda text: html.escape(text).replace("&#x27;", "&#39;").replace("&quot;", "&#34;"),
    lambda text: json.dumps(text)[1:-1],
    lambda text: quote(text, safe=""),
    quote_plus,
)
