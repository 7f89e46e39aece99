"""A drawing of a screen from its recorded elements, for a step that has no screenshot."""

from typing import NamedTuple

from evoskill.model.screen import TOGGLE_ROLES, Box, Element, Screen
from evoskill.model.text import shorten
from evoskill.ui.frames import clipped, viewport
from evoskill.ui.rendering import render

_MAX_SHAPES = 800
_LETTER_WIDTH = 6


class Shape(NamedTuple):
    look: str
    box: Box
    text: str
    faint: bool

    def runs_into(self, other: "Shape") -> bool:
        line = self.box._replace(width=min(self.box.width, len(self.text) * _LETTER_WIDTH))
        shared = clipped(line, other.box)
        return shared is not None and min(shared.width, shared.height) > 4


def sketch(screen: Screen) -> str:
    whole = viewport(screen)
    in_view = [e for e in screen.shown if not e.offscreen and clipped(e.box, whole)]
    in_view.sort(key=lambda element: bool(element.layer))
    shapes = [_shape(element) for element in in_view[-_MAX_SHAPES:]]
    # Text that holds a link, or is only for screen readers, would be drawn over a control.
    controls = [shape for shape in shapes if shape.look != "text" and not shape.faint]
    shapes = [s for s in shapes if s.look != "text" or not any(map(s.runs_into, controls))]
    return render("sketch.svg", {"whole": whole, "shapes": shapes})


def _shape(element: Element) -> Shape:
    look, text = element.role, element.name
    if element.role in TOGGLE_ROLES:
        look, text = "ticked" if element.checked else "field", ""
    elif element.input:
        look, text = "field", "" if element.input == "password" else element.value
    elif element.is_error:
        look = "error"
    room = int(element.box.width / _LETTER_WIDTH) + 2
    printable = "".join(filter(str.isprintable, shorten(text, room)))  # XML bears no other
    return Shape(look, element.box, printable, element.covered)
