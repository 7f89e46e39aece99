"""Is the spot that the agent is about to click still what it looked at?"""

from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image, ImageChops

from evoskill.model.screen import Element, Screen
from evoskill.model.text import plain

SIZE, MAX_DRIFT = 40, 6
_NOISE = 12  # a perceptual hash of a blank area is decided by compression noise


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
    from imagehash import phash  # brings SciPy, which most runs never need

    return int(phash(a) - phash(b))


@dataclass
class Anchor:
    """The latest observation."""

    screen: Screen
    screenshot: bytes
    touched: set[str] = field(default_factory=set)
    """Elements that the agent has since hovered, focused or typed into, and so restyled."""

    def objection(
        self, point: tuple[float, float], target: Element, screen: Screen, screenshot: bytes
    ) -> str:
        was = self._control_at(point)
        same = was is not None and _identity(was, self.screen) == _identity(target, screen)
        if target.is_control and was and not same and not target.ref in self.touched:
            # Rows of identical buttons look the same when they shift.
            known = self.screen.element(target.ref)
            if not (
                known
                and _holds(known, point)
                and _identity(known, self.screen) == _identity(target, screen)
            ):
                return f"expected {was} ({self.screen.record(was)}) there, but saw {target} ({screen.record(target)})"
        if target.ref in self.touched and (same or target.input):
            return ""
        bits = drift(self.screenshot, screenshot, point)
        if bits > MAX_DRIFT:
            return f"the screen around that point has changed ({bits} bits); {target} is there now"
        return ""

    def _control_at(self, point: tuple[float, float]) -> Element | None:
        there = [e for e in self.screen.controls if _holds(e, point) and not e.covered]
        return min(there, key=lambda e: e.box.width * e.box.height, default=None)


def _holds(element: Element, point: tuple[float, float]) -> bool:
    x, y, width, height = element.box
    return x <= point[0] <= x + width and y <= point[1] <= y + height


def _identity(element: Element, screen: Screen) -> object:
    cells = [cell.text for cell in screen.cells(element)[:2]] if not element.input else []
    return element.role, plain(element.title), cells
