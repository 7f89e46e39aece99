"""The routes that other tasks' skills know, for an agent that has no skill for its own."""

from collections.abc import Iterable

from evoskill.model import template
from evoskill.model.routes import Route, routes_of
from evoskill.model.screen import Screen
from evoskill.model.text import words
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.locate import scenes

_MAX_ROUTES = 5
_NAME_WORDS = 5


def known_routes(skills: Iterable[BoundSkill]) -> dict[str, BoundSkill]:
    """By name, a skill for each screen that one of these reaches. The first to reach it counts."""
    found: dict[str, BoundSkill] = {}
    for bound in (bound for bound in skills if not bound.on_trial):
        for route in routes_of(bound.skill):
            title = template.forget(next(iter(route.to.headings), route.to.path or ""))
            name = "-".join(["go-to", *words(title)[:_NAME_WORDS]])
            skill = bound.skill.but(steps=route.steps, postcondition=route.to, parameters=[])
            found.setdefault(name, BoundSkill(bound.id, name, skill, {}, same_task=False))
    return dict(list(found.items())[:_MAX_ROUTES])


def route_in(bound: BoundSkill) -> Route:
    """The route of a skill that `known_routes` gave."""
    return Route(bound.skill.steps, bound.skill.postcondition)


def rest_of(route: Route, screen: Screen) -> Route | None:
    """What is left of it from this screen. None if the screen is not on the way."""
    paths = [step.scene.path for step in route.steps]
    starts = (at for at, path in enumerate(paths) if path not in paths[:at])
    fitting = [at for at in starts if not scenes.mismatch(route.steps[at].scene, screen, {})]
    return Route(route.steps[fitting[-1] :], route.to) if fitting else None
