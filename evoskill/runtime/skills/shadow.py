"""What a skill would have done, judged on the screens that the agent went through."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from evoskill.model import lists
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import as_number
from evoskill.model.template import Values
from evoskill.model.text import quote, squeeze
from evoskill.model.trajectory import Shadow, Step
from evoskill.model.write import Write
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.skills import outputs, row_outputs
from evoskill.runtime.skills.branches import Branches
from evoskill.runtime.writes.allowance import Allowance


def compare(
    bound: BoundSkill, steps: list[Step], final: Screen, reported: Mapping[str, object]
) -> Shadow:
    """Whether the skill could have run on these screens, with the same writes and outputs."""
    bound = replace(bound, values=dict(bound.values))  # readings and keys are added to them
    allowance = Allowance(bound.skill, bound.values)
    screens = [step.screen for step in steps] + [final]
    shadow = partial(Shadow, skill=bound.id, on_trial=bound.on_trial)
    try:
        planned = _plan(bound, allowance, screens)
    except SkillStopped as stop:
        return shadow(outcome="stopped", detail=f"it {stop}")
    difference = _difference(bound, allowance, planned, steps)
    if difference := difference or _other_output(bound.values, planned, steps, final, reported):
        return shadow(outcome="different", detail=difference)
    return shadow(outcome="same")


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
    if step.rows and not row_outputs.shows_list(step.rows, screen, values):
        return None
    if step.target is None:
        return screen, None
    match = find(step.target, screen, values)
    return (screen, match.element) if match.state in ("found", "hidden") else None


def _other_output(
    values: Values, planned: Sequence[SkillStep], steps: Sequence[Step], final: Screen,
    reported: Mapping[str, object],
) -> str | None:  # fmt: skip
    """The first of the agent's outputs that the skill would have read on none of the screens."""
    screens = [*(step.screen for step in steps), final]
    for step in (step for step in planned if step.kind == "read" and step.output in reported):
        if step.rows:
            if other := row_outputs.other_rows(step, steps, final, values, reported[step.output]):
                return other
            continue
        theirs, readings = squeeze(str(reported[step.output])), []
        for _, element in filter(None, (_place(step, screen, values) for screen in screens)):
            with suppress(SkillStopped):
                if element:
                    readings.append(outputs.read(element, step.value, step.pattern, step.choices))
        number = as_number(theirs)
        if not any(
            r == theirs or (number is not None and as_number(r) == number) for r in readings
        ):
            ours = quote(readings[-1] if readings else "")
            return f"it would read {step.output} as {ours}; the agent reported {quote(theirs)}"
    return None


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
