"""A task's sentence as a verb and its phrases, so that two wordings can be compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from evoskill.model.text import CJK, squeeze
from evoskill.retrieval.matching import grammar as grammar

_TOKEN = re.compile(rf"{grammar.SLOT}|'s\b|[{CJK}]|[^\W{CJK}]+(?:'t\b)?|[^\s:]")
_NEAR_SYNONYM = re.compile(
    "|".join(rf"\b{w}\b" if w.isascii() else w for w in grammar.NEAR_SYNONYMS)
)
_CHINESE = re.compile(f"[{CJK}]")
_ROLES = grammar.ATTRIBUTES | grammar.DIRECTIONS | grammar.LOGIC


class NounPhrase(NamedTuple):
    """Such as `the supplier "Acme"`: some words, and the numbers of the values that they label."""

    words: tuple[str, ...]
    slots: tuple[int, ...]


class Phrase(NamedTuple):
    """Such as `to the group "Editors"`: a preposition or conjunction, and its noun phrases."""

    role: str
    """The word that it starts with; empty for the verb's object."""
    nouns: tuple[NounPhrase, ...]
    """Owner first: "the price of X" is X, then the price."""


class Sentence(NamedTuple):
    """A parsed wording."""

    verb: str
    meanings: frozenset[str]
    """What the verb may mean here, such as "create" for "register"."""
    groups: tuple[tuple[Phrase, ...], ...]
    """Each is a phrase, followed by those that describe it."""
    ordered: bool
    """Whether the order of the phrases matters."""
    text: str

    @property
    def words(self) -> list[str]:
        nouns = (noun for group in self.groups for phrase in group for noun in phrase.nouns)
        return [word for noun in nouns for word in noun.words]


def near_synonyms_in(text: str) -> set[str]:
    return set(_NEAR_SYNONYM.findall(text.casefold()))


def _without_courtesies(text: str) -> str:
    """The text without "please", "thanks" and the like, and without its closing full stop."""
    text = squeeze(unicodedata.normalize("NFKC", text)).replace("’", "'")
    return grammar.COURTESY.sub("", text.rstrip(".。! ")).rstrip(".。!, ")


@lru_cache(maxsize=16384)
def parse(masked: str) -> Sentence:
    """The sentence in `masked`, which has a `grammar.SLOT` character for each value."""
    plain = _normalised(_without_courtesies(masked))
    text = _NEAR_SYNONYM.sub(lambda found: grammar.NEAR_SYNONYMS[found[0]], plain)
    for pattern, replacement in grammar.CHINESE if _CHINESE.search(text) else grammar.ENGLISH:
        text = pattern.sub(replacement, text)
    head = grammar.VERB.match(text) or _TOKEN.match(text)
    # A sentence that starts with a value has no verb.
    verb = head[0] if head and not _is_slot(head[0]) else ""
    tokens = _TOKEN.findall(text[len(verb) :])
    meanings = set(grammar.VERBS.get(verb, "").split())
    new = bool(meanings & {"add", "create"}) and tokens[:1] == ["new"]
    phrases = _phrases(tokens[1:] if new else tokens, meanings)
    roles = [phrase.role for phrase in phrases]
    if meanings & {"add", "attach", "create"}:
        meanings = _resolve_adding(meanings, phrases, new)
    elif meanings == {"remove"} and len(phrases) == 1:  # to remove from a group is not to delete
        meanings = {"delete", verb}
    elif meanings == {"change"} and "to" not in roles:  # to update a plug-in is not to edit it
        meanings = {verb}
    groups = _grouped(phrases)
    heads = [group[0].role for group in groups]
    ordered = len(set(heads)) < len(heads) or not grammar.LOGIC.isdisjoint(heads)
    return Sentence(verb, frozenset(meanings or {verb}), groups, ordered, plain)


def _normalised(text: str) -> str:
    text = re.sub(r",? (?:from )?A(?: to |-)Z\b", " ascending", text, flags=re.I)
    text = re.sub(r",? (?:from )?Z(?: to |-)A\b", " descending", text, flags=re.I)
    text = re.sub(r"(?<= )A\b", "letter_a", text)  # plan A is no article
    text = re.sub(r"(?<=[a-z])-(?=[a-z])", " ", text.casefold())
    return re.sub(rf" ?([{CJK}]) ?", r"\1", text)


def _is_slot(token: str) -> bool:
    return 0 <= ord(token[0]) - grammar.FIRST_SLOT < grammar.SLOT_COUNT


def _has_value(phrase: Phrase) -> bool:
    return any(noun.slots for noun in phrase.nouns)


def _phrases(tokens: list[str], meanings: set[str]) -> list[Phrase]:
    """The tokens after the verb, split into a phrase at each preposition or conjunction."""
    segments: list[tuple[str, list[str]]] = [("", [])]
    for token, following in zip(tokens, [*tokens[1:], "."], strict=False):
        role, segment = segments[-1]
        has_value = any(map(_is_slot, segment))
        # "The price for X" is X's price, but "the requests for X" are not X's requests.
        possessive = token == "for" and "change" in meanings
        if not _is_slot(following):
            possessive |= (token == "on" and "change" in meanings) or (
                token == "for" and bool(meanings & grammar.VIEWING)
            )
        if possessive and segment and not has_value and not role:
            segment.append("of")
        elif token == "named" and _is_slot(following):
            if has_value or not segment:
                segments.append((",", ["name"]))
        elif token == "and" and has_value and role in grammar.ATTRIBUTES:
            segments.append((role, []))
        elif token == "," and following in _ROLES | {"named"}:
            continue
        elif token in _ROLES:
            segments.append((token, []))
        else:
            segment.append(token)
    phrases: list[Phrase] = []
    for role, segment in segments:
        phrase = Phrase(role, tuple(_noun_phrases(segment)))
        if role in grammar.ATTRIBUTES and not _has_value(phrase):
            # "In their title" says something about the phrase before, and must stay with it.
            tail = NounPhrase((role, *segment), ())
            phrases[-1] = phrases[-1]._replace(nouns=(*phrases[-1].nouns, tail))
        else:
            phrases.append(phrase)
    return phrases


def _noun_phrases(tokens: list[str]) -> Iterator[NounPhrase]:
    """The noun phrases, owner first, whether it was "the price of X", "X's price" or "X的价格"."""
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
            slots.append(ord(token) - grammar.FIRST_SLOT)
        elif token != "'s":
            words.append(token)
    if words or slots:
        yield NounPhrase(tuple(words), tuple(slots))


def _resolve_adding(meanings: set[str], phrases: list[Phrase], new: bool) -> set[str]:
    """Whether a verb of adding means "create", "attach" or either.

    To add a user to a group is not to create one, unless the user is described as new. A final
    "to" phrase with a value becomes an "in" phrase, in `phrases` itself.
    """
    last = phrases[-1]
    into = last.role == "to" and all(phrase.role != "from" for phrase in phrases)
    if into and _has_value(last):
        phrases[-1] = last._replace(role="in")
    if meanings != {"add"}:
        return meanings
    if new or all(phrase.role != "to" for phrase in (*phrases, last)) or "from" in dict(phrases):
        return {"create"}
    described = sum(phrase.role == "with" for phrase in phrases) > 1
    return {"attach", "create"} if described else {"attach"}


def _grouped(phrases: list[Phrase]) -> tuple[tuple[Phrase, ...], ...]:
    groups: list[list[Phrase]] = []
    for phrase in phrases:
        if phrase.role in grammar.ATTRIBUTES:
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return tuple(map(tuple, groups))
