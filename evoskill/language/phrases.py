"""The entries of a language file, as regular expressions. docs/languages.md has their syntax."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED = f"{CJK}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
"""The scripts in which a word may touch the next: those of East Asia, Thai, Lao, Burmese, Khmer."""
# To fold the case of so large a class would take most of the time that a pattern needs to compile.
LETTER = rf"(?-i:[^\W\d_{UNSPACED}])"
VALUE = "[\ue000-\ue7ff]"
"""In a masked sentence, each slot, quotation, number and date is one of these characters."""
_ENTRY = re.compile(r"\s*(!?/.+?/(?=\s*(?:,|$))|[^,]+)")  # an expression may have a comma
_WORD = re.compile(f"{LETTER}+")
_TOKEN = re.compile(r"\.\.\.|.", re.S)
_GAP = rf"(?!{LETTER})[^.;!?。]{{0,40}}?(?<!{LETTER})"
_SYNTAX = {
    "(": "(?:", ")": ")", "[": "(?:", "]": ")?", "|": "|", "*": f"{LETTER}*", "...": _GAP,
    "§": f" ?({VALUE}) ?", "^": r"\A\W*", "$": r"\W*\Z", "'": "['’]",
}  # fmt: skip
_UMLAUTS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"}
_SHORT = 4  # letters, up to which a word without its accent is likely another word


class Phrase(NamedTuple):
    """One entry."""

    pattern: str
    needle: str
    """What any text that it matches has, once `folded`. This spares compiling most entries."""
    is_exception: bool
    is_word: bool = False
    """Whether it is its needle alone, which such a text then has among its `words`."""


def folded(text: str) -> str:
    return text.replace("İ", "i").lower().replace("ı", "i")


def words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def entries(listed: str | list[str]) -> list[str]:
    """A text has entries with commas between them. Each item of a list is one entry."""
    items = _ENTRY.findall(listed) if isinstance(listed, str) else listed
    return [item.strip() for item in items if item.strip()]


@lru_cache(maxsize=16384)
def parse(entry: str) -> Phrase:
    text = entry.removeprefix("!")
    if len(text) > 2 and text[0] == text[-1] == "/":
        return Phrase(text[1:-1].replace("§", VALUE), "", text != entry)
    text = normalize("NFC", text)
    needle = _needle(text)
    is_word = needle == text.lower() and _WORD.fullmatch(text) is not None
    return Phrase(_pattern(text), needle, text != entry, is_word)


def _pattern(text: str) -> str:
    # An optional word takes its space with it.
    text = re.sub(r"(?<![^ ])\[([^][]+)\] ", r"[(\1) ]", text)
    text = re.sub(r" \[([^][]+)\]$", r"[ (\1)]", text)
    text = re.sub(r" ?(\.\.\.|§) ?", r"\1", text)
    is_long = len(re.findall(LETTER, text)) > _SHORT
    return "".join(_piece(token, is_long) for token in _TOKEN.finditer(text))


def _piece(token: re.Match[str], is_long: bool) -> str:
    char, following = token[0], token.string[token.end() :][:1]
    if char in _SYNTAX:
        return _SYNTAX[char]
    if char == " ":
        is_unspaced = re.search(f"[{UNSPACED}]", token.string[token.start() - 1] + following)
        return r"\s?" if is_unspaced else r"[\s_-]+"
    if re.fullmatch(f"[{UNSPACED}]{{2}}", char + following):
        return f"{char} ?"  # a button of two characters is often drawn as "删 除"
    if is_long and (bare := _without_accent(char)):
        return f"(?:{'|'.join(filter(None, (char, bare, _UMLAUTS.get(char))))})"
    return re.escape(char)


def _without_accent(char: str) -> str:
    base = {"ł": "l", "ё": "е", "ß": "ss"}.get(char) or normalize("NFD", char)[0]
    return base if base != char and (base.isascii() or char == "ё") else ""


def _needle(text: str) -> str:
    fixed = text
    while (outer := re.sub(r"\([^][()]*\)|\[[^][()]*\]", " ", fixed)) != fixed:
        fixed = outer
    if "|" in fixed:
        return ""
    bare = "".join(" " if _without_accent(char) else char for char in fixed)
    return folded(max(re.findall(f"{LETTER}+|[{UNSPACED}]", bare), key=len, default=""))
