"""Is the spot that the agent is about to click still what it looked at?"""

from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image, ImageChops

from evoskill.model.screen import Element, Screen
from evoskill.model.text import plain, quote

SIZE = 40  # pixels: the side of the square that is compared
MAX_DRIFT = 6  # bits of its perceptual hash that may differ
_NOISE = 12  # grey levels; below this, the hash of a blank area is decided by compression noise


def drift(then: bytes, now: bytes, point: tuple[float, float]) -> int:
    """Bits of difference between the perceptual hashes around a point."""
    if then == now:
        return 0
    x, y = (round(c) - SIZE // 2 for c in point)
    a, b = (
        Image.open(BytesIO(i)).crop((x, y, x + SIZE, y + SIZE)).convert("L") for i in (then, now)
    )
    if max(ImageChops.difference(a, b).tobytes()) <= _NOISE:
        return 0
    from evoskill.providers.image_hash import perceptual_hash  # brings NumPy

    return (perceptual_hash(a) ^ perceptual_hash(b)).bit_count()


@dataclass
class Anchor:
    """The screen as the agent last observed it."""

    screen: Screen
    screenshot: bytes
    touched: set[str] = field(default_factory=set)
    """Elements that the agent has since hovered, focused or typed into, and so restyled."""

    def objection(
        self, point: tuple[float, float], target: Element, screen: Screen, screenshot: bytes
    ) -> str | None:
        """How the spot differs from what was observed. None if it is safe to click."""
        then, now = self._controls_at(point), _identity(target, screen)
        same = any(_identity(control, self.screen) == now for control in then)
        if target.ref in self.touched and (same or target.input):
            return None
        # Pixels cannot tell this: rows of equal buttons look alike as they shift.
        if target.is_control and then and not same:
            expected = f"{then[0]} of {quote(self.screen.record(then[0]))}"
            return f"expected {expected} there, but saw {target} of {quote(screen.record(target))}"
        bits = drift(self.screenshot, screenshot, point)
        if bits > MAX_DRIFT:
            return f"the screen around that point has changed ({bits} bits); {target} is there now"
        return None

    def _controls_at(self, point: tuple[float, float]) -> list[Element]:
        there = [e for e in self.screen.controls if _contains(e, point)]
        return sorted(there, key=lambda e: e.box.width * e.box.height)


def _contains(element: Element, point: tuple[float, float]) -> bool:
    x, y, width, height = element.box
    return x <= point[0] <= x + width and y <= point[1] <= y + height


def _identity(element: Element, screen: Screen) -> object:
    cells = [cell.text for cell in screen.cells(element)[:2]] if not element.input else []
    return element.role, plain(element.title), cells
