"""The shape filter: whether this is the screen that a skill starts on, and no look-alike."""

from evoskill.model import template
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import plain, quote
from evoskill.model.urls import path_fits, path_of

MIN_CONTROL_SIMILARITY = 0.6


def first_scene(skill: Skill, *, logged_out: bool = False) -> Scene:
    """The scene of the skill's first step. Log-in steps count only when `logged_out`."""
    return next((step.scene for step in skill.steps if logged_out or not step.login), Scene())


def wrong_start_screen(skill: Skill, screen: Screen, values: Values | None = None) -> str | None:
    """Why the address or the heading is wrong, or None. Without values, any record will do."""
    scene = first_scene(skill, logged_out=screen.is_login)

    def with_wildcards(text: str) -> str:
        return text if values and template.names(text) <= values.keys() else template.forget(text)

    if scene.path is not None and not path_fits(
        with_wildcards(scene.path), screen.url, values or {}
    ):
        return f"it starts at {quote(template.show(scene.path))}, not {quote(path_of(screen.url))}"
    titles = [*screen.headings, screen.title]
    if scene.headings and not any(
        plain(wanted) == plain(title)
        or template.matches(with_wildcards(wanted), title, values or {})
        for wanted in scene.headings
        for title in titles
    ):
        return f"it starts on {quote(template.show(scene.headings[0]))}, not on {screen}"
    return None


def objection(
    skill: Skill, screen: Screen, values: Values | None, similarity: float | None
) -> str | None:
    """Why the skill cannot start on this screen, or None if it can.

    `similarity` compares the screen's controls with those of its remembered start screens, if any.
    """
    if why := wrong_start_screen(skill, screen, values):
        return why
    scene = first_scene(skill)
    if scene == Scene() or (screen.is_login and skill.steps[0].login):
        return None  # it opens its own page, or logs in first
    if similarity is None and scene.shape:
        similarity = len(screen.shape.intersection(scene.shape)) / len(scene.shape)
    if similarity is not None and similarity < MIN_CONTROL_SIMILARITY:
        return f"the screen's controls are only {max(similarity, 0):.0%} like those that it knows"
    return None
