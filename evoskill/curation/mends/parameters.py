"""Making a fixed text a parameter, wherever the skill uses that text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from evoskill.curation.mends.mend import Mended, chosen, listed, slots_in
from evoskill.errors import InputError
from evoskill.learning.tasks.slots import is_single_slot, to_template
from evoskill.model import template
from evoskill.model.redaction import MARKER
from evoskill.model.screen import TOGGLE_ROLES
from evoskill.model.skill import COMPARED, ITEM, Parameter, Skill, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.task import Task
from evoskill.model.text import is_telling, quote, squeeze, words
from evoskill.model.write import WriteSpec
from evoskill.retrieval.matching.exact import bind

_NAME = re.compile(r"[^\W\d_]\w{0,39}")
_MAX_WORDING = 1000
_CHOICES = ("option", "treeitem", "link", "text", "clickable", *TOGGLE_ROLES)
_OF_ONE_RECORD = ("href", "dom_id", "test_id")


@dataclass(frozen=True)
class FixedText:
    """A text that a step always enters, or always looks for."""

    key: str
    step: int
    text: str
    caption: str
    """What the screen calls it."""


def fixed_texts(skill: Skill) -> list[FixedText]:
    return [
        FixedText(f"{index}.{key}", index, template.show(text), template.show(caption))
        for index, step in enumerate(skill.steps)
        if not step.login
        for key, text, caption in _texts_of(step)
        if text.strip() and not (template.has_slots(text) or MARKER.search(text))
    ]


def _texts_of(step: SkillStep) -> Iterator[tuple[str, str, str]]:
    target = step.target or Target(role="")
    if step.kind in ("fill", "select"):
        yield "value", step.value, target.name or target.label
    # The name of a command is no value: another one would do something else.
    elif step.kind in ("click", "check") and target.role in _CHOICES and not step.commits:
        yield "name", target.name, target.column or target.section
    yield from ((f"row.{i}", cell.text, cell.column) for i, cell in enumerate(target.row))
    yield from ((f"answer.{i}", dialog.answer, "") for i, dialog in enumerate(step.dialogs))


def suggested_name(skill: Skill, fixed: FixedText) -> str:
    stem = "_".join(words(fixed.caption)[:3])[:36]
    stem = stem if _NAME.fullmatch(stem) else "value"
    names = (stem, *(f"{stem}_{n}" for n in range(2, len(_taken(skill)) + 3)))
    return next(name for name in names if name not in _taken(skill))


def suggested_wording(skill: Skill, fixed: FixedText, name: str) -> str:
    """The task's wording with the slot in place of the text, or else at its end."""
    wording = _Replacer(fixed.text, name).in_wording(skill.task)
    return wording if wording != skill.task else f'{skill.task} ({name}: "{template.slot(name)}")'


def make_parameter(skill: Skill, key: str, name: str, wording: str) -> Mended:
    """`wording` is the task's new text, with a slot for `name`."""
    fixed, wording = chosen(fixed_texts(skill), key), squeeze(wording)
    _check_name(skill, name)
    _check_wording(skill, name, wording)
    replacer, at = _Replacer(fixed.text, name), fixed.step
    # A short text may stand anywhere by chance, and nothing before its step can depend on it.
    steps = [
        replacer.in_step(step, own=i == at)
        if not step.login and (i >= at or is_telling(fixed.text))
        else step
        for i, step in enumerate(skill.steps)
    ]
    others = [replacer.in_wording(text) for text in skill.wordings]
    ending = skill.otherwise
    mended = skill.but(
        task=wording,
        wordings=[text for text in others if name in template.names(text) and text != wording],
        directions=[*map(replacer.in_wording, skill.directions)],
        parameters=[*skill.parameters, Parameter(name=name, example=fixed.text)],
        steps=steps,
        postcondition=replacer.in_scene(skill.postcondition),
        notices=skill.notices and [*map(replacer, skill.notices)],
        otherwise=ending and ending.but(
            postcondition=replacer.in_scene(ending.postcondition),
            notices=ending.notices and [*map(replacer, ending.notices)],
        ),
    )  # fmt: skip
    for write in mended.writes:
        if name in slots_in(write.selectors.values()):
            raise InputError(
                f"{quote(fixed.text)} chooses what {write.method} {template.show(write.path)} "
                "does. Another value would be another operation, which needs a skill of its own."
            )
    _check_old_task(skill, mended, fixed, name)
    summary = f"{quote(fixed.text)} becomes the parameter {template.slot(name)}."
    return Mended(mended, summary, [*_cautions(skill, mended, fixed, name)])


def _taken(skill: Skill) -> set[str]:
    made = (name for step in skill.steps for name in (step.output, *step.server_keys))
    names = (ITEM, COMPARED, *made, *(p.name.partition(".")[0] for p in skill.parameters))
    return {name.casefold() for name in names}


def _check_name(skill: Skill, name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{quote(name)} cannot name a parameter. Begin with a letter, and use up to 40 "
            "letters, digits and _."
        )
    if name.casefold() in _taken(skill):
        raise InputError(f"The name {quote(name)} is taken in this skill. Choose another.")


def _check_wording(skill: Skill, name: str, wording: str) -> None:
    slots = {part.name for part in template.parse(wording) if isinstance(part, template.Slot)}
    needed = template.names(skill.task) | {name}
    if len(wording) > _MAX_WORDING:
        raise InputError(f"The wording may have {_MAX_WORDING:,} characters at most.")
    if missing := needed - slots:
        raise InputError(f"The wording must have {listed(missing)}, where a task gives the value.")
    if unknown := slots - needed - {p.name for p in skill.parameters}:
        raise InputError(f"The wording has {listed(unknown)}, which is no parameter of the skill.")
    if not words(template.show(template.forget(wording))):
        raise InputError("The wording must also say what to do.")


def _check_old_task(old: Skill, new: Skill, fixed: FixedText, name: str) -> None:
    """The task that taught the skill must not come to mean another value."""
    text = template.show(old.task, {p.name: p.example for p in old.parameters if p.example})
    value = (bind(new, Task(text)) or {}).get(name, fixed.text)
    if value.casefold() != fixed.text.casefold():
        raise InputError(
            f"With that wording, {quote(text, 200)} would use {quote(value)} in place of "
            f"{quote(fixed.text)}. Word it so that a task gives the very text to use."
        )


def _cautions(old: Skill, new: Skill, fixed: FixedText, name: str) -> Iterator[str]:
    if template.show(new.task, {name: fixed.text}) != template.show(old.task):
        yield f"A task that is worded {quote(template.show(old.task), 200)} no longer calls it."
    if len(new.wordings) < len(old.wordings):
        yield "Its other wordings that do not give this value are dropped."
    sent = (text for write in new.writes for text in (write.path, *write.fields.values()))
    if any(step.commits for step in new.steps) and name not in slots_in(sent):
        yield "No write is known to carry this value, so it is checked on the screen only."


class _Replacer:
    """Puts a slot in place of one text, in the templates that may repeat a value."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name, self._values = text, name, {name: text}

    def __call__(self, text: str) -> str:
        """A short text is replaced only where it is the whole."""
        if not is_telling(self._text):
            return self._whole(text)
        return "".join(
            to_template(part, self._values) if isinstance(part, str) else template.slot(*part)
            for part in template.parse(text)
        )

    def _whole(self, text: str) -> str:
        return template.slot(self._name) if text == template.literal(self._text) else text

    def in_wording(self, text: str) -> str:
        return "".join(
            template.generalise(part, self._values, respelled=False)
            if isinstance(part, str)
            else template.slot(*part)
            for part in template.parse(text)
        )

    def in_step(self, step: SkillStep, *, own: bool) -> SkillStep:
        """`own` is for the step at which the text was chosen."""
        if own or is_telling(self._text):
            is_entry = step.kind in ("fill", "select")
            step = step.but(
                value=self(step.value) if is_entry else step.value,
                target=step.target and self._in_target(step.target, step),
                dialogs=[
                    d.but(message=self(d.message), answer=self(d.answer)) for d in step.dialogs
                ],
            )
        rows = step.rows
        return step.but(
            scene=self.in_scene(step.scene),
            tentative=self(step.tentative),
            writes=[*map(self._in_write, step.writes)],
            rows=rows and rows.but(
                caption=self(rows.caption), filters=[*map(self, rows.filters)],
                required=[*map(self, rows.required)],
            ),
        )  # fmt: skip

    def _in_target(self, target: Target, step: SkillStep) -> Target:
        is_choice = target.role in _CHOICES and step.kind != "read" and not step.commits
        new = target.but(
            name=self._whole(target.name) if is_choice else target.name,
            row=[cell.but(text=self(cell.text)) for cell in target.row],
        )
        if new == target:
            return target
        # These were the example's own, and another record has others.
        new = new.but(
            **dict.fromkeys(_OF_ONE_RECORD, ""), neighbours=[], position=None,
            must=[name for name in new.must if name not in (*_OF_ONE_RECORD, "neighbours")],
        )  # fmt: skip
        return new if new.name == target.name else new.but(aliases=[], rivals=[])

    def in_scene(self, scene: Scene) -> Scene:
        """The wording of a screen may have the text by chance, so a heading must be all of it."""
        return scene.but(
            path=scene.path and self._in_path(scene.path),
            query={name: self._spelled(text) for name, text in scene.query.items()},
            headings=[*map(self._whole, scene.headings)],
            shows=[*map(self, scene.shows)],
            says=[*map(self, scene.says)],
            holds={label: self._whole(text) for label, text in scene.holds.items()},
        )

    def _spelled(self, text: str) -> str:
        """The slot, if all of the text is the value in some spelling."""
        return new if is_single_slot(new := self(text)) else text

    def _in_path(self, path: str) -> str:
        return "/".join(map(self._spelled, path.split("/")))

    def _in_write(self, write: WriteSpec) -> WriteSpec:
        if reply := write.reply:
            given = {path for path, text in reply.verdicts.items() if text == self._text}
            reply = reply.but(
                location=reply.location and self._in_path(reply.location),
                message=self(reply.message),
                verdicts={path: text for path, text in reply.verdicts.items() if path not in given},
                echoes=reply.echoes | dict.fromkeys(sorted(given), template.slot(self._name)),
            )
        fields = {name: self(text) for name, text in write.fields.items()}
        return write.but(path=self._in_path(write.path), fields=fields, reply=reply)
