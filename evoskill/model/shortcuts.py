"""The one address that may stand for the steps with which a skill only navigates."""

from collections.abc import Sequence

from evoskill.model.routes import routes_of
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run, Step
from evoskill.model.urls import query_of


def shortcut_in(run: Run, skill: Skill) -> str:
    """The furthest such address in a passing replay of the skill, without its origin."""
    for route in reversed(routes_of(skill)):
        steps = run.steps[: len(route.steps)]
        is_as_declared = [(s.source, s.action.kind, s.seeking) for s in steps] == [
            ("skill", step.kind, False) for step in route.steps
        ]
        if route.is_fixed and is_as_declared and _only_follows_links(run, steps):
            return run.screen_after(len(steps) - 1).url.removeprefix(run.origin)
    return ""


def _only_follows_links(run: Run, steps: Sequence[Step]) -> bool:
    """A query, a redirect or a script may set what the address alone does not."""
    if query_of(steps[0].screen.url):
        return False
    for step in steps:
        after = run.screen_after(step.index)
        if step.target is None or step.writes or query_of(after.url):
            return False
        if after.url == step.screen.url:
            if not _opens_menu(step, run.steps[step.index + 1]):
                return False
        elif step.target.href != after.url or not _lies_under(after.url, step.screen.url):
            return False
    return True


def _lies_under(url: str, earlier: str) -> bool:
    """A page whose address is lost on the way may have set what later ones act on: a project."""
    return url.startswith(earlier.rstrip("/") + "/")


def _opens_menu(step: Step, following: Step) -> bool:
    """Whether all that it did was to bring out the next step's control."""
    then = following.target and step.screen.element(following.target.ref)
    was_away = then is None or then.hidden
    is_menu = step.action.kind == "hover" or (step.target and step.target.expanded is not None)
    return bool(is_menu) and was_away and not step.reads
