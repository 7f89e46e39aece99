"""Drafts for a task with a condition: a branch if runs show both sides, and else a guard."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from evoskill.learning.compiler import sides
from evoskill.learning.compiler.best_draft import best_draft
from evoskill.learning.compiler.compared_value import (
    REMEDY,
    ShownValue,
    compared_value,
    first_commit,
)
from evoskill.learning.compiler.composite import Draft, with_parameters
from evoskill.learning.compiler.generalise import generalise_with
from evoskill.learning.compiler.sides import Side
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import template
from evoskill.model.screen import Cell
from evoskill.model.skill import COMPARED, Condition, Ending, Skill, SkillStep
from evoskill.model.stated_condition import StatedTest, stated_condition
from evoskill.model.text import quote
from evoskill.model.trajectory import Run

_ONE_TEST = (
    'Word it as one comparison of one record\'s value, such as "if its Amount is under 500"; or '
    "decide in your own code, and give each side a task with no condition."
)


@dataclass(frozen=True)
class DecidingDraft(Draft):
    """A draft that reads a value and compares it. Its example is that of its first side."""

    sides: tuple[Side, ...] = ()


def drafts_for(
    runs: Sequence[Run], task_template: TaskTemplate, origin: str,
    supporting_runs: Sequence[Run] = (), *, branching: bool = True,
) -> list[tuple[Draft, Run]]:  # fmt: skip
    """The drafts worth trying, the most complete first, each with its base run.

    For a task with no condition, that is `best_draft` alone.
    """
    texts, parameters = [task_template.text, *task_template.directions], task_template.parameters
    stated = stated_condition(texts, parameters)
    try:
        draft, source = best_draft(
            runs, task_template, origin, supporting_runs, branching=branching
        )
    except Unlearnable:
        if stated is None or stated.test is None:
            raise
    else:
        stated = stated and stated_condition(texts, parameters, draft.skill.steps)
        if stated is None:
            return [(draft, source)]
    if stated.test is None:
        raise Unlearnable(
            f"The task says {quote(stated.words)}, which a skill cannot evaluate.", _ONE_TEST
        )
    compiler = _Compiler(stated.test, task_template, origin, branching)
    return [(draft, draft.sides[0].run) for draft in compiler.drafts(runs, supporting_runs)]


@dataclass(frozen=True)
class _Example:
    """A run, the value that it went by, and the side on which that lies."""

    run: Run
    values: dict[str, str]
    shown: ShownValue
    condition: Condition


@dataclass(frozen=True)
class _Compiler:
    """Sorts the runs of one task by the side of its test, and compiles each side by itself."""

    test: StatedTest
    task_template: TaskTemplate
    origin: str
    branching: bool

    def drafts(self, runs: Sequence[Run], supporting: Sequence[Run]) -> Iterator[DecidingDraft]:
        examples, problems = self._examples([*runs, *supporting])
        found: list[Side] = []
        # The oldest run's side comes first, since a skill may already serve it.
        for negated in dict.fromkeys(e.condition.negated for e in reversed(examples)):
            try:
                alike = [e for e in examples if e.condition.negated == negated]
                found.append(self._side(alike, {run.id for run in supporting}))
            except Unlearnable as problem:
                problems.insert(0, problem)
        if not found:
            raise problems[0]
        if len(found) == 1:
            bound = ((run, self.task_template.values(run)) for run in runs if run.passed)
            idle = (
                sides.idle_side(found[0], run, values, self.test)
                for run, values in bound
                if values is not None
            )
            found += [side for side in idle if side][:1]
        if len(found) == 2 and (both := self._branching(*found)):
            yield both
        yield from (self._guarded(side) for side in found if not side.idle)

    def _examples(self, runs: Sequence[Run]) -> tuple[list[_Example], list[Unlearnable]]:
        bound = [
            (run, values)
            for run in runs
            if (values := self.task_template.values(run)) is not None and COMPARED not in values
        ]
        captions = set()
        for run, values in bound:
            with suppress(Unlearnable):
                captions.add(compared_value(sides.without_reading(run), self.test, values).caption)
        # Where some runs wrote, one that did not can only show that there was nothing to do.
        writing = [(run, values) for run, values in bound if first_commit(run) is not None]
        examples, problems = [], []
        for run, values in writing or bound:
            own = sides.without_reading(run)
            try:
                shown = compared_value(own, self.test, values, captions)
                condition = sides.condition_shown(own, shown, self.test, values)
                examples.append(_Example(run, values, shown, condition))
            except Unlearnable as problem:
                problems.append(problem)
        if not writing and not (self.test.if_true and self.test.if_false):
            remedy = "Run the task on a record for which there is something to do."
            problems.insert(0, Unlearnable("It wrote nothing, and so shows no action.", remedy))
        if examples and not self.test.exact and not _threshold_seen(self.test, examples):
            why = f"No screen shows that {quote(self.test.bounds[0])} is one of the values there."
            remedy = "Run the task on a record that has that value, or put the value in quotes."
            return [], [Unlearnable(why, remedy)]
        return examples, problems or [Unlearnable("Its values cannot be told from its wording.")]

    def _side(self, examples: list[_Example], supporting: set[str]) -> Side:
        """The best draft of the runs on one side that read the value in the same place."""
        first = min(examples, key=lambda example: example.run.id in supporting)
        alike = {e.run.id: e for e in examples if e.shown.caption == first.shown.caption}
        runs = [sides.with_reading(sides.without_reading(e.run), e.shown) for e in alike.values()]
        draft, source = best_draft(
            [run for run in runs if run.id not in supporting], self.task_template, self.origin,
            [run for run in runs if run.id in supporting], branching=self.branching,
            withheld=self._thresholds(),
        )  # fmt: skip
        base = alike[source.id]
        if source.id in supporting or all(s.output != COMPARED for s in draft.skill.steps):
            raise Unlearnable("No run with a recording shows that side of its condition.", REMEDY)
        given = {name: base.values[name] for name in self._thresholds()}
        draft = replace(draft, values=draft.values | given)
        return sides.checked(Side(base.condition, base.run, draft), base.shown, base.values)

    def _thresholds(self) -> set[str]:
        """The parameters that are thresholds and nothing else. A page has them only by chance."""
        names = {name for bound in self.test.bounds for name in template.names(bound)}
        return {name for name in names if self.task_template.text.count(template.slot(name)) <= 1}

    def _guarded(self, side: Side) -> DecidingDraft:
        steps, at = _held_to_reading(side), side.reading + 1
        steps[at] = steps[at].but(requires=side.condition)
        return self._draft(side.draft.skill.but(steps=steps), side)

    def _branching(self, *both: Side) -> DecidingDraft | None:
        """None unless the sides reach the value in one way, and then do different things."""
        a, b = sorted(both, key=lambda side: side.idle)
        then, otherwise = (a, b) if a.holds else (b, a)
        ways = [_until_reading(side) for side in (a, b)]
        rests = [_held_to_reading(side)[side.reading + 1 :] for side in (then, otherwise)]
        if (
            a.condition.unit != b.condition.unit
            or _told(ways[0].skill.steps) != _told(ways[1].skill.steps)
            or any(step.when for side in both for step in side.draft.skill.steps)
        ):
            return None
        if _told(rests[0]) == _told(rests[1]):
            raise Unlearnable("Its runs did the same on both sides of its condition.", REMEDY)
        steps = list((ways[0] if b.idle else generalise_with(*ways)).skill.steps)
        for side, rest in zip((then, otherwise), rests, strict=True):
            steps += [step.but(when=side.condition) for step in rest]
        ours, theirs = a.draft.skill, b.draft.skill
        skill = ours.but(
            **dict(_ending(then)), otherwise=_ending(otherwise), steps=steps,
            background=sorted({*ours.background, *theirs.background}),
            incidental=sorted({*ours.incidental, *theirs.incidental}),
            holds_frames=ours.holds_frames or theirs.holds_frames,
        )  # fmt: skip
        return self._draft(skill, a, b)

    def _draft(self, skill: Skill, *known: Side) -> DecidingDraft:
        drafts = [side.draft for side in known]
        names = {parameter.name for parameter in skill.parameters}
        thresholds = [p for p in self.task_template.parameters if p.name not in names]
        skill = skill.but(parameters=[*skill.parameters, *thresholds])
        return replace(
            DecidingDraft(**vars(drafts[0]), sides=known),
            skill=with_parameters(skill, drafts[0].values),
            ambiguous_parameters=frozenset(n for d in drafts for n in d.ambiguous_parameters),
            suspected_constant=max(draft.suspected_constant for draft in drafts),
            disproved=any(draft.disproved for draft in drafts),
        )


def _threshold_seen(test: StatedTest, examples: Sequence[_Example]) -> bool:
    """Whether the plain words are a value of that column, unlike "large" or "in Europe"."""
    for example in examples:
        shown = example.shown
        screen = sides.without_reading(example.run).steps[shown.at].screen
        cells = [c.text for row in screen.rows.values() for c in row if c.column == shown.caption]
        texts = (shown.text, *shown.element.options, *cells)
        if template.show(test.bounds[0]).casefold() in map(str.casefold, texts):
            return True
    return False


def _held_to_reading(side: Side) -> list[SkillStep]:
    """The side's steps. A click in the value's own row needs the row to show that value still."""
    steps, at = list(side.draft.skill.steps), side.reading
    read, click = steps[at], steps[min(at + 1, len(steps) - 1)]
    if read.target and click.target and click.kind == "click" and click.commits:
        column, row = read.target.column, click.target.row
        screens = (step.screen for step in side.run.steps if step.sent)
        whole = all(
            any(cell.text == e.name for cell in screen.cells(e))
            for screen in screens
            for e in screen.shown
            if e.column == column
        )
        if column and row and row == read.target.row and whole and not read.value:
            cell = Cell(column=column, text=template.slot(COMPARED))
            steps[at + 1] = click.but(target=click.target.but(row=[*row, cell]))
    return steps


def _until_reading(side: Side) -> Draft:
    end, draft = side.reading + 1, side.draft
    skill = draft.skill.but(steps=draft.skill.steps[:end])
    return replace(draft, skill=skill, writes=draft.writes[:end])


def _told(steps: Sequence[SkillStep]) -> list[str]:
    return [step.describe() for step in steps if not (step.login or step.optional)]


def _ending(side: Side) -> Ending:
    """Where there is nothing to do, the value that was read is the proof."""
    if side.idle:
        return Ending(visible_proof=True)
    return Ending(**{name: getattr(side.draft.skill, name) for name in Ending.model_fields})
