"""Compiling a passing run into a parameterised composite skill."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256

from evoskill.learning.compiler import (
    derived_values,
    hardcoded_values,
    list_reads,
    loops,
    searching,
)
from evoskill.learning.compiler.clean import clean_trajectory
from evoskill.learning.compiler.notices import notices
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.optional_writes import with_optional_marked, with_optional_writes
from evoskill.learning.compiler.page_turns import with_turns_as_lookups
from evoskill.learning.compiler.postcondition import postcondition, with_output_reads, with_removal
from evoskill.learning.compiler.refusals import Refusal, Refusals
from evoskill.learning.compiler.roles import with_roles
from evoskill.learning.compiler.server_keys import server_keys, without_keys
from evoskill.learning.compiler.steps import to_steps
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import without_secrets
from evoskill.learning.tasks.template import TaskTemplate, is_secret
from evoskill.model import lists, template
from evoskill.model.screen import Screen
from evoskill.model.skill import ENTRIES, ITEM, Parameter, Skill, SkillStep
from evoskill.model.spelling import as_number
from evoskill.model.template import Values
from evoskill.model.text import is_telling
from evoskill.model.trajectory import Run
from evoskill.model.urls import path_of
from evoskill.model.write import Write

_SHORT_VALUE = 3  # a value of at most this length may equal a constant by chance


@dataclass(frozen=True)
class Draft:
    """A composite skill that has not been gated yet, with the example that it was compiled from."""

    skill: Skill
    values: dict[str, str]
    """A list is there as a whole, and item by item."""
    writes: list[list[Write]]
    """For each step, the writes that it declares. A loop's last has the later iterations' too."""
    ambiguous_parameters: frozenset[str] = frozenset()
    """Parameters whose value was entered twice, one time perhaps by coincidence."""
    suspected_constant: str = ""
    """Why a constant that it enters may really depend on the task. Empty if there is no doubt."""
    disproved: bool = False
    """Whether another passing run did something else in place of that constant."""
    slot_examples: dict[str, str] = field(default_factory=dict)
    """Examples for the slots that no parameter fills: readings, keys, and a loop's item."""
    refusals: Sequence[Refusal] = ()
    """What a lenient compilation went on in spite of, each at its step."""


def compile_run(
    run: Run,
    task_template: TaskTemplate,
    values: dict[str, str],
    origin: str,
    *,
    constant: Collection[str] | None = None,
    branching: bool = True,
    lenient: bool = False,
) -> Draft:
    """The draft of one run, or Unlearnable.

    If `constant` is given, an entry that is not in it and that a screen showed is taken to have
    been copied from that screen. If `lenient`, only a run with no step is Unlearnable, and the
    draft lists all else that is wrong with it.
    """
    refusals = Refusals(lenient=lenient)
    listed = [p for p in task_template.parameters if p.separator]
    given = values
    one_item_lists = [p.name for p in listed if len(lists.items_of(p.name, values)) == 1]
    values = {name: value for name, value in values.items() if name not in one_item_lists}
    found = list_reads.lists_of(run.but(outputs={}))
    with refusals.noting():
        found = list_reads.lists_of(run)
    run = list_reads.with_list_lookups(with_turns_as_lookups(run), found, without_secrets(values))
    run = with_roles(run, without_secrets(values))
    run = with_optional_marked(run, without_secrets(values))
    ops = clean_trajectory(run, values, branching=branching, refusals=refusals)
    with refusals.noting():
        ops = list_reads.with_list_reads(run, ops, found, values)
    with refusals.noting():
        ops = with_output_reads(run, ops)
    task_text = " ".join([task_template.text, *task_template.directions])
    ops = searching.fold_searches(ops, values, task_text)
    ops = derived_values.with_kept_text(ops, values)
    if constant is not None:
        ops = derived_values.with_copies(run, ops, values, constant)
    if not ops:
        raise Unlearnable("It has no steps: the task needed nothing done, or nothing was seen.")
    used = [v for v in without_secrets(values).values() if v]
    if twice := next((v for v in used if used.count(v) > 1), None):
        with refusals.noting():
            raise Unlearnable(
                f"Two of its parameters were both {twice!r}, so their places cannot be told apart.",
                "Run the task once with values that differ.",
            )
    writes = [
        [write for write in _without_resent(op) if not _is_incidental(write, ops, i)]
        for i, op in enumerate(ops)
    ]
    declared = {write.id for step_writes in writes for write in step_writes}
    incidental = {w.identity for op in ops for w in _without_resent(op) if w.id not in declared}
    commits = [write for step_writes in writes for write in step_writes]
    first = next((i for i, step_writes in enumerate(writes) if step_writes), len(ops))
    known = {
        segment for op in ops[: first + 1] for segment in path_of(op.step.screen.url).split("/")
    }
    urls = [op.after.url for op in ops[first:]]
    keys = [key for key in server_keys(commits, values, urls) if key.value not in known]
    steps = to_steps(ops, values, run.origin, writes, task_text, keys, refusals)
    steps = with_removal(run, ops, with_optional_writes(run, ops, steps, values), values)
    steps = searching.with_searches(ops, steps, task_text)
    derived_values.order_dates(steps, values)
    with refusals.noting():
        derived_values.split_dates(steps, values)
    slot_examples = derived_values.link_reads(ops, steps) | {key.slot: key.value for key in keys}
    refusals.check(lambda _, own: hardcoded_values.check_dates(own, values), ops, steps)
    with refusals.noting():
        hardcoded_values.check_secrets(run, steps)
    refusals.check(partial(hardcoded_values.check_ranking, task_template.text), ops, steps)
    final_scene, visible_proof = postcondition(run, ops, values)
    final_scene = searching.wherever_found(final_scene, run.final, ops)
    if visible_proof:
        _note_reread(ops, steps)
    skill = Skill(
        kind="composite", origin=origin, task=task_template.text,
        directions=list(task_template.directions), steps=steps, holds_frames=True,
        postcondition=without_keys(final_scene, keys), visible_proof=visible_proof,
        notices=notices(run, values), background=run.background,
        incidental=sorted(incidental), fingerprint=fingerprint([o.step.screen for o in ops]),
        proposer="compilation", source_run=run.id,
    )  # fmt: skip
    ambiguous = _ambiguous_parameters(steps, values)
    refusals.check(lambda _, own: _first_ambiguity(own, values), ops, steps)
    varies = any(step.needs for step in steps)
    suspect = partial(hardcoded_values.suspected_constant, run, has_slots=varies)
    suspicion, inputs = refusals.check(suspect, ops, steps), [op.step.index for op in ops]
    for parameter in listed:
        skill, values = _with_list(skill, parameter, values, given)
        slot_examples |= {ITEM: given.get(f"{parameter.name}.0", "")}
        values |= {k: v for k, v in given.items() if k.rpartition(".")[0] == parameter.name}
    if len(skill.steps) < len(steps):
        start = next(i for i, step in enumerate(skill.steps) if step.each)
        end = start + sum(bool(step.each) for step in skill.steps)
        after = end + len(steps) - len(skill.steps)
        repeated = [write for step_writes in writes[end - 1 : after] for write in step_writes]
        writes = [*writes[: end - 1], repeated, *writes[after:]]
        inputs = [*inputs[:end], *inputs[after:]]
    skill = with_parameters(skill.but(parameters=list(task_template.parameters)), values)
    return Draft(
        skill, values, writes, ambiguous, suspicion, slot_examples=slot_examples,
        refusals=refusals.by_step(inputs),
    )  # fmt: skip


def _with_list(
    skill: Skill, parameter: Parameter, values: dict[str, str], given: dict[str, str]
) -> tuple[Skill, dict[str, str]]:
    """The skill and its values, with one list parameter resolved.

    It stays a list if the skill can loop over it or enters it whole. Otherwise each item becomes
    a parameter of its own.
    """
    name = parameter.name
    whole_list = lists.without_items(values, [name]) | {name: given.get(name, "")}
    has_loop = any(step.each for step in skill.steps)
    if not has_loop and (looped := loops.with_loop(skill, parameter, given)):
        return looped, whole_list
    if joined := loops.with_joined_list(skill, parameter, given):
        return joined, whole_list
    items = {k: v for k, v in given.items() if k not in whole_list}
    if not any(item in step.needs for item in items for step in skill.steps):
        return skill, whole_list
    spelled = template.generalise(given[name], items, respelled=False)
    task = skill.task.replace(template.slot(name), spelled)
    return skill.but(task=task), {k: v for k, v in values.items() if k != name}


def _note_reread(ops: list[Operation], steps: list[SkillStep]) -> None:
    """Where the page looked again after the last write, make the skill wait for that too."""
    if steps[-1].writes and (seconds := ops[-1].step.reread):
        *others, last = steps[-1].writes
        steps[-1] = steps[-1].but(writes=[*others, last.but(reread=seconds)])


def _without_resent(op: Operation) -> list[Write]:
    """Its writes, without one that was refused and that the page itself then sent again."""
    return [
        write
        for at, write in enumerate(op.writes)
        if write.outcome != "refused"
        or all((w.url, w.operation) != (write.url, write.operation) for w in op.writes[at + 1 :])
    ]


def _is_incidental(write: Write, ops: list[Operation], at: int) -> bool:
    """Whether a write is an autosave or a look-up: one that typing sets off, before the submit."""
    op, later = ops[at], [w for other in ops[at + 1 :] for w in other.writes]
    if op.kind != "fill":
        # Leaving the last field may set off one more, which then comes beside the submit.
        typing = (w for other in ops[:at] if other.kind == "fill" for w in other.writes)
        drafts = {_call(w) for w in typing}
        submits = [w for w in op.writes if _call(w) not in drafts and w.outcome == "accepted"]
        return bool(submits) and _call(write) in drafts
    sent = [text for text in write.arguments.values() if text]
    echoes = any(op.text.startswith(text) or op.text in text for text in sent)
    typed = [other.text for other in ops[:at] if other.kind == "fill" and is_telling(other.text)]
    saved = " ".join(text for w in later for text in w.arguments.values())
    is_draft = any(text in saved and any(text in own for own in sent) for text in typed)
    return bool(later) and (
        echoes or is_draft or path_of(write.url) in [path_of(w.url) for w in later]
    )


def _call(write: Write) -> tuple[str, str, str]:
    return write.method, path_of(write.url), write.action


def with_parameters(skill: Skill, values: Values) -> Skill:
    """The skill with a parameter for each value.

    A composite's parameter is pinned to its example if no step uses it and the first screen does
    not check it, since another value would change nothing.
    """
    used = {n for step in skill.steps for text in step.uses() for n in template.names(text)}
    used |= next((s for s in skill.steps if not s.login), skill.steps[0]).scene.parameters
    known = {parameter.name: parameter for parameter in skill.parameters if not parameter.secret}
    listed = [name for name in values if name in known and known[name].separator]
    parameters = [
        Parameter(name=name, secret=True)
        if is_secret(value)
        else _with_example(known.get(name, Parameter(name=name)), value).but(
            pinned=skill.kind == "composite" and name not in used
        )
        for name, value in lists.without_items(values, listed).items()
    ]
    return skill.but(parameters=parameters)


def _with_example(parameter: Parameter, value: str) -> Parameter:
    """The parameter with `value` as its main example. One that has further examples keeps all."""
    others = (parameter.example, *parameter.examples) if parameter.examples else ()
    return parameter.but(example=value, examples=[text for text in others if text != value])


def fingerprint(screens: list[Screen]) -> str:
    """A hash of the controls that the screens have."""
    controls = sorted({control for screen in screens for control in screen.shape})
    return sha256("\n".join(controls).encode()).hexdigest()[:16]


def entered_twice(name: str, values: Values) -> str:
    """Why a parameter is ambiguous."""
    return (
        f"The value of {name!r}, {values[name]}, was entered twice, and one of those may be a "
        "constant."
    )


def _first_ambiguity(steps: list[SkillStep], values: Values) -> str | None:
    names = _ambiguous_parameters(steps, values)
    return entered_twice(min(names), values) if names else None


def _ambiguous_parameters(steps: list[SkillStep], values: Values) -> frozenset[str]:
    """Short or numeric values that were entered twice: a second "1" may be a constant."""
    entries = [name for s in steps if s.kind in ENTRIES for name in template.names(s.value)]
    common = {n for n, v in values.items() if len(v) <= _SHORT_VALUE or as_number(v) is not None}
    return frozenset(name for name in common if entries.count(name) > 1)
