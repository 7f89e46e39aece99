"""The words of all languages, looked up by meaning."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Literal
from unicodedata import normalize

from evoskill.language import phrases, shipped
from evoskill.language.phrases import LETTER, Phrase

Words = Mapping[str, str | list[str]]
Codes = frozenset[str]
Place = Literal["anywhere", "start", "whole", "sentence"]
"""Where in a text an entry counts. In a `sentence`, a hyphen or an underscore joins two words."""
ANY_LANGUAGE = "und"
"""The code for symbols, and for words that belong to no one language."""
_NO_LANGUAGE = ("", ANY_LANGUAGE, "mul", "zxx")
_EDGE = f"(?:(?<!{LETTER})|(?!{LETTER}))"
_JOINED = rf"(?-i:[^\W\d{phrases.UNSPACED}])"
_SENTENCE_EDGE = f"(?!(?<={_JOINED})-?{_JOINED})(?!(?<={_JOINED}-){_JOINED})"
_FRAMES: dict[Place, str] = {
    "anywhere": f"{_EDGE}(?:%s){_EDGE}",
    "start": rf"\A\W*(?:%s){_EDGE}",
    "whole": r"\A\W*(?:%s)\W*\Z",
    "sentence": f"{_SENTENCE_EDGE}(?:%s){_SENTENCE_EDGE}",
}
_UNSPACED = re.compile(f"[{phrases.UNSPACED}]")
_CACHED_LENGTH = 200  # characters of a text whose result is kept
_added: list[tuple[str, Words]] = []
_lock = Lock()


@contextmanager
def extended(languages: Sequence[tuple[str, Words]]) -> Iterator[None]:
    """Add a user's words, each set under its language's code, for the whole process."""
    _change(add=languages)
    try:
        yield
    finally:
        _change(remove=languages)


def _change(
    add: Sequence[tuple[str, Words]] = (), remove: Sequence[tuple[str, Words]] = ()
) -> None:
    if add or remove:
        with _lock:
            _added.extend(add)
            for language in remove:
                _added.remove(language)
            for cached in (_phrases, _words, _cached_pattern, _cached_search, languages_of):
                cached.cache_clear()


def files() -> list[tuple[str, Words]]:
    """The shipped files and the user's."""
    return [*shipped.files().items(), *_added]


def code_of(tag: str) -> str:
    """The language in a tag such as "pt-BR". Empty if it names none."""
    found = re.match(r"([a-z]{2,3})(?:[-_]|$)", tag.strip().lower())
    return found[1] if found and found[1] not in _NO_LANGUAGE else ""


def lacks_file(tag: str) -> bool:
    """Whether a page declares a language whose words are not known."""
    return code_of(tag) not in ("", *(code for code, _ in files()))


def listed(key: str, codes: Collection[str] | None = None) -> list[str]:
    """A meaning's entries as they are written, in these languages or in all."""
    chosen = (w for code, w in files() if codes is None or code in (*codes, ANY_LANGUAGE))
    return [entry for words in chosen for entry in phrases.entries(words.get(key, ""))]


def word_set(key: str, codes: Collection[str] | None = None) -> frozenset[str]:
    """For a meaning whose entries are single words: all of them, in lower case."""
    return _words(key, None if codes is None else frozenset(codes))


@lru_cache(maxsize=512)
def _words(key: str, codes: Codes | None) -> frozenset[str]:
    return frozenset(entry.casefold() for entry in listed(key, codes))


@lru_cache(maxsize=1024)
def _phrases(keys: tuple[str, ...], codes: Codes | None) -> tuple[Phrase, ...]:
    found = dict.fromkeys(phrases.parse(entry) for key in keys for entry in listed(key, codes))
    return tuple(sorted(found, key=lambda phrase: -len(phrase.pattern)))


@lru_cache(maxsize=4096)
def _compiled(place: Place, patterns: tuple[str, ...], for_unspaced: bool) -> re.Pattern[str]:
    source = _FRAMES[place] % "|".join(patterns) if patterns else "(?!)"
    if not for_unspaced:
        # Their ranges take most of the time to compile, and only matter to a text that has them.
        source = source.replace(f"{phrases.UNSPACED}]", "]")
    return re.compile(source, re.I)


class Meaning:
    """The entries under some keys of the language files. It is used like a compiled pattern."""

    def __init__(self, *keys: str, place: Place = "anywhere", codes: Codes | None = None) -> None:
        self.keys, self._place, self._codes = keys, place, codes

    def of(self, codes: Collection[str]) -> "Meaning":
        """In these languages alone."""
        return Meaning(*self.keys, place=self._place, codes=frozenset(codes))

    def search(self, text: str) -> re.Match[str] | None:
        search = _cached_search if len(text) <= _CACHED_LENGTH else _search
        return search(self.keys, self._place, self._codes, text)

    def match(self, text: str) -> re.Match[str] | None:
        found = self.search(text)
        return found if found and found.start() == 0 else None

    def fullmatch(self, text: str) -> re.Match[str] | None:
        pattern, text = self._prepared(text)
        return pattern.fullmatch(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        pattern, text = self._prepared(text)
        return pattern.finditer(text)

    def count(self, text: str) -> int:
        return sum(1 for _ in self.finditer(text))

    def sub(self, replacement: str, text: str) -> str:
        """The text, composed, with `replacement` in place of each entry."""
        text = normalize("NFC", text)
        for found in reversed([*self.finditer(text)]):
            text = text[: found.start()] + replacement + text[found.end() :]
        return text

    def _prepared(self, text: str) -> tuple[re.Pattern[str], str]:
        prepare = _cached_pattern if len(text) <= _CACHED_LENGTH else _pattern
        return prepare(self.keys, self._place, self._codes, text)


def _pattern(
    keys: tuple[str, ...], place: Place, codes: Codes | None, text: str
) -> tuple[re.Pattern[str], str]:
    """A pattern of the entries that the text may have, and the text with its exceptions hidden."""
    text = normalize("NFC", text)
    lower = phrases.folded(text)
    words = phrases.words(lower)
    likely = [p for p in _phrases(keys, codes) if p.needle in (words if p.is_word else lower)]
    unspaced = _UNSPACED.search(text) is not None
    if exceptions := tuple(phrase.pattern for phrase in likely if phrase.is_exception):
        hidden = _compiled("anywhere", exceptions, unspaced)
        text = hidden.sub(lambda found: "\0" * len(found[0]), text)
    return _compiled(place, tuple(p.pattern for p in likely if not p.is_exception), unspaced), text


def _search(
    keys: tuple[str, ...], place: Place, codes: Codes | None, text: str
) -> re.Match[str] | None:
    pattern, text = _pattern(keys, place, codes, text)
    return pattern.search(text)


_cached_pattern = lru_cache(maxsize=4096)(_pattern)
_cached_search = lru_cache(maxsize=32768)(_search)
_TELLING = Meaning("small_words", "change", "other_change", "costly", "irreversible", "look", "if")


@lru_cache(maxsize=1024)
def languages_of(sentence: str) -> Codes:
    """The languages that know the most of its words. English, if no other knows more."""
    known = Counter[str]()
    if not (text := sentence[:1000]).strip():
        return frozenset({"en"})
    for code in {code for code, _ in files()} - {ANY_LANGUAGE}:
        known[code] = _TELLING.of([code]).count(text)
    best = max(known.values())
    return frozenset(["en"] if known["en"] == best else (c for c in known if known[c] == best))
