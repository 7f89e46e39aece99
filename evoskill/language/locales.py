"""How a locale writes numbers and dates, from CLDR."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from evoskill.language import lexicon


class Convention(NamedTuple):
    """What settles "1.200" and "01/04/2027". A part that is not known is empty."""

    decimal: str = ""
    """The decimal mark: "." or ","."""
    order: str = ""
    """Of the day and the month: "dmy" or "mdy"."""

    def or_else(self, other: "Convention") -> "Convention":
        return Convention(self.decimal or other.decimal, self.order or other.order)


def convention_of(tag: str | None) -> Convention:
    """That of a locale such as "de-CH". A bare "en" or "es" leaves open what differs by region."""
    if not (code := lexicon.code_of(tag or "")):
        return Convention()
    found, has_region = _from_cldr((tag or "").strip().replace("_", "-"))
    regional = frozenset() if has_region else lexicon.word_set("by_region", [code])
    return Convention(
        "" if "numbers" in regional else found.decimal, "" if "dates" in regional else found.order
    )


@lru_cache(maxsize=64)
def _from_cldr(tag: str) -> tuple[Convention, bool]:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    with suppress(ValueError, UnknownLocaleError):
        locale = Locale.parse(tag, sep="-")
        mark, layout = get_decimal_symbol(locale), locale.date_formats["short"].pattern
        # A locale that begins with the year says nothing of a date that ends with it.
        first = min("ydM", key=layout.index)
        order = {"d": "dmy", "M": "mdy"}.get(first, "")
        return Convention(mark if mark in ".," else "", order), locale.territory is not None
    return Convention(), False


def checked_locale(tag: str) -> str:
    """Raises ValueError unless CLDR knows the locale."""
    if not any(_from_cldr(tag.strip().replace("_", "-"))[0]):
        raise ValueError(f"{tag[:40]!r} is no locale; some are de-DE, en-GB and pt-BR")
    return tag
