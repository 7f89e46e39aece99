"""Vectors for the look of a screenshot, from open_clip."""

import logging
from functools import cache
from io import BytesIO

from evoskill.errors import InputError, MissingExtraError
from evoskill.providers.text_encoder import Vector, unit

log = logging.getLogger("evoskill")
_WITH_WEIGHTS = ("hf-hub:", "local-dir:")


class ClipEncoder:
    def __init__(self, name: str) -> None:
        model, _, weights = (
            (name, "", "") if name.startswith(_WITH_WEIGHTS) else name.partition(":")
        )
        if not weights and not name.startswith(
            _WITH_WEIGHTS
        ):  # open_clip would make up random ones
            raise InputError(
                f"image_encoder {name!r} names no weights: write NAME:WEIGHTS, such as "
                "ViT-B-32:laion2b_s34b_b79k"
            )
        try:
            import open_clip
        except ImportError as error:
            raise MissingExtraError("The setting image_encoder", "models") from error

        self.name = name
        clip, _, self._prepare = open_clip.create_model_and_transforms(model, weights or None)
        self._tower = clip.visual.eval()
        self.size = len(self._look(None))

    def encode(self, picture: bytes) -> Vector:
        """A unit vector."""
        return self._look(picture)

    def _look(self, picture: bytes | None) -> Vector:
        import torch
        from PIL import Image

        image = Image.open(BytesIO(picture)) if picture else Image.new("RGB", (1, 1))
        # The model's own preparation crops to a square, which would cut off menus and side bars.
        square = image.convert("RGB").resize((448, 448))
        with torch.inference_mode():
            return unit(self._tower(self._prepare(square).unsqueeze(0))[0].numpy())


@cache
def load_image_encoder(name: str | None) -> ClipEncoder | None:
    try:
        return ClipEncoder(name) if name else None
    except (InputError, MissingExtraError):
        raise
    except Exception as error:  # the hub, torch and open_clip share no base class
        log.warning("The image model %s could not be loaded (%s); going by layout.", name, error)
        return None
