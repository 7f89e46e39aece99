"""How a file writes its numbers and dates, by its own cells."""

import re
from collections.abc import Iterable, Sequence

from evoskill.language.locales import Convention
from evoskill.model.conversion import Written, split_unit
from evoskill.model.spelling import DATE_ORDERS, as_number, readings, spell

_DOTTED_DATE = re.compile(r"\d\d?\. ?\d\d?\. ?\d{4}")


def with_conventions(
    rows: Sequence[Sequence[str]], separator: str, named: Convention
) -> list[list[str]]:
    """Each cell with the `named` convention, or else with that of its column, or of the file."""
    columns = [*zip(*rows, strict=True)]
    marks, orders = [*map(_marks, columns)], [*map(_orders, columns)]
    everywhere = set[str]().union(*marks)
    # A point elsewhere may be that of a version or a section, and so settles no other column.
    # Nor does a comma in a comma-separated file, where it is more often that of a list.
    has_commas = everywhere == {","} and separator != ","
    in_file = Convention("," if has_commas else "", _only(set[str]().union(*orders)))
    may_be_english = (
        separator == ","
        and "," not in everywhere
        and not any(_DOTTED_DATE.match(cell) for row in rows for cell in row)
    )

    def written(cell: str, at: int) -> str:
        if isinstance(cell, Written):
            return cell
        found = named.or_else(Convention(_only(marks[at]), _only(orders[at]))).or_else(in_file)
        is_english = may_be_english and "," in cell
        return Written.of(cell, found.or_else(Convention("." if is_english else "")))

    return [[written(cell, at) for at, cell in enumerate(row)] for row in rows]


def _only(found: set[str]) -> str:
    return min(found) if len(found) == 1 else ""


def _marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only have. A workbook's own numbers show none."""
    texts = {split_unit(cell)[1] for cell in cells if not isinstance(cell, Written)}
    found = (readings(text) for text in texts if as_number(text) is not None)
    return {min(marks) for marks in found if len(marks) == 1}


def _orders(cells: Iterable[str]) -> set[str]:
    found = ([order for order in DATE_ORDERS if spell(text, order)] for text in set(cells))
    return {orders[0] for orders in found if len(orders) == 1}
