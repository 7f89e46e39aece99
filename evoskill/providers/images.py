"""Screenshots at a size that a model accepts."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from math import ceil, sqrt

from PIL import Image

from evoskill.errors import InputError

Size = tuple[int, int]


@dataclass(frozen=True)
class ImageLimit:
    long_edge: int
    patches: int
    patch: int
    """The side of the squares that the model cuts an image into."""

    def fit(self, size: Size, *, enlarge: float = 1) -> Size:
        """The largest size of the same shape that is allowed, up to `enlarge` times this one."""
        width, height = size
        by_area = sqrt(self.patches / (width * height)) * self.patch
        scale = min(enlarge, self.long_edge / max(size), by_area)
        while True:
            fitted = max(1, int(width * scale)), max(1, int(height * scale))
            if ceil(fitted[0] / self.patch) * ceil(fitted[1] / self.patch) <= self.patches:
                return fitted
            scale *= 0.995


@dataclass(frozen=True)
class Picture:
    base64: str
    """Of a JPEG."""
    size: Size

    @property
    def url(self) -> str:
        return f"data:image/jpeg;base64,{self.base64}"


def fitted(data: bytes, limit: ImageLimit, *, crop: tuple[int, ...] | None = None) -> Picture:
    """The image within the limit. A `crop` (left, top, right, bottom) is enlarged."""
    try:
        whole = Image.open(BytesIO(data))
        image = whole.crop((crop[0], crop[1], crop[2], crop[3])) if crop else whole
        enlarge = min(whole.width / image.width, whole.height / image.height)
        size = limit.fit(image.size, enlarge=enlarge)
        if crop or size != whole.size or whole.format != "JPEG":
            out = BytesIO()
            image.convert("RGB").resize(size, Image.Resampling.LANCZOS).save(
                out, "JPEG", quality=85
            )
            data = out.getvalue()
    except OSError:
        raise InputError("the screenshot is not a readable image") from None
    return Picture(b64encode(data).decode(), size)
