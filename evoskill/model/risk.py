"""How much harm an action can do."""

import re
from collections.abc import Iterable
from enum import StrEnum

from evoskill.language import wording
from evoskill.language.lexicon import files, lacks_file
from evoskill.model.text import words

_STEM = 4  # letters that a word shares with its other forms


class Risk(StrEnum):
    READ_ONLY = "read-only"
    REVERSIBLE = "reversible"
    COSTLY = "costly"
    IRREVERSIBLE = "irreversible"

    @property
    def rank(self) -> int:
        return list(Risk).index(self)

    @property
    def needs_approval(self) -> bool:
        return self.rank >= Risk.COSTLY.rank


def highest(risks: Iterable[Risk]) -> Risk:
    return max(risks, key=lambda risk: risk.rank, default=Risk.READ_ONLY)


def risk_of(
    label: str, requests: Iterable[str] = (), *, around: Iterable[str] = (), language: str = ""
) -> Risk:
    """Class an action by its wording and by the writes that it sent, each as "METHOD path".

    `around` are the task's and the screen's own words, and `language` is that of the page.
    """
    sent = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(requests))
    if wording.IRREVERSIBLE.search(label) or wording.IRREVERSIBLE.search(sent):
        return Risk.IRREVERSIBLE
    if not sent:
        return Risk.READ_ONLY
    verbs = " ".join(part.rstrip("/").rpartition("/")[2] for part in sent.split())
    if lacks_file(language) or wording.COSTLY.search(label) or wording.COSTLY.search(verbs):
        return Risk.COSTLY
    is_mild = wording.REVERSIBLE.search(label) and _is_understood(label, around)
    return Risk.REVERSIBLE if is_mild else Risk.COSTLY


def _is_understood(label: str, around: Iterable[str]) -> bool:
    """Whether each part of the label has a harmless word, and else only names what is at hand."""
    at_hand = {word[:_STEM] for text in around for word in words(text)}
    # The Dutch for "and" is the French for "in".
    own = {code for code, _ in files() if wording.REVERSIBLE.of([code]).search(label)}
    parts = re.split("[&+]", wording.AND.of({"en", *own}).sub("&", label))
    return all(
        wording.HARMLESS.search(part)
        and all(w.isdigit() or w[:_STEM] in at_hand for w in words(wording.PLAIN.sub(" ", part)))
        for part in parts
        if words(wording.SMALL.sub(" ", part))
    )
