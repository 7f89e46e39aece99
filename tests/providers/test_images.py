from math import ceil

from hypothesis import given
from hypothesis import strategies as st

from evoskill.providers.images import ImageLimit

LIMIT = ImageLimit(2000, 4784, 28)


@given(st.integers(1, 20_000), st.integers(1, 20_000))
def test_any_screen_is_fitted_and_never_enlarged(width, height):
    w, h = LIMIT.fit((width, height))
    assert 1 <= w <= min(width, 2000)
    assert 1 <= h <= min(height, 2000)
    assert ceil(w / 28) * ceil(h / 28) <= 4784


def test_a_screen_within_the_limit_keeps_its_size():
    assert LIMIT.fit((1920, 1080)) == (1920, 1080)
