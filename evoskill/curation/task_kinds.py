"""Which runs are of one kind of task."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from evoskill.language.phrases import UNSPACED
from evoskill.model import template
from evoskill.model.text import QUOTED, squeeze
from evoskill.model.trajectory import Run

Kind = tuple[str, str]
_EDGE = rf"[^\W_{UNSPACED}]"
_WITHIN_WORD = re.compile(rf"(?<={_EDGE}){_EDGE}")
_AFTER_NUMBER = re.compile(r"(?<=\d[.,:/-])\d")
_BEFORE_NUMBER = re.compile(r"(?<=\d)[.,:/-]\d")


def kind_of(run: Run) -> Kind:
    """Its origin, and its wording without the values. Steps are not at hand to infer them from."""
    lists = (v if isinstance(v, list) else [v] for v in run.task.params.values())
    values, text = [*map(str, chain.from_iterable(lists))], squeeze(run.task.text)
    if values:
        return run.origin, _gist(_with_slots(text, values))
    return run.origin, _gist(re.sub(r"\d+", "0", template.literal(QUOTED.sub("0", text))))


_gist = lru_cache(maxsize=4096)(template.gist)


def _with_slots(text: str, values: list[str]) -> str:
    """As `template.generalise`, whose pattern for each value is too slow for thousands of runs."""
    places = (place for value in values if value.strip() for place in _places(text, value))
    parts, done = [], 0
    for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
        if start >= done:
            parts.append(text[done:start])
            done = end
    return template.ANYTHING.join(map(template.literal, [*parts, text[done:]]))


def _places(text: str, value: str) -> Iterator[tuple[int, int]]:
    """Where the value stands, and is no part of a longer word or number."""
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        in_word = _WITHIN_WORD.match(text, start) or _WITHIN_WORD.match(text, end)
        if not (in_word or _AFTER_NUMBER.match(text, start) or _BEFORE_NUMBER.match(text, end)):
            yield start, end
        start = text.find(value, start + 1)
