"""The shape filter: whether this is the screen that a skill starts on, and no look-alike."""

from evoskill.model import template
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import plain, quote
from evoskill.model.urls import path_fits, path_of

SAME_CONTROLS = 0.6


def first_scene(skill: Skill, *, logged_out: bool = False) -> Scene:
    return next((step.scene for step in skill.steps if logged_out or not step.login), Scene())


def wrong_start_screen(skill: Skill, screen: Screen, values: Values | None = None) -> str:
    """Why the address or the heading is wrong. Without values, any record will do."""
    scene = first_scene(skill, logged_out=screen.is_login)

    def loose(text: str) -> str:
        return text if values and template.names(text) <= values.keys() else template.forget(text)

    if scene.path is not None and not path_fits(loose(scene.path), screen.url, values or {}):
        return f"it starts at {quote(template.show(scene.path))}, not {quote(path_of(screen.url))}"
    titles = [*screen.headings, screen.title]
    if scene.headings and not any(
        plain(wanted) == plain(title) or template.matches(loose(wanted), title, values or {})
        for wanted in scene.headings
        for title in titles
    ):
        return f"it starts on {quote(template.show(scene.headings[0]))}, not on {screen}"
    return ""


def objection(skill: Skill, screen: Screen, values: Values | None, controls: float | None) -> str:
    """`controls` is the likeness to the screens on which it has started, if any is remembered."""
    if why := wrong_start_screen(skill, screen, values):
        return why
    scene = first_scene(skill)
    if scene == Scene() or (screen.is_login and skill.steps[0].login):
        return ""  # it opens its own page, or logs in first
    if controls is None and scene.shape:
        controls = len(screen.shape.intersection(scene.shape)) / len(scene.shape)
    if controls is not None and controls < SAME_CONTROLS:
        return f"the screen's controls are only {max(controls, 0):.0%} like those that it knows"
    return ""
