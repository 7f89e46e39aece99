"""Tasks and screens as vectors. Each is made of unit parts, so a cosine is a mean of the parts'."""

import re
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from evoskill.model.screen import Screen
from evoskill.model.target import Scene
from evoskill.model.text import plain, words
from evoskill.model.urls import is_id, path_of
from evoskill.providers.text_encoder import TextEncoder, Vector, unit
from evoskill.retrieval.matching import parser
from evoskill.retrieval.matching.paraphrase import MAX_LENGTH
from evoskill.retrieval.matching.values import MaskedText

# The sizes and weights of the parts. Stored vectors were made with them.
_CONCEPTS, _CONTROLS, _LOCATION, _GRID = 256, 256, 64, 8
_STRUCTURE = _CONTROLS + _LOCATION + _GRID**2
_IMAGE_WEIGHT = 0.7  # beside a screen's structure
_SCREEN_WEIGHT = 0.5  # beside a task's wording


def _hashed(features: Iterable[str], size: int) -> Vector:
    vector = np.zeros(size)
    for feature in features:
        code = crc32(feature.encode(errors="replace"))
        vector[code % size] += 1 if code >> 31 else -1  # so that collisions cancel out
    return unit(vector)


def _joined(*parts: Vector) -> Vector:
    return unit(np.concatenate(parts))


def of_wording(encoder: TextEncoder, masked: MaskedText) -> Vector:
    """The model's vector, beside the sentence's verb and words.

    The second half tells opposites apart, and carries languages that the model does not know.
    Values are left out: they would pull a task towards skills that merely share one.
    """
    sentence = parser.parse(masked.text[:MAX_LENGTH])
    concepts = [*sentence.meanings, *sentence.words]
    return _joined(encoder.encode(masked.wording), _hashed(concepts, _CONCEPTS))


def _location(path: str, headings: list[str]) -> Vector:
    segments = [s for s in path.split("/") if s and not is_id(s) and "{" not in s]
    prefixes = ["/".join(segments[: i + 1]) for i in range(len(segments))]
    heading_words = [
        word for heading in headings[:1] for word in words(re.sub(r"\{.*?\}", "", heading))
    ]
    return _hashed([*prefixes, "=" + "/".join(segments), *heading_words], _LOCATION)


def _layout(screen: Screen) -> Vector:
    """How many elements lie in each cell of a grid over the viewport."""
    grid = np.zeros((_GRID, _GRID))
    for element in screen.shown:
        x, y = element.box.centre
        if 0 <= x < screen.width and 0 <= y < screen.height:
            grid[int(y * _GRID / screen.height), int(x * _GRID / screen.width)] += 1
    return unit(np.sqrt(grid).ravel())


def of_screen(screen: Screen) -> Vector:
    """The screen's structure: its controls, its address and heading, and its layout."""
    location = _location(path_of(screen.url), screen.headings)
    return _joined(_hashed(screen.shape, _CONTROLS), location, _layout(screen))


def of_scene(scene: Scene) -> Vector:
    """A screen vector from address and heading alone, for a skill with no run in this library."""
    location = _location(scene.path or "", [plain(heading) for heading in scene.headings])
    return _joined(np.zeros(_CONTROLS, np.float32), location, np.zeros(_GRID**2, np.float32))


def with_image(structure: Vector, image: Vector) -> Vector:
    return _joined(structure, image * np.float32(_IMAGE_WEIGHT))


def of_trajectory(wording: Vector, screen: Vector) -> Vector:
    """A task's wording together with the structure of the screen that it started on."""
    return _joined(wording, unit(screen[:_STRUCTURE]) * np.float32(_SCREEN_WEIGHT))


def control_similarity(screen: Vector, remembered: list[Vector]) -> float | None:
    """The best cosine between the screen's controls and a remembered screen's; None if none."""
    controls = [unit(vector[:_CONTROLS]) for vector in remembered if vector[:_CONTROLS].any()]
    return max((float(unit(screen[:_CONTROLS]) @ other) for other in controls), default=None)
