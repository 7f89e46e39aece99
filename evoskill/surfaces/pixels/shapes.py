"""The geometry of a screenshot: flat areas, tick boxes and runs of ink. Nothing is read here.

A screenshot has no noise, so edges find these in a few hundredths of a second, where a neural
detector takes seconds.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Rows of blue, green and red."""
_FAINT, _STRONG = 6, 44  # a change of colour that makes a border, and one that makes ink
_TALLEST_INK = 64
_RULE = 34  # no stroke of a letter is this long


class Rect(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Rect") -> bool:
        """Whether the other's centre lies in it."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def across(self, other: "Rect") -> int:
        """The width that they share. Less than 0, it is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def down(self, other: "Rect") -> int:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def join(self, other: "Rect") -> "Rect":
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def moved(self, x: int, y: int) -> "Rect":
        return Rect(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, by: int) -> "Rect":
        return Rect(
            max(0, self.left - by), max(0, self.top - by), self.right + by, self.bottom + by
        )

    def of(self, pixels: NDArray[Any]) -> NDArray[Any]:
        return pixels[self.top : self.bottom, self.left : self.right]


@dataclass(frozen=True)
class Panel:
    """A rectangle of one colour, or of a soft gradient."""

    rect: Rect
    colour: tuple[int, ...]
    bordered: bool

    @property
    def chroma(self) -> int:
        return max(self.colour) - min(self.colour)


class Toggle(NamedTuple):
    rect: Rect
    role: str
    checked: bool


class Shapes(NamedTuple):
    panels: list[Panel]
    """The smallest first."""
    toggles: list[Toggle]
    runs: list[Rect]


def find_shapes(pixels: Pixels) -> Shapes:
    change = _change(pixels)
    panels = _panels(pixels, change)
    outlines = np.zeros(change.shape, np.uint8)
    for rect in (panel.rect for panel in panels if panel.rect.width > 30):
        cv2.rectangle(outlines, (rect.left - 1, rect.top - 1), rect[2:], 1, 3)
    blobs = [b for b in _ink(change, panels) if not outlines[int(b.y), int(b.x)]]
    toggles = _toggles(pixels, change, blobs)
    blobs = [blob for blob in blobs if not any(toggle.rect.holds(blob) for toggle in toggles)]
    panels = [
        p for p in panels if not any(t.rect.holds(p.rect) and p.rect.width < 32 for t in toggles)
    ]
    return Shapes(panels, toggles, _runs(blobs, pixels))


def _change(pixels: Pixels) -> Pixels:
    """For each pixel, how far it is from the least like of the four next to it."""
    down = _strongest(cv2.absdiff(pixels[1:], pixels[:-1]))
    across = _strongest(cv2.absdiff(pixels[:, 1:], pixels[:, :-1]))
    change = np.zeros(pixels.shape[:2], np.uint8)
    for part, steps in (
        (change[1:], down), (change[:-1], down), (change[:, 1:], across), (change[:, :-1], across),
    ):  # fmt: skip
        np.maximum(part, steps, out=part)
    return change


def _strongest(colours: Any) -> Any:
    blue, green, red = cv2.split(colours)
    return cv2.max(cv2.max(blue, green), red)


def _ink(change: Pixels, panels: list[Panel]) -> list[Rect]:
    """Sharp shapes that are no borders. A letter that touches a border is cut loose from it."""
    labels, blobs = _blobs((change > _STRONG).view(np.uint8))
    small = [panel.rect for panel in panels if panel.rect.height <= _TALLEST_INK]
    is_border = [
        blob.height > _TALLEST_INK
        or _is_rule(blob)
        or (blob.width > 30 and np.count_nonzero(blob.of(labels) == label) < 0.25 * blob.area)
        or (blob.width > 30 and blob.height > 17 and any(_frames(blob, rect) for rect in small))
        for label, blob in enumerate(blobs, 1)
    ]
    borders = np.array([False, *is_border]).view(np.uint8)[labels]
    rules = [
        cv2.morphologyEx(borders, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for shape in ((1, _RULE), (_RULE, 1))
    ]
    rest = _blobs((borders > np.maximum(*rules)).view(np.uint8))[1]
    letters = [blob for blob in rest if 9 <= blob.height <= 26 and blob.width >= 6]
    caught = [blob for blob in letters if _is_well_inside(blob, panels)]
    ink = [blob for blob, border in zip(blobs, is_border, strict=True) if not border] + caught
    return [b for b in ink if b.width > 9 or not any(_is_halo(b, rect) for rect in small)]


def _is_well_inside(blob: Rect, panels: list[Panel]) -> bool:
    """A rounded corner is not."""
    around = next((panel.rect for panel in panels if panel.rect.holds(blob)), None)
    return around is not None and around.grown(-6).holds(blob) and blob.height < around.height


def _is_halo(blob: Rect, field: Rect) -> bool:
    """The end or the corner of the ring round a focused field."""
    outside = blob.across(field) <= 3 and field.grown(9).holds(blob)
    return outside and (blob.height > 0.8 * field.height or blob.down(field) <= 3)


def _blobs(mask: Pixels) -> tuple[Any, list[Rect]]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
    return labels, [Rect(x, y, x + w, y + h) for x, y, w, h, _ in stats[1:].tolist()]


def _is_rule(blob: Rect) -> bool:
    return (blob.height <= 5 and blob.width > 30) or (blob.width <= 5 and blob.height > 30)


def _frames(blob: Rect, panel: Rect) -> bool:
    fits = panel.width < blob.width and blob.height - 24 < panel.height < blob.height
    return fits and blob.holds(panel)


def _panels(pixels: Pixels, change: Pixels) -> list[Panel]:
    flat = (change <= _FAINT).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(flat, connectivity=4)
    panels = []
    for label in np.flatnonzero((stats[:, 2] >= 16) & (stats[:, 3] >= 13))[:2000].tolist():
        x, y, width, height, area = stats[label].tolist()
        rect = Rect(x, y, x + width, y + height)
        own = rect.of(labels) == label
        sides = (own[:2].any(0), own[-2:].any(0), own[:, :2].any(1), own[:, -2:].any(1))
        straight = sorted(float(side.mean()) for side in sides)
        # A pill has two straight sides, a scroll bar spoils one, and a focus ring has no inside.
        is_ring = area < 5 * (width + height)
        if not label or is_ring or straight[2] < 0.6 or straight[1] < 0.25:
            continue
        row = height // 2 if own[height // 2].any() else 0
        colour = pixels[y + row, x + int(own[row].argmax())]
        panels.append(Panel(rect, tuple(colour.tolist()), _is_bordered(pixels, rect, colour)))
    return sorted(panels, key=lambda panel: panel.rect.area)


def _is_bordered(pixels: Pixels, rect: Rect, fill: Pixels) -> bool:
    """Whether a line runs under it, of a colour that is neither its own nor what lies beyond."""
    strip = pixels[rect.bottom : rect.bottom + 7, int(rect.x) - 7 : int(rect.x) + 8]
    below = strip.sum(axis=2).mean(axis=1)
    if len(below) < 4:
        return False
    low, high = sorted((int(fill.astype(int).sum()), int(below[-1])))
    return bool(below.min() < low - 20 or below.max() > high + 20)


def _toggles(pixels: Pixels, change: Pixels, blobs: list[Rect]) -> list[Toggle]:
    """Squares and discs that stand apart, as no letter does."""
    found = []
    for blob in blobs:
        if not (13 <= blob.width <= 30 and abs(blob.width - blob.height) <= 1):
            continue
        if any(
            other.down(blob) > 4 and other.across(blob) > -2 and not blob.holds(other)
            and not other.holds(blob)
            for other in blobs
        ):  # fmt: skip
            continue
        edges = (blob.of(change) > _STRONG).astype(np.uint8)
        outline = max(cv2.findContours(edges, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
        filled = cv2.contourArea(outline) / ((blob.width - 1) * (blob.height - 1))
        grey = blob.of(pixels).mean(axis=2)
        rim = round(blob.width * 0.27)
        marked = float(np.ptp(grey[rim:-rim, rim:-rim])) > _STRONG
        if filled >= 0.9 and (not marked or _is_tick(grey[rim:-rim, rim:-rim])):
            found.append(Toggle(blob, "checkbox", marked))
        elif 0.72 <= filled < 0.9 and _is_round(grey):
            dot = abs(grey[blob.height // 2, blob.width // 2] - grey[0, 0]) > _STRONG
            ringed = np.ptp(grey[blob.height // 2, 2:-2]) > _STRONG
            if ringed or not dot:  # a plain disc is a bullet
                found.append(Toggle(blob, "radio", bool(marked or dot)))
    return found


def _is_tick(inside: NDArray[Any]) -> bool:
    """A tick rises to the right. A plus, a grid or a page of text in a square is an icon."""
    mark = np.abs(inside - inside[0, 0]) > np.ptp(inside) / 2
    rows, columns = np.nonzero(mark)
    if len(rows) < 4 or not (rows.std() and columns.std()):
        return False
    crossed = mark.diagonal().mean() < 0.3 and mark[:, ::-1].diagonal().mean() < 0.3
    return bool(np.corrcoef(rows, columns)[0, 1] < -0.2 and not crossed)


def _is_round(grey: NDArray[Any]) -> bool:
    side = 32
    large = cv2.resize(grey.astype(np.float32), (side, side), interpolation=cv2.INTER_LINEAR)
    large = cv2.GaussianBlur(large, (0, 0), 1.2)
    turn = cv2.getRotationMatrix2D(((side - 1) / 2, (side - 1) / 2), 45, 1)
    turned = cv2.warpAffine(large, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return bool(np.abs(turned - large)[5:-5, 5:-5].max() < 0.25 * np.ptp(large))


def _runs(blobs: list[Rect], pixels: Pixels) -> list[Rect]:
    """Blobs that follow each other as the words of a line do, with no rule between them."""
    done: list[Rect] = []
    growing: list[Rect] = []
    for blob in sorted(blobs):
        for at, run in enumerate(growing):
            if (
                blob.top - 3 < run.bottom
                and run.top < blob.bottom + 3
                and _follows(run, blob, pixels)
            ):
                growing[at] = run.join(blob)
                break
        else:
            done += [run for run in growing if run.right + _TALLEST_INK < blob.left]
            growing = [run for run in growing if run.right + _TALLEST_INK >= blob.left] + [blob]
    runs = sorted(done + growing, key=lambda run: -run.area)
    kept: list[Rect] = []
    for run in runs:
        if max(run.width, run.height) >= 6 and not any(other.holds(run) for other in kept):
            kept.append(run)
    return kept


def _follows(run: Rect, blob: Rect, pixels: Pixels) -> bool:
    low, high = sorted((run.height, blob.height))
    gap, shared = blob.left - run.right, run.down(blob)
    if shared < 0.5 * low:  # but for a dot, an accent or a comma
        return low <= 7 and gap <= 1 and shared >= -1 and min(run.width, blob.width) <= high
    icons = low > 19 and all(rect.width < 1.4 * rect.height for rect in (run, blob))
    if gap > (4 if icons else 0.5 * max(11, min(high, 1.6 * low + 4))):
        return False
    both = run.join(blob)
    return gap < 2 or not _is_ruled(pixels[both.top : both.bottom, run.right - 1 : blob.left + 1])


def _is_ruled(gap: Pixels) -> bool:
    grey = gap[..., 1].astype(np.int16)
    even = np.ptp(grey, axis=0) <= _FAINT
    return bool((even[1:] & even[:-1] & (np.abs(np.diff(grey[0])) > _FAINT)).any())
