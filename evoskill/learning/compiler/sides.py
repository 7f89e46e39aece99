"""One run of a task with a condition: which side it shows, and its steps with the reading."""

import re
from dataclasses import dataclass, replace

from evoskill.language import conditions
from evoskill.learning.compiler.compared_value import REMEDY, ShownValue, first_commit
from evoskill.learning.compiler.composite import Draft
from evoskill.learning.errors import Unlearnable
from evoskill.model import comparison, template
from evoskill.model.action import Action
from evoskill.model.screen import Screen
from evoskill.model.skill import COMPARED, Condition, SkillStep
from evoskill.model.stated_condition import StatedTest
from evoskill.model.template import Values
from evoskill.model.text import quote, words
from evoskill.model.trajectory import Run, Step
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.skills import outputs


@dataclass(frozen=True)
class Side:
    """What to do when a comparison comes out one way, and the run that showed it."""

    condition: Condition
    """It is `negated` on the side where the comparison is false."""
    run: Run
    draft: Draft
    idle: bool = False
    """The task asks for nothing here, so the steps end with the reading."""

    @property
    def holds(self) -> bool:
        return not self.condition.negated

    @property
    def reading(self) -> int:
        """The index of the step that reads the value."""
        return next(i for i, step in enumerate(self.draft.skill.steps) if step.output == COMPARED)


def condition_shown(run: Run, shown: ShownValue, test: StatedTest, values: Values) -> Condition:
    """The side that the run's value lies on. Unlearnable if the run does not bear that out."""
    screen, quantity = run.steps[shown.at].screen, comparison.as_quantity(shown.text)
    condition = Condition(
        value=template.slot(COMPARED), compare=test.operator, to=list(test.bounds),
        unit=quantity.unit if quantity else "",
    )  # fmt: skip
    try:
        holds = comparison.holds(condition, {**values, COMPARED: shown.text}, screen.text)
    except comparison.Incomparable as doubt:
        raise Unlearnable(
            f"Its condition cannot be evaluated on this run: {doubt}.",
            "Run the task on a record whose value is clearly on one side, with the threshold "
            "written as the screen writes such values.",
        ) from None
    _check_currency(shown, screen, template.show(test.bounds[0], values))
    used = {w for s in run.steps[shown.at :] for text in _chosen(s) for w in words(text)}
    ours, theirs = (
        set(words(test.asks(side))) - conditions.filler() for side in (holds, not holds)
    )
    if not test.asks(holds) or (used & (theirs - ours) and not used & (ours - theirs)):
        raise Unlearnable(
            f"Its {quote(shown.caption)} was {quote(shown.text)}, for which the task asks for "
            "something else than the run did.",
            f"If the run was wrong, say so with `evoskill runs mark`. {REMEDY}",
        )
    return condition.but(negated=not holds)


def _chosen(step: Step) -> list[str]:
    """The control that a step pressed, or what it chose."""
    if step.target is None:
        return []
    return [step.value or ""] if step.target.input else [step.target.title]


def _check_currency(shown: ShownValue, screen: Screen, threshold: str) -> None:
    """A bare number is in the threshold's currency only if its caption and row name no other."""
    limit, value = comparison.as_quantity(threshold), comparison.as_quantity(shown.text)
    if not (limit and limit.unit and value and not value.unit):
        return
    in_caption = re.findall(r"\w+|[^\w\s]", shown.caption.casefold())
    named = {conditions.currencies().get(token, limit.unit) for token in in_caption}
    by_row = any(c.text.casefold() in conditions.currencies() for c in screen.cells(shown.element))
    if by_row or named - {limit.unit}:
        raise Unlearnable(
            f"Its {quote(shown.caption)} need not be in the currency of {quote(threshold)}.", REMEDY
        )


def without_reading(run: Run) -> Run:
    """The run without what a skill read in order to decide, before it handed over."""
    steps = [s for s in run.steps if not (s.source == "skill" and s.action.name == COMPARED)]
    if len(steps) == len(run.steps):
        return run
    kept = {name: value for name, value in run.outputs.items() if name != COMPARED}
    return _with_steps(run, steps).but(outputs=kept)


def with_reading(run: Run, shown: ShownValue) -> Run:
    """The run as if its agent had read the value, so that the compiler keeps the way there."""
    element, screen, at = shown.element, run.steps[shown.at].screen, shown.at
    if shown.lead:  # for the compiler, the caption stands beside it
        element = element.but(label=shown.lead)
        elements = [element if e.ref == element.ref else e for e in screen.elements]
        screen = screen.but(elements=elements)
    while at and run.steps[at - 1].action.kind == "hover":  # that belongs to the next step
        at -= 1
    # It has no `value`, or an entry that equals it by chance would be taken for a copy.
    action = Action(kind="read", ref=element.ref, name=COMPARED)
    read = Step(index=at, source="agent", action=action, screen=screen, target=element)
    return _with_steps(run, [*run.steps[:at], read, *run.steps[at:]])


def _with_steps(run: Run, steps: list[Step]) -> Run:
    return run.but(steps=[step.but(index=i) for i, step in enumerate(steps)])


def checked(side: Side, shown: ShownValue, values: Values) -> Side:
    """The side with its reading completed. Unlearnable unless that governs all that it writes."""
    steps, at = list(side.draft.skill.steps), side.reading
    read, target = steps[at], steps[at].target
    assert target is not None
    if shown.lead:
        lead = template.literal(shown.lead)
        target = target.but(name=lead + template.ANYTHING, label="")
        steps[at] = read = read.but(target=target, value=lead + template.slot(outputs.OUTPUT))
    own = without_reading(side.run).steps[shown.at].screen
    if _read(read, own, values) != shown.text or (shown.listed and not target.parameters):
        raise Unlearnable(f"Its {quote(shown.caption)} cannot be found again for sure.", REMEDY)
    commits = [i for i, step in enumerate(steps) if step.commits]
    first, last = (commits[0], commits[-1]) if commits else (len(steps), 0)
    named = {name for step in steps[: first + 1] for name in step.needs}
    further = any(s.target and s.target.parameters - named for s in steps[first : last + 1])
    if further or first < at or any(step.each for step in steps):
        raise Unlearnable(
            "It works on several records, and a skill decides only once.",
            "Give each record a task of its own.",
        )
    if at == len(steps) - 1:
        raise Unlearnable("It did nothing where the task asks for something.")
    return replace(side, draft=replace(side.draft, skill=side.draft.skill.but(steps=steps)))


def idle_side(acting: Side, run: Run, values: dict[str, str], test: StatedTest) -> Side | None:
    """The other side, if the task asks for nothing there and this run shows just that."""
    if test.asks(not acting.holds) or first_commit(run) is not None:
        return None
    steps = acting.draft.skill.steps[: acting.reading + 1]
    screens = [run.final, *(step.screen for step in reversed(run.steps))]
    seen = ((text, screen) for screen in screens if (text := _read(steps[-1], screen, values)))
    text, screen = next(seen, ("", run.final))
    try:
        holds = comparison.holds(acting.condition, {**values, COMPARED: text}, screen.text)
    except comparison.Incomparable:
        return None
    if holds == acting.holds or without_reading(run).outputs:
        return None
    draft = Draft(acting.draft.skill.but(steps=steps), values, acting.draft.writes[: len(steps)])
    return Side(acting.condition.but(negated=not holds), run, draft, idle=True)


def _read(step: SkillStep, screen: Screen, values: Values) -> str | None:
    """What the step would read on that screen."""
    if step.target is None or scenes.mismatch(step.scene.but(query={}), screen, values):
        return None
    match = find(step.target, screen, values)
    if match.element is None or match.state not in ("found", "disabled"):
        return None
    try:
        return outputs.read(match.element, step.value, None, ())
    except SkillStopped:
        return None
