"""Rewrite a recording to hold other values, so that a skill can be tried with them."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from random import Random

from evoskill.learning.replay.renaming import MIN_DISTINCTIVE, Renamer
from evoskill.learning.tasks.slots import without_secrets
from evoskill.model import template
from evoskill.model.listing import INCOMPLETE
from evoskill.model.recording import Exchange
from evoskill.model.requests.call import FRAME
from evoskill.model.skill import ITEM, Skill
from evoskill.model.spelling import SPELLINGS, as_date, spell
from evoskill.model.text import CJK, mentions
from evoskill.model.trajectory import Run
from evoskill.surfaces.browser.engine_io import is_polling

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
    changeable = list(re.finditer(rf"[A-Za-z1-9{CJK}]|(?=[^\0-\u024f])[^\W\d_]", head)) or list(
        re.finditer("0", head)
    )
    for found in changeable[-1 if len(head) < MIN_DISTINCTIVE or head[-1].isdigit() else -3 :]:
        char = {"z": "a", "Z": "A", "9": "8", "я": "а", "Я": "А"}.get(found[0]) or _next_character(
            found[0]
        )
        head = head[: found.start()] + char + head[found.end() :]
    return head + at + domain


def _next_character(char: str) -> str:
    """The next one that an old form can send, if it can send this one."""
    codecs = [codec for codec in _OLD_CODECS if char.encode(codec, "ignore")]
    later = (chr(ord(char) + step) for step in range(1, _MAX_STEP))
    alike = (c for c in later if unicodedata.category(c) == unicodedata.category(char))
    sendable = (c for c in alike if all(c.encode(codec, "ignore") for codec in codecs))
    return next(sendable, chr(ord(char) + 1))


def unused_value(value: str, taken: str, others: Collection[str] = ()) -> str:
    """A value of the same form that `taken` does not mention. The same one if there is none."""
    free = (new for new in _variants(value) if new not in others and not mentions(taken, new))
    return next(free, value)


def _variants(value: str) -> Iterator[str]:
    """The nearest first. Where ids are consecutive, those are taken, and so digits are drawn."""
    new = value
    for _ in range(_MAX_TRIES):
        yield (new := perturb(new))
    if not as_date(value) and (number := re.search(r"\d+(?=\D*$)", value)):
        draw = Random(value)
        for length in (len(number[0]) + extra for extra in range(3) for _ in range(_MAX_TRIES)):
            digits = str(draw.randrange(10 ** (length - 1), 10**length))
            yield value[: number.start()] + digits + value[number.end() :]


def other_values(
    skill: Skill, values: dict[str, str], taken: str, exchanges: Sequence[Exchange] = ()
) -> dict[str, str]:
    """The values, each changed unless it is a secret, pinned or a file.

    `taken` is the recorded text: a value to look for must not collide with a record that is there.
    """
    files = {n for step in skill.steps if step.kind == "upload" for n in template.names(step.value)}
    changed, sought = dict(values), read_from_pages(skill)
    for parameter in skill.parameters:
        name = parameter.name
        if parameter.secret or parameter.pinned or name in files:
            continue
        own = f"{name}.0" if f"{name}.0" in values else name  # of a list, its first item
        there = taken if own in sought or len(values[own]) >= MIN_DISTINCTIVE else ""
        new = unused_value(values[own], there, [*changed.values(), *values.values()])
        if own in sought and exchanges and not _is_in_data(exchanges, values[own], new):
            continue
        changed[own] = new
        changed[name] = values[name].replace(values[own], changed[own], 1)
    return changed


def with_other_outputs(
    exchanges: list[Exchange], source: Run, skill: Skill
) -> tuple[list[Exchange], dict[str, str]]:
    """The recording with other texts in place of the run's answers, and those texts by name."""
    if any(step.conditions for step in skill.steps):  # another reading may take another branch
        return exchanges, {}
    fixed = (step.output for step in skill.steps if step.choices or step.rows)
    outputs = without_secrets({name: str(text) for name, text in source.outputs.items()})
    old = {n: outputs[n] for n in outputs.keys() - {*fixed, "downloads", INCOMPLETE}}
    old = {name: text for name, text in old.items() if len(text) >= MIN_DISTINCTIVE}
    new = {name: unused_value(text, source.final.text) for name, text in old.items()}
    return renamed(exchanges, old, new, old), new


def _is_in_data(exchanges: Sequence[Exchange], old: str, new: str) -> bool:
    """Whether a page or a reply has the value. One that only a script has cannot be changed."""
    renamer = Renamer({"": old}, {"": new})
    return any(_renamed_body(e, renamer) != e.body for e in exchanges)


def read_from_pages(skill: Skill) -> set[str]:
    """The parameters that the skill looks for on a screen, rather than only types."""
    texts = [
        template.rename(text, {ITEM: f"{step.each}.0"} if step.each else {})
        for step in skill.steps
        for text in (
            *(step.target.templates() if step.target else ()),
            *(step.drop.target.templates() if step.drop else ()),
            *step.scene.templates(),
            *(step.rows.templates() if step.rows else ()),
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
    everywhere = Renamer(old, new, codecs)
    bodies = Renamer({name: old[name] for name in in_pages}, new, codecs)
    # A write's reply may hand back what was typed, for the next request to carry. So may any
    # frame, once the server has been told of a value.
    has_told = False
    copies: list[Exchange] = []
    for e in exchanges:
        url, sent = everywhere.url(e.url), everywhere.text(e.sent)
        is_frame = bool(e.socket) or is_polling(e.url)
        echoes = e.is_write or e.method == FRAME or (is_frame and has_told)
        body = _renamed_body(e, everywhere if echoes else bodies)
        has_told |= e.is_write or sent != e.sent or (e.method == FRAME and body != e.body)
        changed = replace(
            e, location=everywhere.url(e.location), body=body, sent=sent,
            action=everywhere.text(e.action),
            headers=tuple((name, everywhere.text(value)) for name, value in e.headers),
            arguments=tuple((name, everywhere.text(value)) for name, value in e.arguments),
        )  # fmt: skip
        # A link in a page that was left alone still leads to the old address, so both are served.
        urls = [url] if e.is_write or is_frame else dict.fromkeys([url, e.url])
        copies += [replace(changed, url=url) for url in urls]
    return copies


def _renamed_body(exchange: Exchange, renamer: Renamer) -> bytes:
    if exchange.is_binary_frame and not (exchange.is_text and exchange.body[:1] in b"{["):
        return renamer.binary(exchange.body)
    if exchange.asset or not exchange.is_text:
        return exchange.body
    text = exchange.body.decode(errors="replace")
    return renamer.body(text, exchange.content_type, echoes=exchange.is_write).encode()


def renamed_url(url: str, old: dict[str, str], new: dict[str, str]) -> str:
    return Renamer(old, new).url(url)
