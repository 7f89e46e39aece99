"""Comparing what was seen in pixels: the picture of an icon, and text that may be misread."""

import re
import unicodedata
from functools import lru_cache
from statistics import StatisticsError, correlation

DRAWN = "drawn:"
"""Begins an element's `look` where that is a small picture, with one hex digit to a pixel."""
UNREAD = " (unclear)\ufffd"
"""Ends the value of a field that may have been misread, so that it equals no other."""
_ALIKE = 0.9
_CONFUSED = str.maketrans("0OI1|!CSUVWXZKP‐‑–—−‘’“”", "oollllcsuvwxzkp-----''\"\"")


@lru_cache(maxsize=4096)
def same_look(a: str, b: str) -> bool:
    """Pictures are kept at one size and without their colours, so scale and theme do not count."""
    if a == b or len(a) != len(b) or not (a.startswith(DRAWN) and b.startswith(DRAWN)):
        return a == b
    try:
        first, second = ([int(c, 16) for c in look.removeprefix(DRAWN)] for look in (a, b))
        return correlation(first, second) >= _ALIKE
    except (StatisticsError, ValueError):
        return False


def skeleton(text: str) -> str:
    """Equal for texts that only look-alike characters or spaces tell apart, as 0 and O."""
    folded = unicodedata.normalize("NFKC", text).translate(_CONFUSED)
    return re.sub(r"\s", "", folded).replace("rn", "m")
