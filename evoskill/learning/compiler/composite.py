"""Compiling a passing run into a parameterised composite skill."""

from collections.abc import Collection
from dataclasses import dataclass, field
from hashlib import sha256

from evoskill.learning.compiler import derived_values, hardcoded_values, loops
from evoskill.learning.compiler import postcondition as outcomes
from evoskill.learning.compiler.clean import clean_trajectory
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.postcondition import with_output_reads
from evoskill.learning.compiler.steps import to_steps
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import without_secrets
from evoskill.learning.tasks.template import TaskTemplate, is_secret
from evoskill.model import lists, template
from evoskill.model.screen import Screen
from evoskill.model.skill import ENTRIES, ITEM, Parameter, Skill, SkillStep
from evoskill.model.spelling import as_number
from evoskill.model.template import Values
from evoskill.model.trajectory import Run
from evoskill.model.urls import path_of
from evoskill.model.write import Write


@dataclass(frozen=True)
class Draft:
    """A candidate, with the example that it was made from."""

    skill: Skill
    values: dict[str, str]
    writes: list[list[Write]]
    """For each step, the writes that it declares."""
    doubtful: frozenset[str] = frozenset()
    """Parameters whose value was entered twice, one time perhaps by coincidence."""
    suspicion: str = ""
    """Why a constant that it enters may really depend on the task."""
    disproved: bool = False
    """Another passing run entered something else there."""
    readings: dict[str, str] = field(default_factory=dict)
    """Examples for the slots that no parameter fills: what it read, and a loop's item."""


def compile_run(
    run: Run,
    kind: TaskTemplate,
    values: dict[str, str],
    origin: str,
    *,
    constant: Collection[str] | None = None,
    branching: bool = True,
) -> Draft:
    """Given the `constant` entries, any other that a screen showed is taken to be read there."""
    listed = [p for p in kind.parameters if p.separator]
    given, lone = values, [p.name for p in listed if len(lists.items_of(p.name, values)) == 1]
    values = {name: value for name, value in values.items() if name not in lone}
    moves = with_output_reads(run, clean_trajectory(run, values, branching=branching))
    if constant is not None:
        moves = derived_values.with_copies(run, moves, values, constant)
    if not moves:
        raise Unlearnable("It has no steps: the task needed nothing done, or nothing was seen.")
    used = [v for v in without_secrets(values).values() if v]
    if twice := next((v for v in used if used.count(v) > 1), None):
        raise Unlearnable(
            f"Two of its parameters were both {twice!r}, so their places cannot be told apart.",
            "Run the task once with values that differ.",
        )
    writes = [
        [write for write in move.writes if not _is_incidental(write, move, moves[i + 1 :])]
        for i, move in enumerate(moves)
    ]
    declared = {write.id for step_writes in writes for write in step_writes}
    incidental = {w.signature for move in moves for w in move.writes if w.id not in declared}
    steps = to_steps(moves, values, run.origin, writes, " ".join([kind.text, *kind.directions]))
    derived_values.order_dates(steps, values)
    derived_values.split_dates(steps, values)
    readings = derived_values.readings_used(moves, steps)
    hardcoded_values.check_dates(steps, values)
    hardcoded_values.check_ranking(kind.text, moves, steps)
    postcondition, visible_proof = outcomes.postcondition(run, moves, values)
    skill = Skill(
        kind="composite", origin=origin, task=kind.text, directions=list(kind.directions),
        steps=steps, postcondition=postcondition, visible_proof=visible_proof,
        background=run.background,
        incidental=sorted(incidental), fingerprint=fingerprint([m.step.screen for m in moves]),
        proposer="compilation", source_run=run.id,
    )  # fmt: skip
    doubtful, suspicion = (
        _doubtful(steps, values),
        hardcoded_values.suspected_constant(run, moves, steps),
    )
    for parameter in listed:
        skill, values = _with_list(skill, parameter, values, given)
        readings |= {ITEM: given.get(f"{parameter.name}.0", "")}
    if len(skill.steps) < len(steps):  # a loop's first turn stands for the rest
        start = next(i for i, step in enumerate(skill.steps) if step.each)
        end = start + sum(bool(step.each) for step in skill.steps)
        writes = writes[:end] + writes[end + len(steps) - len(skill.steps) :]
    skill = with_parameters(skill.but(parameters=list(kind.parameters)), values)
    return Draft(skill, values, writes, doubtful, suspicion, readings=readings)


def _with_list(
    skill: Skill, parameter: Parameter, values: dict[str, str], given: dict[str, str]
) -> tuple[Skill, dict[str, str]]:
    """A list stays one only where the skill loops over it, or enters it whole."""
    name = parameter.name
    whole_list = lists.without_items(values, [name]) | {name: given.get(name, "")}
    has_loop = any(step.each for step in skill.steps)
    if not has_loop and (looped := loops.with_loop(skill, parameter, given)):
        return looped, whole_list
    items = {k: v for k, v in given.items() if k not in whole_list}
    if not any(item in step.needs for item in items for step in skill.steps):
        return skill, whole_list
    spelled = template.generalise(given[name], items, respelled=False)
    task = skill.task.replace(template.slot(name), spelled)
    return skill.but(task=task), {k: v for k, v in values.items() if k != name}


def _is_incidental(write: Write, move: Operation, later: list[Operation]) -> bool:
    """An autosave or a look-up: sent while typing, with the real submit still to come."""
    to_come = [path_of(w.url) for other in later for w in other.writes]
    if move.kind != "fill" or not to_come:
        return False
    echoes = any(
        text and (move.text.startswith(text) or move.text in text) for text in write.data.values()
    )
    return echoes or path_of(write.url) in to_come


def with_parameters(skill: Skill, values: Values) -> Skill:
    """A value that steers no step and names no record holds the skill to that very value."""
    steering = {n for step in skill.steps for text in step.uses() for n in template.names(text)}
    steering |= next((s for s in skill.steps if not s.login), skill.steps[0]).scene.parameters
    known = {parameter.name: parameter for parameter in skill.parameters if not parameter.secret}
    parameters = [
        Parameter(name=name, secret=True)
        if is_secret(value)
        else _exemplified(known.get(name, Parameter(name=name)), value).but(
            pinned=skill.kind == "composite" and name not in steering
        )
        for name, value in values.items()
    ]
    return skill.but(parameters=parameters)


def _exemplified(parameter: Parameter, value: str) -> Parameter:
    others = (parameter.example, *parameter.examples) if parameter.examples else ()
    return parameter.but(example=value, examples=[text for text in others if text != value])


def fingerprint(screens: list[Screen]) -> str:
    controls = sorted({control for screen in screens for control in screen.shape})
    return sha256("\n".join(controls).encode()).hexdigest()[:16]


def _doubtful(steps: list[SkillStep], values: Values) -> frozenset[str]:
    entries = [name for s in steps if s.kind in ENTRIES for name in template.names(s.value)]
    commonplace = {n for n, v in values.items() if len(v) <= 3 or as_number(v) is not None}
    return frozenset(name for name in commonplace if entries.count(name) > 1)
