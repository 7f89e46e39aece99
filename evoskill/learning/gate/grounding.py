"""Static rules that a candidate rests on what was recorded, and passes on no page's orders."""

import re
import unicodedata
from collections.abc import Iterator

from evoskill.language import wording
from evoskill.learning.candidate import Candidate
from evoskill.model import template
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ITEM, Skill
from evoskill.model.target import Target
from evoskill.model.text import plain, quote
from evoskill.runtime.locate.match import compatible_roles
from evoskill.runtime.locate.scenes import text_matches

_MAX_PITFALL = 2000


def unbound_parameter(candidate: Candidate) -> str | None:
    """A parameter that neither the wording nor any of its runs' tasks gives."""
    skill, runs = candidate.skill, candidate.grounded_in
    if not runs:
        return None
    given = {name for text in (skill.task, *skill.directions) for name in template.names(text)}
    given |= {name for run in runs for name in (*run.task.params, *run.task.to_task().values)}
    bound = {p.name for p in skill.parameters if p.secret or p.name in given}
    used = skill.needs | (skill.postcondition.parameters - {ITEM, *(s.output for s in skill.steps)})
    if trigger := skill.trigger:
        used |= trigger.scene.parameters | template.names(trigger.intent)
        used |= trigger.hit.parameters if trigger.hit else set()
    lists = {p.name for p in skill.parameters if p.separator} & bound
    missing = sorted(name for name in used - bound if name.rpartition(".")[0] not in lists)
    return f"Nothing gives its parameter {missing[0]!r} a value." if missing else None


def ungrounded_target(candidate: Candidate) -> str | None:
    """A target that none of its runs' screens has."""
    skill, runs = candidate.skill, candidate.grounded_in
    if not runs:
        return None
    screens = [screen for run in runs for screen in (*(s.screen for s in run.steps), run.final)]
    for target in _targets(skill):
        if not any(_could_be(target, e, screen) for screen in screens for e in screen.elements):
            return f"It names {target.describe()}, which is on none of the recorded screens."
    return None


def _targets(skill: Skill) -> Iterator[Target]:
    """A step that calls another skill is vouched for by that skill's own runs."""
    own = (target for s in skill.steps if not s.calls for target in (s.target, s.hover))
    drops = (step.drop.target for step in skill.steps if step.drop)
    return filter(None, (*own, *drops, skill.trigger.hit if skill.trigger else None))


def _could_be(target: Target, element: Element, screen: Screen) -> bool:
    """Whether it fits with some values. The record may lie on a page that was never opened."""

    def reads(wanted: str, text: str) -> bool:
        return text_matches(template.forget(wanted), text, {})

    if not compatible_roles(target.role, element.role) or target.frame != element.frame:
        return False
    if wanted := target.name or target.label:
        texts = (element.name, element.label)
        if not any(reads(name, text) for name in (wanted, *target.aliases) for text in texts):
            return False
    elif any(
        getattr(target, mark) not in ("", getattr(element, mark))
        for mark in ("test_id", "field", "look")
        if not target.row  # these may hold the record's id
    ):
        return False
    cells = screen.cells(element)
    return all(
        any(plain(c.column) == plain(cell.column) and reads(cell.text, c.text) for c in cells)
        for cell in target.row
    )


def prompt_injection(candidate: Candidate) -> str | None:
    """Text for a model in what an agent is told of the skill, beyond the task's own words."""
    skill = candidate.skill
    for pitfall in skill.pitfalls:
        if len(pitfall) > _MAX_PITFALL or not pitfall.isprintable():
            return f"Its pitfall {quote(pitfall)} is not one short line."
    asked = _readable(" ".join([skill.task, *skill.directions]))
    for text in (skill.describe(), *skill.pitfalls, *skill.remainder):
        for order in (found[0] for found in wording.ADDRESSES_A_MODEL.finditer(_readable(text))):
            if order not in asked:
                return f"It would pass on text that addresses a model: {quote(order)}."
    return None


def _readable(text: str) -> str:
    return re.sub(r"[\s_:,-]+", " ", unicodedata.normalize("NFKC", text)).casefold()
