"""Comparing the text of tasks and screens."""

import re
import unicodedata
from functools import lru_cache

from evoskill.language.phrases import CJK as CJK
from evoskill.language.phrases import UNSPACED

_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_COUNT = re.compile(r"[(\[（]\s*\d[\d,]*\+?\s*[)\]）]")
_JOINER = re.compile(r"(?<=[^\W\d])[-'’](?=[^\W\d])")
_CLOCK = re.compile(r"\b\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?|\b\d+ ?(?:sec|min|hour)\w* ago")
QUOTED = re.compile(
    r""""([^"]+)"|“([^”]+)”|「([^」]+)」|(?<!\w)'([^']+)'(?!\w)|„([^“”]+)[“”]|『([^』]+)』"""
    r"|«\s?([^«»]*[^«»\s])\s?»|(?<!\w)»([^«»\s][^«»]*)«|(?<!\w)”([^”\s][^”]*)”"
)
QUOTATION_MARKS = "\"'“”„「」『』«»"


def squeeze(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def words(text: str) -> list[str]:
    """Lower-case words. Each Chinese character is one; a count in brackets is none."""
    text = unicodedata.normalize("NFKC", _COUNT.sub(" ", text)).casefold()
    return _WORD.findall(_JOINER.sub("", text))


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """A label without its case, punctuation and counts. A label of symbols stays as it is."""
    return " ".join(words(text)) or squeeze(text)


@lru_cache(maxsize=8192)
def timeless(text: str) -> str:
    return _CLOCK.sub("", text)


def quoted(text: str) -> list[str]:
    return [next(filter(None, groups)) for groups in QUOTED.findall(text)]


def shorten(text: str, limit: int = 80) -> str:
    text = squeeze(text)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quote(text: str, limit: int = 80) -> str:
    """Text from a page, as one short line that cannot leave its quotation marks."""
    printable = "".join(c for c in shorten(text, limit) if c.isprintable())
    return '"' + printable.replace('"', "'") + '"'


def overlap(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a or b else 1.0


def whole(value: str) -> str:
    """A pattern for `value` that does not match inside a longer word or number."""
    edge = rf"[^\W_{UNSPACED}]"
    before = rf"(?<!{edge})" if re.match(edge, value[0]) else ""
    after = rf"(?!{edge})" if re.match(edge, value[-1]) else ""
    if value[0].isdigit():
        before += r"(?<!\d[.,:/-])"
    if value[-1].isdigit():
        after += r"(?![.,:/-]\d)"
    return before + re.escape(value) + after


def is_telling(value: str) -> bool:
    """Whether it is too long to turn up in other text by chance. Two Chinese characters are."""
    return len(value) + len(re.findall(f"[{CJK}]", value)) > 2


def mentions(text: str, value: str) -> bool:
    return bool(value) and value in text and re.search(whole(value), text) is not None


def is_quoted(text: str, part: str) -> bool:
    """Whether `part` stands in quotation marks somewhere in the text."""
    marks = f"[{QUOTATION_MARKS}]"
    return re.search(rf"(?:{marks}|«\s){re.escape(part)}(?:{marks}|\s»)", text) is not None
