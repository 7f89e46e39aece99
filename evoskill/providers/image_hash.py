"""The perceptual hash of a picture: pHash, with the bits that the imagehash package gives."""

import numpy as np
from PIL import Image

_SIDE, _KEPT = 32, 8
_COSINES = 2 * np.cos(np.pi * np.outer(np.arange(_KEPT), np.arange(_SIDE) + 0.5) / _SIDE)


def perceptual_hash(image: Image.Image) -> int:
    """64 bits: which of the picture's lowest frequencies are above their median."""
    pixels = np.asarray(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.LANCZOS))
    # Rounded, or the error of the arithmetic would decide the bits of a flat picture.
    frequencies = (_COSINES @ pixels @ _COSINES.T).round(6)
    return int.from_bytes(np.packbits(frequencies > np.median(frequencies)).tobytes())
