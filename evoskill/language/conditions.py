"""The words with which a task states a condition or a comparison."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Literal

from evoskill.language import lexicon
from evoskill.language.lexicon import Meaning, languages_of

Operator = Literal["<", "<=", ">", ">=", "=", "between"]
HOME = frozenset({"en", "zh"})
"""The languages that tasks mix freely, and whose words no other is taken for."""
_OPERATORS: dict[Operator, str] = {
    "between": "between", "<=": "at_most", ">=": "at_least", "<": "less", ">": "more",
}  # fmt: skip
_OPENS = Meaning("if", "unless", place="sentence")
_ANY_SIGN = Meaning("if", "unless", "else", "unread_condition", place="sentence")


class Grammar:
    """How some languages word a condition."""

    def __init__(self, codes: Collection[str]) -> None:
        def meaning(*keys: str) -> Meaning:
            return Meaning(*keys, place="sentence", codes=frozenset(codes))

        self.opens = _OPENS.of(codes)
        self.unless = meaning("unless")
        self.otherwise = meaning("else")
        self.bare_otherwise = meaning("bare_else")
        """Ends the condition in "approve it if ... and reject it otherwise"."""
        self.clause_end = meaning("then")
        self.no_condition = meaning("no_condition")
        """A fallback after a refusal, what the runtime does unasked, and figures of speech."""
        self.fallback = meaning("fallback")
        self.question = meaning("question")
        """In a task that writes nothing, these ask for a fact."""
        self.comparisons = [(operator, meaning(key)) for operator, key in _OPERATORS.items()]
        """The first that fits counts. Its groups are the thresholds."""
        self.equals = meaning("equals")
        self.negation = meaning("negation")
        self.selects = meaning("selects")
        """A comparison, even with no number after it."""
        self.bounded = meaning("bounded")
        """A comparison with a number that is not read."""
        self.whose = meaning("whose")
        """Picks records by a value."""
        self.further_test = meaning("further_test")
        self.joins = meaning("joins", "and")
        """In a condition, these make it several tests, or a test of several records."""
        self.goes_on = meaning("and", "also")
        self.leads_in = meaning("and", "then")
        self.refrains = meaning("refrains")
        self.nothing = meaning("nothing")
        """A side of a task that asks for no action."""
        self.record = meaning("record")
        """The noun for a record: "claim" in "Approve the claim {claim}"."""
        self._codes = codes

    @property
    def filler(self) -> frozenset[str]:
        """Words of a condition that do not say which value it means."""
        return lexicon.word_set("condition_filler", self._codes)

    @staticmethod
    def of(sentence: str) -> "Grammar":
        """That of all the languages which the sentence may be in."""
        return _grammar(HOME | languages_of(sentence))

    @staticmethod
    def opening(sentence: str) -> "Grammar | None":
        """That of the one language in which the sentence opens a condition."""
        if _OPENS.of(HOME).search(sentence):
            return _grammar(HOME)
        codes = [code for code in languages_of(sentence) if _OPENS.of([code]).search(sentence)]
        return _grammar(frozenset(codes)) if len(codes) == 1 else None


_grammar = lru_cache(maxsize=64)(Grammar)


def signs_in(sentence: str) -> Iterator[re.Match[str]]:
    """The words of a condition in any language, but for the everyday words of the sentence's own.

    "Se" is "if" in Italian, and "itself" in Spanish.
    """
    own = languages_of(sentence)
    everyday = lexicon.word_set("small_words", own)
    for found in _ANY_SIGN.finditer(sentence):
        if found[0].casefold() not in everyday or _ANY_SIGN.of(own).fullmatch(found[0]):
            yield found


def filler() -> frozenset[str]:
    return lexicon.word_set("condition_filler")


def caption_filler() -> frozenset[str]:
    """Words that a caption may have beyond those of the task."""
    return lexicon.word_set("caption_filler")


def magnitudes() -> frozenset[str]:
    """These change what a number is worth."""
    return lexicon.word_set("magnitudes")


def currencies() -> dict[str, str]:
    """By each of its names, a currency's sign."""
    groups = (entry.split("/") for entry in sorted(lexicon.word_set("currencies")))
    return {name: group[0] for group in groups for name in group}
