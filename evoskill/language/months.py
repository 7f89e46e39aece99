"""The names of the months, from CLDR."""

from functools import lru_cache

from evoskill.language import lexicon


def month_numbers() -> dict[str, int]:
    """By its name or abbreviation in any language that has a file, each month's number."""
    return _numbers(tuple(code for code, _ in lexicon.files()))


@lru_cache(maxsize=4)
def _numbers(codes: tuple[str, ...]) -> dict[str, int]:
    from babel import Locale, localedata

    found: dict[str, set[int]] = {}
    for locale in (Locale.parse(code) for code in codes if localedata.exists(code)):
        for widths in locale.months.values():
            for number, name in (*widths["wide"].items(), *widths["abbreviated"].items()):
                found.setdefault(name.casefold().rstrip("."), set()).add(number)
    return {name: min(numbers) for name, numbers in found.items() if len(numbers) == 1}
