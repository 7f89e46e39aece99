"""The parts of a task's sentence that can be found in any language."""

import re
from collections.abc import Collection, Iterator
from itertools import islice, product

from evoskill.language import lexicon, wording
from evoskill.language.lexicon import Meaning, languages_of
from evoskill.language.phrases import LETTER, UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]+|{LETTER}+(?:['’-]{LETTER}+)*")
_VERB = Meaning(*wording.ANY_CHANGE.keys, "look")
_OPENING = 8  # characters of an unspaced sentence, among which its verb is
_MAX_VARIANTS = 64


def says(meaning: Meaning, sentence: str) -> re.Match[str] | None:
    """Where a sentence has the meaning in its own language, or in English."""
    return meaning.of({"en", *languages_of(sentence)}).search(sentence)


def without_courtesy(sentence: str) -> str:
    """The sentence without the "please" that opens it."""
    found = wording.COURTESY.match(sentence)
    return sentence[found.end() :].lstrip(" ,") if found else sentence


def verb_of(sentence: str) -> str:
    """The words among which its verb is: the first, or the last where a language puts it there."""
    said: list[str] = _WORD.findall(without_courtesy(sentence.strip()))
    if not said:
        return ""
    first, last = said[0], said[-1]
    if re.match(f"[{UNSPACED}]", first):
        first = " ".join(said)[:_OPENING]
    order = lexicon.word_set("verb", languages_of(sentence))
    if "last" in order and ("first" not in order or not _VERB.search(first)):
        # Korean and Turkish may end with a helping verb.
        return " ".join(said[-2:])[-2 * _OPENING :] if not _VERB.search(last) else last
    return first


def ends_with_verb(sentence: str) -> bool:
    """Whether it does, and its language may put the verb there."""
    is_last = "last" in lexicon.word_set("verb", languages_of(sentence))
    return is_last and has_verb(" ".join(_WORD.findall(sentence)[-2:]))


def has_verb(text: str) -> bool:
    return _VERB.search(text) is not None


def is_its_verb(text: str, sentence: str) -> bool:
    return _VERB.fullmatch(text) is not None and text in verb_of(sentence)


def main_words(sentence: str) -> list[str]:
    """Its words in lower case, without articles and the like. An unspaced run is one word."""
    small = lexicon.word_set("small_words", languages_of(sentence))
    endings = "|".join(word for word in small if re.fullmatch(f"[{UNSPACED}]", word)) or "(?!)"
    sentence = re.sub(rf"(?<!\w)['’]{LETTER}+|(?<!\w){LETTER}['’]", " ", sentence)
    lower = without_courtesy(sentence.strip()).replace("İ", "i").lower()
    said = (re.sub(f"^(?:{endings})", "", w) for w in re.findall(rf"{_WORD.pattern}|\d+", lower))
    return [re.sub("['’-]", "", word) for word in said if word and word not in small]


def with_other_endings(wording_: str, text: str) -> Iterator[str]:
    """The template, and its forms with the endings that other values take in `text`.

    Korean has 을 after a consonant and 를 after a vowel, and Turkish has 'i, 'ı, 'u and 'ü.
    """
    yield wording_
    groups = [entry.split("/") for entry in lexicon.listed("endings")]
    pieces = re.split(r"""(\}["”’」]?)(['’]?[^\W\d]+)""", wording_)
    options: list[Collection[str]] = [[piece] for piece in pieces]
    for at in range(2, len(pieces), 3):
        own = pieces[at].replace("’", "'")
        forms = (form for group in groups if own in group for form in group)
        spelled = (form.replace("'", mark) for form in forms for mark in "'’")
        options[at] = dict.fromkeys([pieces[at], *(form for form in spelled if form in text)])
    yield from map("".join, islice(product(*options), 1, _MAX_VARIANTS))
