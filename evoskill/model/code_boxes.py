"""A code that is entered over several boxes, each of which takes a piece of it."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from evoskill.model.screen import Element, Screen

PIECE = re.compile(r"⟦([^⟦⟧]+), part (\d+) of (\d+)⟧")
_LONGEST_PIECE = 8
_WIDEST = 2.5  # times its height, for a box that states no length


class Piece(NamedTuple):
    box: Element
    text: str
    marker: str
    """What is stored in place of the text."""


def _is_box(element: Element) -> bool:
    is_narrow = 0 < element.box.width <= _WIDEST * element.box.height
    is_short = 0 < element.max_length <= _LONGEST_PIECE
    return element.takes_text and not element.is_multiline and (is_narrow or is_short)


def rows_of_boxes(screen: Screen) -> Iterator[list[Element]]:
    """Each run of two or more boxes side by side."""
    controls, at = screen.controls, 0
    while at < len(controls):
        first = controls[at]

        def is_beside(other: Element, first: Element = first) -> bool:
            is_level = abs(other.box.y - first.box.y) <= first.box.height / 2
            return _is_box(other) and is_level and other.frame == first.frame

        row = list(takewhile(is_beside, controls[at:])) if _is_box(first) else []
        if len(row) > 1:
            yield row
        at += len(row) or 1


def sizes_of(row: list[Element]) -> list[int]:
    """How many characters each box takes. The first may take all, so that it can be pasted into."""
    sizes = [box.max_length or 1 for box in row]
    return [1] * len(row) if sizes[:1] == [len(row)] and {*sizes[1:]} == {1} else sizes


def pieces_in(row: list[Element], name: str, code: str) -> list[Piece]:
    """The code as those boxes take it. Empty if it is not as long as they are."""
    sizes = sizes_of(row)
    code = code if len(code) == sum(sizes) else re.sub(r"[ -]", "", code)
    if len(code) != sum(sizes):
        return []
    return [
        Piece(box, code[end - size : end], f"⟦{name}, part {number} of {len(row)}⟧")
        for number, (box, size, end) in enumerate(
            zip(row, sizes, accumulate(sizes), strict=True), 1
        )
    ]


def pieces_on(
    screen: Screen, codes: Iterable[tuple[str, str]], entered: tuple[str, str] = ("", "")
) -> dict[str, Piece]:
    """By ref, the boxes of each row that holds one of the named codes, or its beginning.

    `entered` is the ref of a box and the text that is just going into it.
    """
    found: dict[str, Piece] = {}
    for row in rows_of_boxes(screen):
        shown = {box.ref: "" if box.input == "password" else box.value for box in row}
        held = shown | ({entered[0]: entered[1]} if entered[0] in shown else {})
        for name, code in codes if any(held.values()) else ():
            pieces = pieces_in(row, name, code)
            if all(piece.text.startswith(held[piece.box.ref]) for piece in pieces):
                found |= {piece.box.ref: piece for piece in pieces}
    return found
