"""Comparing what a skill does with what a run did, input by input."""

from collections.abc import Sequence

from evoskill.learning.compiler.clean import clean_trajectory
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.refusals import Refusals
from evoskill.model import lists, template
from evoskill.model.skill import ENTRIES, Skill, SkillStep
from evoskill.model.spelling import same_entry
from evoskill.model.template import Values
from evoskill.model.trajectory import Run
from evoskill.runtime.locate.match import find


def operations(run: Run, values: Values) -> list[Operation]:
    """What the run did, without its detours and its log-in."""
    ops = clean_trajectory(run, values, branching=False, refusals=Refusals(lenient=True))
    return [op for op in ops if not op.step.screen.is_login]


def inputs_of(run: Run, values: Values) -> list[tuple[object, ...]]:
    """Equal for two runs on the same pages that used the same controls in the same way."""

    def control(op: Operation) -> tuple[object, ...]:
        if (target := op.target) is None:
            return ()
        row = [cell.text for cell in op.step.screen.cells(target)]
        return target.role, target.title, target.href, target.field, target.dom_id, row

    acts = (op for op in operations(run, values) if op.kind != "read")
    return [(op.kind, op.text, op.checked, *control(op)) for op in acts]


def was_taken(step: SkillStep, run: Run, values: Values) -> bool:
    """Whether a replay of the step's skill took it, in any turn of its loop."""
    if step.target is None or not step.target.parameters <= values.keys():
        return any(done.action.kind in (step.kind, "type") for done in run.steps)
    return any(
        (found := find(step.target, done.screen, values).element) and found.ref == done.target.ref
        for done in run.steps
        if done.target and not done.error
    )


def acts_alike(skill: Skill, run: Run, values: Values) -> bool:
    """Whether the skill makes just the run's entries, and needs no control that the run left alone.

    A request shows only what the skill declares of it, and a person may have declared too little.
    """
    ops = operations(run, values)
    steps = lists.unrolled([s for s in skill.steps if not s.login], skill.parameters, values)
    needed = (s for s in steps if s.target and s.kind != "read" and not (s.optional or s.when))
    return all(_any_fits([step], ops, values) for step in needed) and all(
        _any_fits(steps, [op], values) for op in ops if op.kind in ENTRIES and op.target
    )


def _any_fits(steps: Sequence[SkillStep], ops: Sequence[Operation], values: Values) -> bool:
    return any(_fits(step, op, values) for step in steps for op in ops)


def _fits(step: SkillStep, op: Operation, values: Values) -> bool:
    if step.kind != op.kind or step.target is None or op.target is None:
        return False
    if not step.target.parameters <= values.keys():  # it is found by what the skill reads
        return True
    found = find(step.target, op.step.screen, values).element
    if not (found and op.on(found)) or step.checked != op.checked:
        return False
    if step.kind not in ("fill", "select") or not template.names(step.value) <= values.keys():
        return True
    entry = template.show(step.value, values)
    return template.matches(step.value, op.text, values) or same_entry(op.text, entry, masked=False)
