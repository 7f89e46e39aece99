"""A task's sentence as a verb and its phrases, so that two wordings can be compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evoskill.model.text import CJK, squeeze
from evoskill.retrieval.matching import grammar as known

_TOKEN = re.compile(rf"{known.SLOT}|'s\b|[{CJK}]|[^\W{CJK}]+(?:'t\b)?|[^\s:]")
_COUSIN = re.compile("|".join(rf"\b{w}\b" if w.isascii() else w for w in known.NEAR_SYNONYMS))
_CHINESE = re.compile(f"[{CJK}]")
_ROLES = known.ATTRIBUTES | known.DIRECTIONS | known.LOGIC


class NounPhrase(NamedTuple):
    """Such as `the supplier "Acme"`: some words, and the numbers of the values that they label."""

    words: tuple[str, ...]
    slots: tuple[int, ...]


class Phrase(NamedTuple):
    role: str
    """The word that it starts with; empty for the verb's object."""
    things: tuple[NounPhrase, ...]
    """Each owns the next."""


class Sentence(NamedTuple):
    verb: str
    meanings: frozenset[str]
    groups: tuple[tuple[Phrase, ...], ...]
    """A phrase, and then those that describe it."""
    ordered: bool
    text: str

    @property
    def words(self) -> list[str]:
        things = (thing for group in self.groups for phrase in group for thing in phrase.things)
        return [word for thing in things for word in thing.words]


def cousins_in(text: str) -> set[str]:
    return set(_COUSIN.findall(text.casefold()))


def tidy(text: str) -> str:
    """Without courtesies and the closing full stop."""
    text = squeeze(unicodedata.normalize("NFKC", text)).replace("’", "'")
    return known.COURTESY.sub("", text.rstrip(".。! ")).rstrip(".。!, ")


@lru_cache(maxsize=16384)
def parse(marked: str) -> Sentence:
    """`marked` has a `vocabulary.SLOT` character in the place of each value."""
    plain = _lowered(tidy(marked))
    text = _COUSIN.sub(lambda found: known.NEAR_SYNONYMS[found[0]], plain)
    for pattern, written in known.CHINESE if _CHINESE.search(text) else known.ENGLISH:
        text = pattern.sub(written, text)
    head = known.VERB.match(text) or _TOKEN.match(text)
    # A sentence that starts with a value has no verb.
    verb = head[0] if head and not _is_slot(head[0]) else ""
    tokens = _TOKEN.findall(text[len(verb) :])
    meant = set(known.VERBS.get(verb, "").split())
    new = bool(meant & {"add", "create"}) and tokens[:1] == ["new"]
    phrases = _phrases(tokens[new:], meant)
    roles = [phrase.role for phrase in phrases]
    if meant & {"add", "attach", "create"}:
        meant = _kind_of_adding(meant, phrases, new)
    elif meant == {"remove"} and len(phrases) == 1:  # to remove from a group is not to delete
        meant = {"delete", verb}
    elif meant == {"change"} and "to" not in roles:  # to update a plug-in is not to edit it
        meant = {verb}
    groups = _grouped(phrases)
    heads = [group[0].role for group in groups]
    ordered = len(set(heads)) < len(heads) or not known.LOGIC.isdisjoint(heads)
    return Sentence(verb, frozenset(meant or {verb}), groups, ordered, plain)


def _lowered(text: str) -> str:
    text = re.sub(r",? (?:from )?A(?: to |-)Z\b", " ascending", text, flags=re.I)
    text = re.sub(r",? (?:from )?Z(?: to |-)A\b", " descending", text, flags=re.I)
    text = re.sub(r"(?<= )A\b", "letter_a", text)  # plan A is no article
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text.casefold())
    return re.sub(rf" ?([{CJK}]) ?", r"\1", text)


def _is_slot(token: str) -> bool:
    return 0 <= ord(token[0]) - known.FIRST_SLOT < 256


def _has_value(phrase: Phrase) -> bool:
    return any(thing.slots for thing in phrase.things)


def _phrases(tokens: list[str], meant: set[str]) -> list[Phrase]:
    cut: list[tuple[str, list[str]]] = [("", [])]
    for token, following in zip(tokens, [*tokens[1:], "."], strict=False):
        role, held = cut[-1]
        valued = any(map(_is_slot, held))
        # "The price for X" is X's price, but "the requests for X" are not X's requests.
        owns = token == "for" and "change" in meant
        if not _is_slot(following):
            owns |= (token == "on" and "change" in meant) or (
                token == "for" and bool(meant & known.LOOKING)
            )
        if owns and held and not valued and not role:
            held.append("of")
        elif token == "named" and _is_slot(following):
            cut += [(",", ["name"])] if valued or not held else []
        elif token == "and" and valued and role in known.ATTRIBUTES:
            cut.append((role, []))
        elif token == "," and following in _ROLES | {"named"}:
            continue
        elif token in _ROLES:
            cut.append((token, []))
        else:
            held.append(token)
    phrases: list[Phrase] = []
    for role, held in cut:
        phrase = Phrase(role, tuple(_things(held)))
        if role in known.ATTRIBUTES and not _has_value(phrase):
            # "In their title" says something about the phrase before, and must stay with it.
            tail = NounPhrase((role, *held), ())
            phrases[-1] = phrases[-1]._replace(things=(*phrases[-1].things, tail))
        else:
            phrases.append(phrase)
    return phrases


def _things(tokens: list[str]) -> Iterator[NounPhrase]:
    """The owner first, whether it was "the price of X", "X's price" or "X的价格"."""
    owner_first = " 's ".join(reversed(" ".join(tokens).split(" of "))).split()
    words: list[str] = []
    slots: list[int] = []
    labelled = False
    for token in owner_first:
        # A label stands on one side of its values, so what comes after both is another thing.
        complete = bool(words) and not labelled if _is_slot(token) else labelled
        if slots and (complete or token == "'s"):
            yield NounPhrase(tuple(words), tuple(slots))
            words, slots = [], []
        if _is_slot(token):
            labelled = bool(words)
            slots.append(ord(token) - known.FIRST_SLOT)
        elif token != "'s":
            words.append(token)
    if words or slots:
        yield NounPhrase(tuple(words), tuple(slots))


def _kind_of_adding(meant: set[str], phrases: list[Phrase], new: bool) -> set[str]:
    """To add a user to a group is not to create one, unless the user is described as new."""
    last = phrases[-1]
    into = last.role == "to" and all(phrase.role != "from" for phrase in phrases)
    if into and _has_value(last):
        phrases[-1] = last._replace(role="in")
    if meant != {"add"}:
        return meant
    if new or all(phrase.role != "to" for phrase in (*phrases, last)) or "from" in dict(phrases):
        return {"create"}
    described = sum(phrase.role == "with" for phrase in phrases) > 1
    return {"attach", "create"} if described else {"attach"}


def _grouped(phrases: list[Phrase]) -> tuple[tuple[Phrase, ...], ...]:
    groups: list[list[Phrase]] = []
    for phrase in phrases:
        if phrase.role in known.ATTRIBUTES:
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return tuple(map(tuple, groups))
