"""Dropping one thing that a scene, a target, a trigger or the postcondition requires."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from evoskill.curation.mends.mend import (
    Mended,
    checked_values,
    chosen,
    is_asked_for,
    listed,
    slots_in,
    with_step,
)
from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.screen import Screen
from evoskill.model.skill import Ending, Skill, SkillStep, Trigger
from evoskill.model.target import Attribute, Scene, Target
from evoskill.model.template import Values
from evoskill.model.text import quote, words
from evoskill.runtime.locate import match, scenes

_ATTRIBUTES: dict[Attribute, str] = {
    "role": "role", "test_id": "test id", "field": "field name", "href": "address",
    "column": "column", "dialog": "dialog", "landmark": "part of the page", "section": "section",
    "dom_id": "id", "look": "look", "neighbours": "neighbours", "parent": "parent",
    "place": "place in its row",
}  # fmt: skip
_LAST_PROOF = (
    "This takes away the skill's last proof of success. A run will end as unverified, unless your "
    "check or the task's expectation confirms it, or the application shows what was saved."
)
_ONLY_PROOF = (
    "This is the last proof of success. The reply to the write proves nothing, so a page that only "
    "repeats the values, as one that asks to confirm them does, would pass for a success."
)
_REPLY_PROVES = "The last screen no longer proves success by itself. The reply to the write does."


@dataclass(frozen=True)
class Requirement:
    """One condition of a skill. Its `step` is None for the trigger and for the last screen."""

    key: str
    step: int | None
    said: str
    dropped: Callable[[], Mended]
    """Raises InputError if the condition may not go."""
    is_unmet: Callable[[Screen, Values], bool] = lambda screen, values: False
    """Whether it is what stands in the way on that screen."""
    of_screen: bool = False

    @property
    def part(self) -> str:
        """One of "step", "trigger", "end" and "otherwise"."""
        return self.key.partition(".")[0]

    @property
    def where(self) -> str:
        if self.step is not None:
            return f"step {self.step + 1}"
        return "the trigger" if self.part == "trigger" else "the end"


def requirements(skill: Skill) -> list[Requirement]:
    found = [*_of_trigger(skill, skill.trigger)] if skill.trigger else []
    for index, step in enumerate(skill.steps):
        found += _of_step(skill, index, step)
    return [*found, *_of_endings(skill)]


def drop(skill: Skill, key: str) -> Mended:
    return chosen(requirements(skill), key).dropped()


def alike(skill: Skill, key: str) -> list[Requirement]:
    """That condition of a screen, at every place that has it. A target's is its own."""
    found = requirements(skill)
    own = chosen(found, key)
    return [other for other in found if other.said == own.said] if own.of_screen else [own]


def drop_everywhere(skill: Skill, key: str) -> Mended:
    """For a page that has changed. The condition stays where it may not go, with a caution."""
    places, cautions, mended = alike(skill, key), [], skill
    for place in places:  # in order, so that a check which must stay is the one nearest the write
        try:
            same = (r for r in requirements(mended) if r.said == place.said)
            result = next(r for r in same if (r.part, r.step) == (place.part, place.step)).dropped()
        except InputError as error:
            cautions.append(f"It stays at {place.where}. {error}")
        else:
            mended = result.skill
            cautions += result.cautions
    summary = f"The skill no longer requires that {places[0].said}."
    return Mended(mended, summary, [*dict.fromkeys(cautions)])


class _Check(NamedTuple):
    """One condition of a scene: the scene with only that, and the scene without it."""

    key: str
    said: str
    alone: Scene
    rest: Scene

    @property
    def is_content(self) -> bool:
        """Whether it tells what the screen says, and not just which screen it is."""
        return bool(self.alone.shows or self.alone.says or self.alone.holds or self.alone.query)

    def is_unmet(self, screen: Screen, values: Values) -> bool:
        return scenes.mismatch(self.alone, screen, values) is not None


def _shown(text: str) -> str:
    return quote(template.show(text), 200)


def _checks(scene: Scene) -> Iterator[_Check]:
    if scene.path is not None:
        said = f"the address is {_shown(scene.path)}"
        yield _Check("path", said, Scene(path=scene.path), scene.but(path=None))
    if scene.headings:  # any one of them will do, so together they are one condition
        said = f"a heading is {' or '.join(map(_shown, scene.headings))}"
        yield _Check("headings", said, Scene(headings=scene.headings), scene.but(headings=[]))
    if scene.shape:
        said = "most of the recorded controls are there"
        yield _Check("shape", said, Scene(shape=scene.shape), scene.but(shape=[]))
    for name, wording in (("shows", "a heading names {}"), ("says", "the screen says {}")):
        texts: list[str] = getattr(scene, name)
        for i, text in enumerate(texts):
            alone, rest = Scene().but(**{name: [text]}), texts[:i] + texts[i + 1 :]
            yield _Check(
                f"{name}.{i}", wording.format(_shown(text)), alone, scene.but(**{name: rest})
            )
    for name, wording in (("query", "the address has {} = {}"), ("holds", "the field {} holds {}")):
        pairs: dict[str, str] = getattr(scene, name)
        for i, (label, text) in enumerate(pairs.items()):
            others = {k: v for k, v in pairs.items() if k != label}
            yield _Check(
                f"{name}.{i}", wording.format(quote(label), _shown(text)),
                Scene().but(**{name: {label: text}}), scene.but(**{name: others}),
            )  # fmt: skip


class _Mark(NamedTuple):
    """One condition of a target, and the target without it."""

    key: str
    said: str
    text: str
    whole: Target
    rest: Target

    def is_unmet(self, screen: Screen, values: Values) -> bool:
        before, after = (match.find(t, screen, values).state for t in (self.whole, self.rest))
        return before == "absent" and after == "found"


def _marks(target: Target, noun: str) -> Iterator[_Mark]:
    for i, cell in enumerate(target.row):
        said = f"the row of {noun} has {_shown(cell.text)}"
        rest = target.but(row=target.row[:i] + target.row[i + 1 :])
        yield _Mark(f"row.{i}", said, cell.text, target, rest)
    for name in target.must:
        value = getattr(target, name)
        text = ", ".join(value) if isinstance(value, list) else value
        rest = target.but(must=[other for other in target.must if other != name])
        said = f"{noun} has the {_ATTRIBUTES[name]} {_shown(text)}"
        yield _Mark(f"must.{name}", said, text, target, rest)


# Steps


def _of_step(skill: Skill, index: int, step: SkillStep) -> Iterator[Requirement]:
    for check in _checks(step.scene):
        mend = partial(_without_check, skill, index, check)
        key = f"step.{index}.{check.key}"
        yield Requirement(key, index, check.said, mend, check.is_unmet, of_screen=True)
    for mark in _marks(step.target, "the target") if step.target else ():
        mend = partial(_without_mark, skill, index, mark, step.but(target=mark.rest))
        yield Requirement(f"step.{index}.{mark.key}", index, mark.said, mend, mark.is_unmet)
    if place := step.drop:
        for mark in _marks(place.target, "the place to drop on"):
            looser = step.but(drop=place.but(target=mark.rest))
            mend = partial(_without_mark, skill, index, mark, looser)
            key = f"step.{index}.drop.{mark.key}"
            yield Requirement(key, index, mark.said, mend, mark.is_unmet)


def _loosened(skill: Skill, index: int, step: SkillStep, said: str, caution: str) -> Mended:
    mended = with_step(skill, index, step)
    if lost := checked_values(skill) - checked_values(mended):
        raise InputError(
            f"Nothing else checks {listed(lost)}, so the skill could act on another record."
        )
    return Mended(mended, f"Step {index + 1} no longer requires that {said}.", [caution])


def _without_check(skill: Skill, index: int, check: _Check) -> Mended:
    caution = "The step will also be taken on a screen where that is not so."
    if check.alone.parameters or check.alone.shows:
        caution = "This is one of the checks that the right record is open."
    elif check.alone.holds:
        caution = "Whatever that field holds will be saved with the rest."
    return _loosened(skill, index, skill.steps[index].but(scene=check.rest), check.said, caution)


def _without_mark(skill: Skill, index: int, mark: _Mark, step: SkillStep) -> Mended:
    if mark.whole.parameters and not mark.rest.parameters:
        raise InputError(
            f"Only this ties the target to {listed(mark.whole.parameters)}, so the step could act "
            "on another record."
        )
    if mark.key.startswith("row") and is_asked_for(skill, mark.text):
        raise InputError(f"The task names {_shown(mark.text)}, so the step must find that row.")
    caution = (
        "This told the target from others like it. Where several fit, the skill stops. Where only "
        "another one is there, it takes that one."
    )
    return _loosened(skill, index, step, mark.said, caution)


# The trigger


def _of_trigger(skill: Skill, trigger: Trigger) -> Iterator[Requirement]:
    looser = [(c.key, c.said, trigger.but(scene=c.rest)) for c in _checks(trigger.scene)]
    for name, said in (
        ("action", f"the agent's action is {quote(trigger.action)}"),
        ("key", f"the key is {quote(trigger.key)}"),
        ("intent", f"the agent means to {_shown(trigger.intent)}"),
    ):
        if getattr(trigger, name):
            looser.append((name, said, trigger.but(**{name: ""})))
    if hit := trigger.hit:
        looser.append(("hit", f"the action lands on {hit.describe()}", trigger.but(hit=None)))
        marks = _marks(hit, "what it lands on")
        looser += [(f"hit.{m.key}", m.said, trigger.but(hit=m.rest)) for m in marks]
    for key, said, rest in looser:
        yield Requirement(f"trigger.{key}", None, said, partial(_with_trigger, skill, rest, said))


def _with_trigger(skill: Skill, trigger: Trigger, said: str) -> Mended:
    old = skill.trigger or trigger
    if (old.intent or old.hit) and not (trigger.intent or trigger.hit):
        raise InputError("Only this says which action is meant, so it would act on any.")
    return Mended(
        skill.but(trigger=trigger),
        f"Its trigger no longer requires that {said}.",
        ["It will step in at more moments of an agent's run than it did."],
    )


# The last screen


def _of_endings(skill: Skill) -> Iterator[Requirement]:
    for check in _checks(skill.postcondition):
        mend = partial(_without_proof, skill, check, None)
        yield Requirement(
            f"end.{check.key}", None, check.said, mend, check.is_unmet, of_screen=True
        )
    for check in _checks(skill.otherwise.postcondition) if skill.otherwise else ():
        mend = partial(_without_proof, skill, check, skill.otherwise)
        yield Requirement(f"otherwise.{check.key}", None, check.said, mend, of_screen=True)


def _without_proof(skill: Skill, check: _Check, otherwise: Ending | None) -> Mended:
    proved = (otherwise or skill).visible_proof
    proves = proved and _still_proves(skill, check)
    ending = {"postcondition": check.rest, "visible_proof": proves}
    mended = skill.but(otherwise=otherwise.but(**ending)) if otherwise else skill.but(**ending)
    last = next((step for step in reversed(skill.steps) if step.commits), None)
    if proves:
        cautions = []
    elif last and all(write.reply and write.reply.is_proof for write in last.writes):
        cautions = [_REPLY_PROVES] if proved else []
    elif last and _lets_echo_pass(last, (otherwise or skill).postcondition, check.rest):
        raise InputError(_ONLY_PROOF)
    else:
        cautions = [_LAST_PROOF] if skill.kind == "composite" else []
    return Mended(mended, f"Success no longer requires that {check.said}.", cautions)


def _lets_echo_pass(commit: SkillStep, final: Scene, rest: Scene) -> bool:
    """Whether only the dropped condition keeps a page that repeats the entries from passing.

    Where a reply proves nothing, a run takes those entries on a page from the server as proof.
    """

    def is_unlike_echo(scene: Scene) -> bool:
        texts = (template.show(template.forget(text)) for text in (*scene.shows, *scene.says))
        return _is_elsewhere(scene, commit.scene) or any(map(words, texts))

    has_entries = slots_in(text for write in commit.writes for text in write.fields.values())
    was_last_text = (final.shows or final.says) and not (rest.shows or rest.says)
    return bool(has_entries and (is_unlike_echo(final) or was_last_text)) and not is_unlike_echo(
        rest
    )


def _is_elsewhere(scene: Scene, other: Scene) -> bool:
    moved = None not in (scene.path, other.path) and scene.path != other.path
    renamed = scene.headings and other.headings and not {*scene.headings} & {*other.headings}
    return bool(moved or renamed)


def _still_proves(skill: Skill, check: _Check) -> bool:
    """Whether the rest of the postcondition shows the outcome by itself.

    After a write it is not known which condition told a saved form from a refused one.
    """
    if any(step.commits for step in skill.steps):
        return False
    rest = check.rest
    if check.alone.parameters - rest.parameters or check.alone.query:
        return False
    if any(step.output or step.downloads for step in skill.steps):
        return True
    start = next((step.scene for step in skill.steps if not step.login), Scene())
    return not check.is_content and _is_elsewhere(rest, start)
