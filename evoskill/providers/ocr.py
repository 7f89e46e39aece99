"""Reading one line of text, with the recogniser that RapidOCR's wheel ships.

The model is run directly. RapidOCR's own call pads each line to 320 pixels and keeps only a mean
score, and it is the odds of each single character that tell a 0 from an O.
"""

import os
import re
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from evoskill.errors import MissingExtraError
from evoskill.model.text import CJK, squeeze
from evoskill.providers.onnx import load_onnxruntime

_HEIGHT, _MAX_WIDTH = 48, 4000
_SURE = 0.85
# The margin above and below, as a share of the height, and the stretch. Narrow is quick.
_GLANCE, _ZOOMED = (0.3, 0.9), (0.16, 1.15)


class Reading(NamedTuple):
    text: str
    confidence: float
    """The mean over its characters."""
    sure: bool
    """No letter or digit had a serious rival."""


def read_line(ink: NDArray[np.uint8]) -> Reading:
    """`ink` is cropped to the line, and is 0 where there is none. Doubt gets a closer look."""
    first = _read(ink, *_GLANCE)
    # One of two narrow twins is easily lost, and then there are more strokes than characters.
    strokes = np.count_nonzero(np.diff((ink > 90).any(axis=0), prepend=False)) // 2
    if first.sure and len(first.text.replace(" ", "")) >= strokes:
        return first
    second = _read(ink, *_ZOOMED)
    if second.sure or (first.sure and first.text == second.text):
        return second._replace(sure=True)
    return max(first, second, key=lambda reading: reading.confidence)._replace(sure=False)


def _read(ink: NDArray[np.uint8], margin: float, stretch: float) -> Reading:
    session, alphabet = _model()
    pad = max(2, round(len(ink) * margin))
    line = ImageOps.expand(Image.fromarray(255 - ink), (pad + 2, pad), fill=255)
    width = min(_MAX_WIDTH, max(32, round(line.width * _HEIGHT / line.height * stretch)))
    grey = np.asarray(line.resize((width, _HEIGHT), Image.Resampling.BICUBIC), np.float32)
    batch = np.repeat(grey[None, None] / 127.5 - 1, 3, axis=1)
    odds = session.run(None, {session.get_inputs()[0].name: batch})[0][0]
    best = odds.argmax(axis=1)
    found: list[tuple[str, float]] = []
    for at, index in enumerate(best):
        if index == 0:
            continue
        # How much of the character falls into this frame is beside the point; which it is, is not.
        share = float(odds[at, index] / max(odds[at, index], odds[at, 1:-1].sum()))
        if at and index == best[at - 1]:
            found[-1] = (found[-1][0], max(found[-1][1], share))
        else:
            found.append((alphabet[index], share))
    text = squeeze("".join(character for character, _ in found))
    if not re.search(f"[{CJK}]", text):  # full-width punctuation in a Latin line is a slip
        text = unicodedata.normalize("NFKC", text)
    shares = [share for character, share in found if character != " "]
    sure = all(share >= _SURE for character, share in found if character.isalnum())
    return Reading(text, sum(shares) / len(shares) if shares else 0, sure)


def model_file() -> Path:
    package = find_spec("rapidocr")
    folders = package.submodule_search_locations or () if package else ()
    models = sorted(path for folder in folders for path in Path(folder).glob("models/*_rec_*.onnx"))
    if not models or find_spec("cv2") is None:
        raise MissingExtraError("Reading a screen from its pixels", "pixels")
    return models[-1]


@cache
def _model() -> tuple[Any, list[str]]:
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    options.intra_op_num_threads = min(2, cores or 1)  # a line is too small for more
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model_file(), options, ["CPUExecutionProvider"])
    characters = session.get_modelmeta().custom_metadata_map["character"].splitlines()
    return session, ["", *characters, " "]
