import pytest
from PIL import Image

from evoskill.providers.image_hash import perceptual_hash


def speckled(seed):
    return Image.frombytes("L", (40, 40), bytes(i * i * seed % 251 for i in range(1600)))


@pytest.mark.parametrize(
    ("image", "by_imagehash"),
    [
        (speckled(3), 0xBD9628934BF207A6),
        (speckled(7), 0xDDF108F03FD007A5),
        (Image.new("L", (40, 40), 200), 0x8000000000000000),
        (Image.linear_gradient("L"), 0x8000800080008000),
    ],
)
def test_the_bits_are_those_of_imagehash(image, by_imagehash):
    assert perceptual_hash(image) == by_imagehash
