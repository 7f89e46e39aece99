"""Picking a step's target among what the viewport shows."""

from collections.abc import Callable, Iterable
from math import dist, hypot

from evoskill.agents.local.directions import Phrase, Verb
from evoskill.model.screen import TOGGLE_ROLES, Element
from evoskill.model.text import plain, squeeze
from evoskill.providers.text_encoder import TextEncoder, similarities
from evoskill.runtime.episode import Observation

_ROLES = {
    "button": {"button"}, "link": {"link"}, "tab": {"tab"}, "option": {"option", "radio"},
    "menu": {"menuitem", "button"}, "dropdown": {"combobox"}, "checkbox": {"checkbox"},
}  # fmt: skip
_NUDGE = 0.05  # a fitting role or place settles a near tie, and never outweighs the label


def _offers_choices(e: Element) -> bool:
    return e.role in ("combobox", "listbox") or e.input == "select" or e.expanded is not None


_FITS: dict[Verb, Callable[[Element], bool]] = {
    "click": lambda e: e.is_control,
    "fill": lambda e: e.takes_text,
    "select": _offers_choices,
    "tick": lambda e: e.role in TOGGLE_ROLES,
    "untick": lambda e: e.role in TOGGLE_ROLES,
    "hover": lambda e: True,
}


def likeness(encoder: TextEncoder, wanted: str, texts: Iterable[str]) -> float:
    """How close the closest of `texts` is. The very same words beat anything merely similar."""
    texts = [text for text in texts if text]
    if not wanted or not texts:
        return 0
    if squeeze(wanted) in map(squeeze, texts):
        return 1.2
    if plain(wanted) in map(plain, texts):
        return 1.1
    return max(similarities(encoder, plain(wanted), [plain(text) for text in texts]))


class Sight:
    """One look. What is scrolled away, covered or disabled is not there."""

    def __init__(self, observation: Observation, encoder: TextEncoder) -> None:
        self._observation, self._encoder = observation, encoder
        self.width, self.height = observation.width, observation.height
        self.visible = [
            e for e in observation.elements if not (e.offscreen or e.covered or e.disabled)
        ]

    def pick(self, verb: Verb, phrase: Phrase) -> Element | None:
        """The closest control, however far that is. None only if none of its kind is in sight."""
        among = self._in_row(phrase.row) if phrase.row else self.visible
        if phrase.place in ("dialog", "popup", "pop-up"):
            among = [e for e in among if e.dialog] or [e for e in among if e.layer] or among
        return self.closest(phrase, filter(_FITS[verb], among))

    def closest(self, phrase: Phrase, among: Iterable[Element]) -> Element | None:
        landmark = self.closest(Phrase(label=phrase.near), self.visible) if phrase.near else None

        def score(e: Element) -> float:
            names = (e.name, e.label) if e.title else (e.look, e.role)
            total = likeness(self._encoder, phrase.label or phrase.noun or phrase.row, names)
            total += _NUDGE * (e.role in _ROLES.get(phrase.noun, ()))
            total += _NUDGE * _lies_in(e, phrase.place)
            if landmark:
                total -= dist(e.box.centre, landmark.box.centre) / hypot(self.width, self.height)
            return total

        return max((e for e in among if e is not landmark), key=score, default=None)

    def _in_row(self, value: str) -> list[Element]:
        rows = {e.row: self._observation.row_of(e) for e in self.visible if e.row}
        best = max(rows, key=lambda row: likeness(self._encoder, value, rows[row]), default=None)
        return [e for e in self.visible if e.row == best]


def _lies_in(e: Element, place: str) -> bool:
    if place == "menu" and e.role == "menuitem":
        return True
    aside = e.landmark in ("navigation", "complementary")
    return aside and place in ("menu", "sidebar", "navigation")
