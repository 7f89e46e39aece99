"""Detect entries that look constant in one run, and would be wrong in the next."""

import re
from collections.abc import Collection, Sequence

from evoskill.language import wording
from evoskill.language.sentences import says
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.errors import Unlearnable
from evoskill.model import template
from evoskill.model.code_boxes import PIECE
from evoskill.model.redaction import marker
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import NUMERIC_DATE, as_date, as_number, days_meant
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import is_telling, mentions, plain, quote, words
from evoskill.model.trajectory import Run
from evoskill.model.urls import is_id, path_of, query_of

REMEDY = "Give that value in the task; if it never varies, a run with other values will show that."


def suspected_constant(
    run: Run, ops: Sequence[Operation], steps: Sequence[SkillStep], *, has_slots: bool
) -> str | None:
    """A sentence about the first value that the run entered or opened and the task does not give.

    The agent may have worked that value out. None if there is none; a date raises Unlearnable.
    `has_slots` says whether any step of the whole skill uses a value.
    """
    asked = " ".join([run.task.text, *run.task.steps]).lower()
    varies = bool(run.task.params or _ids(run.task.url or "")) or has_slots
    shown: list[str] = []
    for op, step in zip(ops, steps, strict=True):
        screen = op.step.screen
        shown += [e.name for e in screen.shown if e.column or not e.is_control]
        shown += [e.value for e in screen.controls if e.takes_text and not op.on(e)]
        fixed = "".join(p for p in template.parse(step.value) if isinstance(p, str)).strip()
        opens_unnamed_id = step.kind == "navigate" and any(
            not mentions(asked, id_) for id_ in _ids(fixed)
        )
        if opens_unnamed_id and varies and not step.scene.path:
            return f"It opened {quote(fixed)}, whose id the task does not give."
        if step.kind == "click" and not step.needs and (picked := _picked_date(op, asked)):
            raise Unlearnable(
                f"It picked the date {quote(picked)}, which the task does not give.", REMEDY
            )
        if step.kind != "fill" or screen.is_login or op.kept or not words(fixed):
            continue
        if mentions(asked, fixed.lower()) or _adds_only_asked_words(step.value, asked):
            continue
        # No replay on the same day could expose today's date.
        if as_date(fixed) or NUMERIC_DATE.search(fixed):
            raise Unlearnable(
                f"It entered the date {quote(fixed)}, which the task does not give.", REMEDY
            )
        if any(_contains(text, fixed) for text in shown):
            return f"It entered {quote(fixed)}, which a screen shows and the task does not give."
        if varies or (op.target and as_number(op.target.value) is not None):
            return f"It entered {quote(fixed)}, which the task does not give."
    return None


def _adds_only_asked_words(entry: str, asked: str) -> bool:
    """Whether the task gives each fixed text around the values, as it may "user" of "user,{x}"."""
    pieces = [part.strip(" ,;|").lower() for part in template.parse(entry) if isinstance(part, str)]
    return template.has_slots(entry) and all(mentions(asked, p) for p in pieces if words(p))


def _picked_date(op: Operation, asked: str) -> str | None:
    """The date that a click on a calendar's day put into a field, unless the task gives it.

    A control with no digit, such as "Today", is right on any day.
    """
    if op.target is None or not re.search(r"\d", op.target.title):
        return None
    for field in (e for e in op.after.controls if e.takes_text):
        was, is_date = op.step.screen.element(field.ref), NUMERIC_DATE.search(field.value)
        fresh = was is not None and was.value != field.value
        if fresh and (is_date or as_date(field.value)) and not mentions(asked, field.value.lower()):
            return field.value
    return None


def appends(op: Operation, task: str) -> bool:
    """Whether a fill adds to its field, and so is right only if the field starts out the same."""
    field = op.target
    if op.kind != "fill" or field is None or field.value:
        return bool(op.kept)
    typed_prose = op.step.action.kind == "type" and field.input in ("textarea", "rich")
    return typed_prose or says(wording.APPEND, task) is not None


def check_ranking(task: str, ops: Sequence[Operation], steps: Sequence[SkillStep]) -> None:
    """Raise Unlearnable if the task asks for "the newest" or the like, and a step fixes a row."""
    rank = says(wording.RANKED, template.show(template.forget(task)))
    for op, step in zip(ops, steps, strict=True):
        element, target = op.target, step.target
        if rank is None or element is None or target is None or target.parameters:
            continue
        if not element.input and (target.row or (element.column and _ids(path_of(element.href)))):
            raise Unlearnable(
                f"It chose a record for being {quote(rank[0])}, which a skill cannot judge.",
                "Name the record in the task.",
            )


def check_secrets(run: Run, steps: Sequence[SkillStep]) -> None:
    """Raise Unlearnable if a write had a secret that was typed in pieces, which look constant."""
    entered = {name for step in steps for name in template.names(step.value)}
    sent = " ".join(text for write in run.writes for text in write.fields.values())
    unentered = [n for n in run.task.secret_names if marker(n) in sent and n not in entered]
    typing = (step for step in steps if step.kind in ("fill", "press") and step.value)
    pieces = [
        s for s in typing if not template.names(s.value) and (s.kind == "fill" or len(s.value) == 1)
    ]
    in_part = [found[1] for step in steps if (found := PIECE.search(template.show(step.value)))]
    if in_part or (unentered and len(pieces) > 1):
        raise Unlearnable(
            f"It typed the secret {(in_part or unentered)[0]!r} in pieces, which a skill would "
            "take for fixed.",
            "Enter it in one field or one row of boxes, or leave this task to the agent.",
        )


def _ids(url: str) -> set[str]:
    return {part for part in (*path_of(url).split("/"), *query_of(url).values()) if is_id(part)}


def required_start(step: SkillStep, screen: Screen) -> Scene:
    """The page that a navigate step must start from, if its address reuses an id of that page."""
    if not _ids(template.show(step.value)) & _ids(screen.url):
        return Scene()
    query = {name: template.literal(v) for name, v in query_of(screen.url).items() if is_id(v)}
    return Scene(path=template.literal(path_of(screen.url)), query=query)


def check_dates(steps: Sequence[SkillStep], values: Values) -> None:
    """Raise Unlearnable if a date such as 03/03 leaves the order of day and month open."""
    slots = (p for step in steps for p in template.parse(step.value) if not isinstance(p, str))
    for name, spelling in slots:
        day = next(iter(days_meant(values.get(name, ""))), None)
        if day and day.day == day.month and spelling in ("date:mm/dd/y", "date:m/d/y", "mdy"):
            raise Unlearnable(
                f"Its date, {day}, does not show whether the day or the month comes first.",
                "Run the task once with another date.",
            )


def preset_fields(screen: Screen, task: str, entered: Collection[str]) -> dict[str, str]:
    """By title, the toggles and lists that the task names and that were already set as it asks."""
    asked = f" {plain(template.show(template.forget(task)))} "

    def is_asked(e: Element) -> bool:
        named = e.title if e.checked is not None else e.value if e.input == "select" else ""
        return bool(words(named)) and f" {plain(named)} " in asked

    untouched = (e for e in screen.controls if e.title and e.ref not in entered and not e.column)
    return {e.title: template.literal(e.held) for e in untouched if is_asked(e)}


def _contains(shown: str, entered: str) -> bool:
    """Whether a screen's text contains what was entered. Numbers are compared by value."""
    number = as_number(entered)
    if number is None:
        return is_telling(entered) and mentions(shown, entered)
    return any(as_number(found) == number for found in re.findall(r"\d[\d,]*(?:\.\d+)?", shown))
