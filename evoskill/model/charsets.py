"""Turning the bytes of a file that a person saved into text."""

from typing import NamedTuple

from evoskill.errors import InputError
from evoskill.model.text import quote

_UNICODE = dict.fromkeys(("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"), 1.0)
# How likely each is before a byte is read. In a short file, a few bytes fit several.
_PRIORS = _UNICODE | {
    "gb18030": 3, "cp1252": 1, "cp932": 1, "cp949": 2, "cp1251": 0.4, "cp1250": 0.4,
    "cp1254": 0.4,
}  # fmt: skip


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, source: str, encoding: str | None = None) -> Decoded:
    """`encoding` overrules detection. `source` is what errors call the file."""
    encoding = encoding or _detected(data)
    try:
        return Decoded(data.decode(encoding).removeprefix("\ufeff"), encoding)
    except LookupError:
        raise InputError(f"{quote(encoding)} is no encoding; one is windows-1250") from None
    except ValueError:
        raise InputError(f"{source} is not in {encoding}: save it as UTF-8") from None


def _detected(data: bytes) -> str:
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=_PRIORS, compat_names=False,
        no_match_encoding="utf-8", max_bytes=len(data) + 1,
    )  # fmt: skip
    best = max(guesses, key=lambda g: g["confidence"] * _PRIORS.get(g["encoding"] or "", 1))
    return best["encoding"] or "utf-8"
