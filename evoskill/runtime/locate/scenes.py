"""Is this the screen, and the record, that a step was learned on?"""

import re
from functools import lru_cache

from evoskill.model import template
from evoskill.model.screen import Screen
from evoskill.model.spelling import same_entry
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import plain, quote
from evoskill.model.urls import path_fits, path_of, query_of
from evoskill.runtime.errors import SkillStopped

_SHAPE_KEPT = 0.5  # the share of the recorded controls that must still be there


def text_matches(wanted: str, text: str, values: Values) -> bool:
    """A value matches exactly. Fixed wording matches whatever its case, punctuation and count."""
    if template.has_slots(wanted):
        return template.matches(wanted, text, values)
    return _plain_wording(wanted) == plain(text)


@lru_cache(maxsize=4096)
def _plain_wording(fixed: str) -> str:
    return plain(template.render(fixed, {}))


def _unescaped(echo: str) -> str:
    """A page that quotes a value as code does, `O''Hara` or `O\\'Hara`, has still said it."""
    return re.sub(r"""(['"])\1|\\(\W)""", r"\1\2", echo)


def titles(screen: Screen) -> list[str]:
    return [*screen.headings, screen.title]


def mismatch(scene: Scene, screen: Screen, values: Values) -> SkillStopped | None:
    """The first way in which the screen is not the scene. None if it fits."""

    def shown(wanted: str) -> str:
        return quote(template.show(wanted, values))

    def any_of(wanted: str, texts: list[str]) -> bool:
        return any(text_matches(wanted, text, values) for text in texts)

    if scene.path is not None and not path_fits(scene.path, screen.url, values):
        return SkillStopped(
            f"the page {shown(scene.path)}", f"this is {quote(path_of(screen.url))}"
        )
    query = query_of(screen.url)
    for name, wanted in scene.query.items():
        if name not in query or not template.matches(wanted, query[name], values):
            return SkillStopped(
                f"{name}={shown(wanted)} in the address", f"saw {quote(screen.url, 200)}"
            )
    for wanted in scene.shows:
        if not any_of(wanted, screen.headings or titles(screen)):
            return SkillStopped(f"the record {shown(wanted)}", f"the screen shows {screen}")
    if scene.headings and not any(any_of(h, titles(screen)) for h in scene.headings):
        return SkillStopped(f"the screen {shown(scene.headings[0])}", f"saw {screen}")
    if scene.shape and len(screen.shape.intersection(scene.shape)) < _SHAPE_KEPT * len(scene.shape):
        return SkillStopped("the controls that were recorded", f"most are missing from {screen}")
    texts = [e.name for e in screen.shown if e.name and e.landmark != "navigation"]
    for wanted in scene.says:
        if not (any_of(wanted, texts) or any_of(wanted, [*map(_unescaped, texts)])):
            return SkillStopped(f"the text {shown(wanted)}", f"it is not on {screen}")
    for label, wanted in scene.holds.items():
        held = [e.held for e in screen.controls if plain(e.title) == plain(label) and e.held]
        if (wanted or held) and not any(
            same_entry(value, template.show(wanted, values)) for value in held
        ):
            seen = f"it holds {quote(held[0])}" if held else "no such field holds anything"
            return SkillStopped(f"{quote(label)} to hold {shown(wanted)}", seen)
    return None
