"""What a skill would have done, judged on the screens that the agent went through."""

from dataclasses import replace

from evoskill.model import lists
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.template import Values
from evoskill.model.trajectory import Shadow, Step
from evoskill.model.write import Write
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.skills import outputs
from evoskill.runtime.skills.branches import Branches
from evoskill.runtime.writes.allowance import Allowance


def compare(bound: BoundSkill, steps: list[Step], final: Screen) -> Shadow:
    """Whether the skill could have run on these screens, and would have sent the same writes."""
    bound = replace(bound, values=dict(bound.values))  # readings and keys are added to them
    allowance = Allowance(bound.skill, bound.values)
    try:
        planned = _plan(bound, allowance, [step.screen for step in steps] + [final])
    except SkillStopped as stop:
        return Shadow(skill=bound.id, outcome="stopped", detail=f"it {stop}")
    if difference := _difference(bound, allowance, planned, steps):
        return Shadow(skill=bound.id, outcome="different", detail=difference)
    return Shadow(skill=bound.id, outcome="same")


def _plan(bound: BoundSkill, allowance: Allowance, screens: list[Screen]) -> list[SkillStep]:
    """The steps that it would have taken. Raises SkillStopped at one that no screen allows."""
    skill, values = bound.skill, bound.values
    logged_in = not any(screen.is_login for screen in screens)
    needed = [step for step in skill.steps if not step.optional and not (step.login and logged_in)]
    needed = lists.unrolled(needed, skill.parameters, values)
    branches, planned, screen = Branches(bound, needed), [], screens[0]
    for step in needed:
        if not branches.takes(step, screen, refused=False):
            continue
        places = (found for s in screens if (found := _place(step, s, values)))
        if (place := next(places, None)) is None:
            raise SkillStopped(f"to {step.describe(values)}", "no screen of this run allows that")
        screen, element = place
        if element and step.kind == "read":
            text = outputs.read(element, step.value, step.pattern, step.choices)
            values.setdefault(step.output, text)
        elif element:
            allowance.note_choice(step, element)
        planned.append(step)
    return planned


def _place(step: SkillStep, screen: Screen, values: Values) -> tuple[Screen, Element | None] | None:
    """The screen and the step's target on it, if the step could be taken there."""
    if scenes.mismatch(step.scene.but(path=None) if step.seek else step.scene, screen, values):
        return None
    if step.target is None:
        return screen, None
    match = find(step.target, screen, values)
    return (screen, match.element) if match.state in ("found", "hidden") else None


def _difference(
    bound: BoundSkill, allowance: Allowance, planned: list[SkillStep], steps: list[Step]
) -> str | None:
    """The first write that only the skill would have sent, or else only the agent did."""
    specs = [spec for step in planned for spec in step.writes]
    own = [write for step in steps for write in step.sent]
    # With no skill at work, a link or a call that passed for a lookup was not seen as a write.
    passed = [write for step in steps for write in step.writes if write.background]
    passed += [Write.of("GET", read.url, {}, b"") for step in steps for read in step.reads]
    left = [*own, *passed]
    for spec in specs:
        with allowance.expecting([spec]):
            same = next(filter(allowance.expects, left), None)
            if same is None:
                other = next((w for w in left if spec.addresses(w, bound.values)), None)
                seen = allowance.objection(other) if other else None
                return f"it would send {spec}; {seen or 'the agent did not'}"
            allowance.objection(same)
            allowance.note_answer(same)
        left.remove(same)
    known = (*bound.skill.incidental, *bound.skill.background)
    extra = next((w for w in left if w in own and not w.is_among(known)), None)
    return f"the agent also sent {extra}" if extra else None
