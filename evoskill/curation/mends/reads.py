"""Calling a request a read, for one skill: it may then leave at any step, unchecked, or never."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from evoskill.curation.mends.mend import Mended, listed, slots_in, with_step
from evoskill.errors import InputError
from evoskill.learning.compiler.postcondition import asks_for_change
from evoskill.model import template
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.names import says_change
from evoskill.model.risk import Risk, risk_of
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.template import Values
from evoskill.model.text import is_telling, mentions
from evoskill.model.write import Write, WriteSpec
from evoskill.runtime.writes.roles import is_named_as_change, is_named_as_read

_MAY_READ = ("POST", FRAME)
_UNCHECKED = (
    "It will leave with no check, no approval and no entry in the journal. Keep this only if you "
    "know that it changes nothing."
)
_CREATED = 201


@dataclass(frozen=True)
class Request:
    """A request that the skill takes for a write. Its `step` is None where that is not known."""

    key: str
    step: int | None
    said: str
    as_read: Callable[[], Mended]
    """Raises InputError if it may not be called a read."""


def declared_requests(skill: Skill, recorded: Sequence[Write] = ()) -> Iterator[Request]:
    """The writes that its steps require. `recorded` are the requests of its runs."""
    for index, step in enumerate(skill.steps):
        for place, spec in enumerate(step.writes if not step.login else ()):
            mend = partial(declared_as_read, skill, index, place, recorded)
            yield Request(f"{index}.{place}", index, str(spec), mend)


def declared_as_read(
    skill: Skill, index: int, place: int, recorded: Sequence[Write] = ()
) -> Mended:
    """A skill knows a lookup by a recorded one. With none at hand, it is allowed just once."""
    step = skill.steps[index]
    spec, others = step.writes[place], step.writes[:place] + step.writes[place + 1 :]
    step = step.but(writes=others, risk=step.risk if others else Risk.READ_ONLY)
    mended = with_step(skill, index, step)
    if objection := _sign_of_change(skill.steps[index], spec) or _need(mended, index, spec):
        raise InputError(objection)
    seen = [write for write in recorded if spec.is_like(write) and write.kind]
    for write in seen:
        _require_unlike_commits(mended, write)
    if not any(step.commits for step in mended.steps) and _gives_answer(mended):
        mended = mended.but(visible_proof=True)  # as for any skill that only reads
    summary = f"{spec} is a read. Step {index + 1} no longer requires it."
    if seen:
        return Mended(_knowing(mended, seen), summary, [_UNCHECKED])
    once = WriteSpec(
        method=spec.method, path=spec.path, operation=spec.operation, fields=spec.fields,
        encodings=spec.encodings,
    )  # fmt: skip
    mended = with_step(mended, index, step.but(optional_writes=[*step.optional_writes, once]))
    return Mended(mended, summary, [_UNCHECKED, "No run has recorded it, so it may come once."])


def _sign_of_change(step: SkillStep, spec: WriteSpec) -> str:
    if spec.method not in _MAY_READ:
        return f"A {spec.method} that a skill declares is no lookup."
    if step.is_irreversible:
        return "Its step cannot be taken back."
    if spec.binds or spec.removes or step.tentative:
        return "The skill goes on from what it changes."
    if spec.reply and spec.reply.status == _CREATED:
        return "Its reply says that it creates something."
    return ""


def _need(without: Skill, index: int, spec: WriteSpec) -> str:
    """Why the task needs this write, judged by the skill `without` it."""
    step, later = without.steps[index], without.steps[index:]
    carried = slots_in([spec.path, *spec.fields.values()])
    pressed = step.target.name if step.target and step.kind == "click" else ""
    names = [spec.action, spec.path.rstrip("/").rpartition("/")[2], pressed * (not step.writes)]
    changes = any(says_change(template.show(template.forget(name))) for name in names)
    carries = f"It is the commit that carries {listed(carried)}."
    if not any(other.commits for other in later):
        only_looks = not changes and not asks_for_change(template.show(without.task))
        if only_looks and (step.searches or _gives_answer(without)):
            return ""
        if carried:
            return carries
        # A last "Finish" may carry nothing, and yet be what makes the earlier writes count.
        leads_on = step.target and (
            step.target.role == "tab" or step.target.landmark == "navigation"
        )
        is_after = any(other.commits for other in without.steps) and (step.searches or leads_on)
        return "" if is_after and not changes else "It is the write with which the task ends."
    # A search carries a value too, which is then found on the screen or saved by another write.
    saved = (t for other in later for w in other.writes for t in (w.path, *w.fields.values()))
    found = (t for other in later[1:] if other.target for t in other.target.templates())
    is_passed_on = step.searches or carried <= slots_in([*saved, *found])
    return carries if carried and (changes or not is_passed_on) else ""


def _gives_answer(skill: Skill) -> bool:
    reads = any(step.output or step.downloads for step in skill.steps)
    return reads and not asks_for_change(template.show(skill.task))


def held_as_read(skill: Skill, write: Write, values: Values, index: int | None = None) -> Mended:
    """For a request that a run of the skill held back. `index` is the step that this stopped."""
    if write.method not in _MAY_READ:
        raise InputError(f"A {write.method} that was held back is no lookup.")
    if write.is_partial:
        raise InputError("It is too large to be read whole, so its like would not be known again.")
    if risk_of("", [write.wording]) is Risk.IRREVERSIBLE:
        raise InputError("Its name says that it cannot be taken back.")
    _require_unlike_commits(skill, write)
    sent = [*write.decoded.fields.values(), *write.url.split("/")]
    carried = {
        name
        for name, value in values.items()
        if any(text == value or (is_telling(value) and mentions(text, value)) for text in sent)
    }
    if carried and is_named_as_change(write):
        raise InputError(f"It carries {listed(carried)}, and its name speaks of a change.")
    step = skill.steps[index] if index is not None else None
    if step and step.commits and not is_named_as_read(write, surely=False):
        raise InputError(
            "It came in place of the step's own write, so it may be that write in a new form. "
            "Have the skill learned anew."
        )
    cautions = [_UNCHECKED] + ["Its name speaks of a change."] * is_named_as_change(write)
    return Mended(_knowing(skill, [write]), f"{write} is a read, and is no longer held.", cautions)


def _require_unlike_commits(skill: Skill, write: Write) -> None:
    """A commit that went wrong would pass as a lookup of its kind."""
    if like := next((spec for spec in skill.writes if spec.is_like(write)), None):
        raise InputError(f"It cannot be told from the skill's own write {like}.")


def _knowing(skill: Skill, lookups: Sequence[Write]) -> Skill:
    return skill.but(background=sorted({*skill.background, *(w.identity for w in lookups)}))
