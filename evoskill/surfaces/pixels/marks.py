"""What a run of ink says: its words, and the icons beside them.

A run is known by its pixels, so one that has not changed is not read again, wherever it has moved.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from evoskill.model.looks import DRAWN
from evoskill.model.text import CJK
from evoskill.providers.ocr import Reading, read_line
from evoskill.surfaces.pixels.shapes import Pixels, Rect

DOTS = "••••"
_LOOK = 12
_INKED = 90
_WRITTEN = re.compile(r"[\w!-~€£¥]+")


@dataclass(frozen=True)
class Mark:
    kind: Literal["text", "icon", "arrow", "cursor"]
    """An arrow points down, as on a closed list. A cursor is the bar in a field."""
    rect: Rect
    text: str = ""
    sure: bool = True
    look: str = ""
    size: int = 0
    """From the top of its letters to their baseline."""
    weight: float = 0
    """The thickness of its strokes, as a share of the size."""
    colour: tuple[int, ...] = ()
    ground: tuple[int, ...] = ()

    @property
    def contrast(self) -> float:
        """As a share of the most that its ground allows."""
        ink, ground = sum(self.colour), sum(self.ground)
        return abs(ink - ground) / max(ground, 765 - ground)


def read_run(pixels: Pixels, run: Rect) -> list[Mark]:
    around = run.grown(1)
    crop = around.of(pixels)
    marks = _read(crop.tobytes(), crop.shape)
    return [replace(mark, rect=mark.rect.moved(around.left, around.top)) for mark in marks]


def look_of(pixels: Pixels, rect: Rect) -> str:
    """Of all the ink there, for an icon that is drawn in several pieces."""
    return _Run(rect.grown(2).of(pixels)).look()


@lru_cache(maxsize=8192)
def _read(data: bytes, shape: tuple[int, ...]) -> list[Mark]:
    return _Run(np.frombuffer(data, np.uint8).reshape(shape)).marks()


@lru_cache(maxsize=8192)
def _recognise(data: bytes, shape: tuple[int, ...]) -> Reading:
    return read_line(np.frombuffer(data, np.uint8).reshape(shape))


class _Run:
    def __init__(self, crop: Pixels) -> None:
        self._crop = crop
        rim = np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]])
        self._ground = np.median(rim, axis=0)
        self._ink = np.abs(crop - self._ground).mean(axis=2)
        self._ink *= 255 / max(1, self._ink.max())

    def marks(self) -> list[Mark]:
        marks = self._take_cursor()
        self._take_underline()
        glyphs = self._glyphs()
        if len(glyphs) > 1 and self._is_arrow(glyphs[-1]) and _gap(glyphs, -1) >= 3:
            marks.append(self._mark("arrow", glyphs.pop()))
        if not glyphs:
            return marks
        whole = _span(glyphs)
        if len(glyphs) == 1 and self._is_arrow(whole):
            return [*marks, self._mark("arrow", whole)]
        if self._are_dots(glyphs):
            return [*marks, replace(self._mark("text", whole), text=DOTS, size=whole.height * 2)]
        if whole.width > 2 * whole.height:
            marks += self._take_icon(glyphs, leading=True) + self._take_icon(glyphs, leading=False)
        return marks + [self._phrase(phrase) for phrase in self._by_colour(glyphs)]

    def look(self) -> str:
        return _look(_span(self._glyphs()).of(self._ink))

    def _glyphs(self) -> list[Rect]:
        inked = self._ink > _INKED
        edges = np.flatnonzero(np.diff(inked.any(axis=0), prepend=False, append=False)).tolist()
        found = []
        for left, right in zip(edges[::2], edges[1::2], strict=True):
            rows = np.flatnonzero(inked[:, left:right].any(axis=1))
            found.append(Rect(left, int(rows[0]), right, int(rows[-1]) + 1))
        return found

    def _take_cursor(self) -> list[Mark]:
        """A bar that reaches above and below the letters would be read as an l."""
        inked = self._ink > _INKED
        rows = np.flatnonzero(inked.any(axis=1))
        if len(rows) < 13:
            return []
        top, bottom = int(rows[0]), int(rows[-1]) + 1
        bar = np.flatnonzero(inked[top:bottom].all(axis=0))
        if not len(bar) or bar[-1] - bar[0] > 1:
            return []
        sides = inked[:, max(0, bar[0] - 1)], inked[:, min(inked.shape[1] - 1, bar[-1] + 1)]
        if (sides[0] & sides[1]).any():  # a plus
            return []
        rest = np.flatnonzero(np.delete(inked, bar, axis=1).any(axis=1))
        if len(rest) and (rest[0] <= top or len(rest) > bottom - top - 2):
            return []
        rect = Rect(int(bar[0]), top, int(bar[-1]) + 1, bottom)
        others = [g.bottom for g in self._glyphs() if g.across(rect) <= 0]
        if others and np.median(others) > bottom - 2:
            return []
        cursor = self._mark("cursor", rect)
        self._ink[:, bar] = 0
        return [cursor]

    def _take_underline(self) -> None:
        height, width = self._ink.shape
        for row in self._ink[height * 2 // 3 :] if width > 2 * height > 24 else ():
            gaps = np.flatnonzero(row <= _INKED)
            longest = np.diff(gaps).max() if len(gaps) > 1 else width
            if len(gaps) < 0.3 * width and longest > min(1.5 * height, width - 6):
                row[:] = 0

    def _is_arrow(self, rect: Rect) -> bool:
        if not (3 <= rect.height <= 12 and 1.3 <= rect.width / rect.height <= 3):
            return False
        inked = rect.of(self._ink) > _INKED
        if inked[0].sum() < inked[1].sum() / 2:  # a blurred upper edge
            inked = inked[1:]
        spans = [np.flatnonzero(row) for row in inked]
        if not all(map(len, spans)):
            return False
        widths = [int(span[-1] - span[0]) + 1 for span in spans]
        centred = abs(float(spans[-1].mean()) - (rect.width - 1) / 2) <= 1.5
        narrowing = all(a >= b for a, b in pairwise(widths[1:]))
        return centred and narrowing and widths[-1] <= 0.55 * rect.width <= widths[0] - 1

    def _are_dots(self, glyphs: list[Rect]) -> bool:
        first = glyphs[0]
        return len(glyphs) > 2 and all(
            abs(g.width - g.height) <= 1 and g.height >= 3 and g.top == first.top
            and (g.of(self._ink) > _INKED).mean() > 0.7
            for g in glyphs
        )  # fmt: skip

    def _take_icon(self, glyphs: list[Rect], *, leading: bool) -> list[Mark]:
        """Take what stands apart at one end out of `glyphs`, if that is no word."""
        reach = 1.7 * _span(glyphs).height
        ends = [(glyphs[:n], glyphs[n:], _gap(glyphs, n)) for n in range(1, len(glyphs))]
        if not leading:
            ends = [(tail, head, gap) for head, tail, gap in ends]
        ends = [end for end in ends if end[2] >= 3 and _span(end[0]).width <= reach]
        if not ends:
            return []
        end, rest, _ = max(ends, key=lambda end: end[2])
        rect, size = _span(end), _size(rest)
        if _span(rest).width < 1.2 * size or rect.height < 0.6 * size:
            return []
        said = self._reading(rect)
        word = re.sub(r"\W", "", said.text)
        if re.search(f"[{CJK}]", word):
            is_word = re.search(f"[{CJK}]", self._reading(_span(rest)).text) is not None
        else:
            is_letter = rect.height <= 1.2 * size or rect.width <= 0.7 * rect.height
            is_letter |= rect.bottom == _span(rest).top + size and rect.height <= 1.5 * size
            is_word = len(word) > 1 or (len(said.text) > 1 and said.text.isascii())
            is_word |= is_letter and _WRITTEN.fullmatch(said.text) is not None
        if is_word and said.confidence > 0.6:
            return []
        glyphs[:] = rest
        return [self._icon(rect)]

    def _by_colour(self, glyphs: list[Rect]) -> list[list[Rect]]:
        """A link is apart from the sentence that it stands in."""
        words = [[glyphs[0]]]
        for at, glyph in enumerate(glyphs[1:], 1):
            if _gap(glyphs, at) >= 4:
                words.append([])
            words[-1].append(glyph)
        phrases, last = [], None
        for word in words:
            drawn = (_span(word).of(self._crop) - self._ground).sum(axis=(0, 1))
            hue = drawn / max(1.0, float(np.linalg.norm(drawn)))
            if last is None or hue @ last < 0.93:
                phrases.append(word)
            else:
                phrases[-1] += word
            last = hue
        return phrases

    def _phrase(self, glyphs: list[Rect]) -> Mark:
        rect = _span(glyphs)
        compact = rect.width <= 1.6 * rect.height or len(glyphs) == 1
        if rect.height < 5 or (compact and rect.width <= 1.6 * rect.height and rect.height > 30):
            return self._icon(rect)
        said = self._reading(rect)
        worded = re.search(r"\w", said.text) is not None
        if not worded or said.confidence < (0.8 if compact else 0.5):
            return self._icon(rect)
        size, ink = _size(glyphs), rect.of(self._ink)
        outline = np.abs(np.diff(ink, axis=1, prepend=0, append=0)).sum() / 2
        return replace(
            self._mark("text", rect), text=said.text, sure=said.sure, size=size,
            weight=float(ink.sum() / max(1, outline) / size), look=_look(ink) if compact else "",
        )  # fmt: skip

    def _reading(self, rect: Rect) -> Reading:
        ink = rect.of(self._ink) if not (rect.left and rect.top) else rect.grown(1).of(self._ink)
        ink = (ink * (255 / max(1, ink.max()))).astype(np.uint8)
        return _recognise(ink.tobytes(), ink.shape)

    def _icon(self, rect: Rect) -> Mark:
        return replace(self._mark("icon", rect), look=_look(rect.of(self._ink)))

    def _mark(self, kind: Any, rect: Rect) -> Mark:
        ink = rect.of(self._ink)
        colour = rect.of(self._crop)[ink >= 0.85 * ink.max()].mean(axis=0)
        return Mark(
            kind, rect, colour=tuple(map(int, colour)), ground=tuple(map(int, self._ground))
        )


def _gap(glyphs: list[Rect], at: int) -> int:
    return glyphs[at].left - glyphs[at - 1].right


def _span(glyphs: list[Rect]) -> Rect:
    top, bottom = min(g.top for g in glyphs), max(g.bottom for g in glyphs)
    return Rect(glyphs[0].left, top, glyphs[-1].right, bottom)


def _size(glyphs: list[Rect]) -> int:
    whole = _span(glyphs)
    bottoms = sorted(g.bottom for g in glyphs if g.height * 2 >= whole.height) or [whole.bottom]
    return max(1, bottoms[len(bottoms) // 3] - whole.top)


def _look(ink: NDArray[Any]) -> str:
    """The ink at one small size, blurred so that a pixel more or less does not matter."""
    height, width = ink.shape
    side = max(height, width)
    large = cv2.resize(
        ink.astype(np.float32), (width * 4, height * 4), interpolation=cv2.INTER_LINEAR
    )
    above, beside = (side - height) * 2 + side // 2, (side - width) * 2 + side // 2
    square = np.pad(large, ((above, above), (beside, beside)))
    small = cv2.resize(square, (_LOOK, _LOOK), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), 0.6)
    return DRAWN + "".join(f"{round(v):x}" for v in (small * 15 / max(1, small.max())).flat)
