"""Showing a person which control is meant, in the picture itself."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from evoskill.model.screen import Box, Element, Screen
from evoskill.model.text import shorten

MARK = (224, 33, 138)
_MARGIN, _STROKE = 8, 4
_USUAL_SIZE = (1280, 800)
_LETTER_WIDTH, _FONT_SIZE, _CAPTION_HEIGHT = 6, 13, 26
_JPEG_QUALITY = 85


def marked(jpeg: bytes, box: Box) -> bytes:
    """The picture with a frame around the box."""
    return _with_mark(Image.open(BytesIO(jpeg)).convert("RGB"), box)


def sketched(screen: Screen, target: Element) -> bytes:
    """A drawing of the screen around the target, which is marked. It says that it is one."""
    width, height = (screen.width, screen.height) if screen.width and screen.height else _USUAL_SIZE
    x, y = target.box.centre
    left, top = 0 if 0 <= x < width else x - width / 2, 0 if 0 <= y < height else y - height / 2
    image = Image.new("RGB", (width, height + _CAPTION_HEIGHT), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(_FONT_SIZE)

    def placed(box: Box) -> Box:
        return box._replace(x=box.x - left, y=box.y - top)

    for element in (e for e in screen.shown if e.layer == target.layer):
        box = placed(element.box)
        if -box.height < box.y < height and -box.width < box.x < width:
            if element.is_control:
                draw.rectangle(_corners(box, 0), outline="gray")
            text = shorten(_text_of(element), int(box.width / _LETTER_WIDTH) + 2)
            draw.text((box.x + 3, box.y + max(0, box.height - _FONT_SIZE) / 2), text, "black", font)
    draw.rectangle((0, height, width, image.height), "black")
    draw.text((8, height + 5), "A sketch: no screenshot shows this control.", "white", font)
    return _with_mark(image, placed(target.box))


def _text_of(element: Element) -> str:
    if element.input == "password":
        return ""
    return element.value if element.input else element.caption


def _corners(box: Box, margin: int) -> tuple[float, float, float, float]:
    return box.x - margin, box.y - margin, box.x + box.width + margin, box.y + box.height + margin


def _with_mark(image: Image.Image, box: Box) -> bytes:
    draw = ImageDraw.Draw(image)
    draw.rectangle(_corners(box, _MARGIN + 1), outline="white", width=_STROKE + 2)  # for dark pages
    draw.rectangle(_corners(box, _MARGIN), outline=MARK, width=_STROKE)
    image.save(buffer := BytesIO(), "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return buffer.getvalue()
