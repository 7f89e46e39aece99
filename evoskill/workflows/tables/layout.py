"""Which of a file's rows is the header, and which are records. Doubt is an InputError."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from evoskill.errors import InputError
from evoskill.language import wording
from evoskill.model.conversion import split_unit
from evoskill.model.spelling import days_meant, numbers_meant
from evoskill.model.text import words
from evoskill.workflows.tables.grid import Line

_MAX_TITLES, _FOOTER, _WORDS_OF_A_NOTE = 20, 3, 5
_CHANCE = 2  # so few numbers may add up to the next one by chance
_REMEDY = "Remove it, or say with `footer` how many last rows are no records (0 for none)."
_REMEDY_ABOVE = "Remove it, or give `footer: 0` if it is a record."


def header_of(lines: Sequence[Line], is_header: Callable[[list[str]], bool]) -> int:
    """Its place: the row that has the wanted columns, or else the first that is no title."""
    first = lines[:_MAX_TITLES]
    named = [at for at, line in enumerate(first) if is_header(line.cells)]
    if named:  # a title may be the name of a column
        return next((at for at in named[:2] if len(first[at].filled) > 1), named[0])
    width = max(len(line.filled) for line in first)
    at = next(at for at, line in enumerate(first) if 2 * len(line.filled) > width)
    at = next((i for i in range(at + 1, len(first)) if _follows_titles(first, i)), at)
    # One column whose cells hold the separator has the same shape as a title above a table.
    is_padded = len(first[0].cells) >= width or first[at].is_set_off
    is_over_data = any(map(_is_data, (cell for line in first[at + 1 :] for cell in line.cells)))
    is_worded = not any(map(_is_data, first[at].cells))
    return at if is_worded and (is_padded or is_over_data) else 0


def _follows_titles(lines: Sequence[Line], at: int) -> bool:
    return lines[at].is_set_off and all(len(t.filled) < len(lines[at].filled) for t in lines[:at])


def _is_data(cell: str) -> bool:
    return bool(numbers_meant(split_unit(cell)[1]) or days_meant(cell))


def without_totals(header: Line, lines: list[Line], source: str) -> list[Line]:
    """The records. A last row is left out if its label and its sums both show it to be totals."""

    def refuse(line: Line, what: str, remedy: str = _REMEDY) -> InputError:
        return InputError(f"{source}, line {line.number}: this looks like {what}. {remedy}")

    sums = _Sums(header)
    for at, line in enumerate(lines):
        is_late, first = at >= len(lines) - _FOOTER, line.filled[0] if line.filled else ""
        if at and sums.is_total(line):
            if at == len(lines) - 1 and sums.is_surely_total(line):
                return lines[:-1]
            raise refuse(line, "totals", _REMEDY if is_late else _REMEDY_ABOVE)
        if at and is_late and sums.is_labelled(line):
            raise refuse(line, "totals")
        if not at and len(lines) > _CHANCE and sums.is_labelled(line):
            raise refuse(line, "totals", _REMEDY_ABOVE)
        stands_out = at > 1 and len(line.filled) == 1 and sums.narrowest > 1
        if is_late and stands_out and (line.is_set_off or len(first.split()) >= _WORDS_OF_A_NOTE):
            raise refuse(line, "a note")
        sums.add(line)
    return lines


def starts_with_units(lines: Sequence[Line]) -> bool:
    """Whether the first row has words wherever the others have numbers or dates."""
    if len(lines) <= _CHANCE:
        return False
    columns = [*zip(*(line.cells for line in lines[:_MAX_TITLES]), strict=False)]
    over_data = [own for own, *rest in columns if all(map(_is_data, rest))]
    lacks = any(not own and all(rest) for own, *rest in columns)
    is_worded = any(over_data) and not any(re.search(r"\d", cell) for cell in over_data)
    return is_worded and (lacks or sum(map(bool, over_data)) > 1)


class _Sums:
    """What the rows so far add up to, by column and by decimal mark."""

    def __init__(self, header: Line) -> None:
        self._names = {word for cell in header.cells for word in words(cell)}
        self._sums: dict[tuple[int, str], Decimal] = {}
        self._always_filled = {*range(len(header.cells))}
        self._count, self.narrowest = 0, len(header.cells)

    def add(self, line: Line) -> None:
        self._count, self.narrowest = self._count + 1, min(self.narrowest, len(line.filled))
        self._always_filled &= {at for at, cell in enumerate(line.cells) if cell}
        for key, number in _numbers(line).items():
            self._sums[key] = self._sums.get(key, Decimal(0)) + number

    def is_labelled(self, line: Line) -> bool:
        """Whether its first text says "total", and else at most what of: "Total amount (EUR)"."""
        label = re.sub(r"[(（].*", "", next((c for c in line.filled if not _is_data(c)), ""))
        rest = words(wording.SMALL.sub(" ", wording.TOTAL.sub(" ", label)))
        return bool(wording.TOTAL.search(label)) and self._names.issuperset(rest)

    def is_total(self, line: Line) -> bool:
        if line.has_sum:
            return True
        has_gaps = not all(cell for at, cell in enumerate(line.cells) if at in self._always_filled)
        if not self._adds_up(line):
            return has_gaps and self.is_labelled(line)
        is_worded = any(map(wording.TOTAL.search, line.filled))
        signs = is_worded + self._is_large(line) + (self._count > _CHANCE)
        is_telling = signs > 1
        return self.is_labelled(line) or is_telling or (has_gaps and (is_worded or self._count > 1))

    def is_surely_total(self, line: Line) -> bool:
        if self.is_labelled(line):
            return line.has_sum or (self._count > 1 and self._adds_up(line))
        # With no label, a cell that is no sum may be a record's number or date.
        summed = {key[0] for key, n in _numbers(line).items() if self._sums.get(key) == n}
        is_all_sums = len(summed) == len(line.filled) < len(line.cells)
        return is_all_sums and (line.has_sum or self._count > 1)

    def _adds_up(self, line: Line) -> bool:
        return any(
            number and self._sums.get(key) == number for key, number in _numbers(line).items()
        )

    def _is_large(self, line: Line) -> bool:
        """Small counts add up to the next by chance."""
        return any(abs(n) >= 100 and self._sums.get(key) == n for key, n in _numbers(line).items())


def _numbers(line: Line) -> dict[tuple[int, str], Decimal]:
    return {
        (at, mark): min(found)
        for at, bare in enumerate(split_unit(cell)[1] for cell in line.cells)
        if bare[-1:].isdigit() or bare[:1].isdigit()
        for mark in ".,"
        if (found := numbers_meant(bare, mark))
    }
