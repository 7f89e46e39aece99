"""What a finished task looks like, and where its outputs are read."""

import re
from collections.abc import Sequence

from evoskill.language import sentences, wording
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.record_data import record_texts, without_record
from evoskill.learning.compiler.scenes import describe_scene
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import is_single_slot, to_template, without_secrets
from evoskill.model import template
from evoskill.model.action import Action
from evoskill.model.listing import INCOMPLETE
from evoskill.model.notices import is_sentence
from evoskill.model.redaction import MARKER
from evoskill.model.requests.names import TOKEN_NAME
from evoskill.model.screen import MESSAGE_ROLES, Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import as_number, days_meant
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import is_telling, mentions, quote
from evoskill.model.trajectory import Run, Step
from evoskill.model.urls import path_of, query_of

_MAX_CONFIRMATION, _MAX_QUERY_VALUE = 300, 30  # in characters


def postcondition(run: Run, ops: Sequence[Operation], values: Values) -> tuple[Scene, bool]:
    """The final scene, and whether it proves the outcome without the help of a reply."""
    values, final = without_secrets(values), run.final
    work = [op for op in ops if not op.step.screen.is_login]
    writing = [op for op in work if op.writes]
    if not writing and any(op.rows for op in ops):  # each read has checked its own screen
        return Scene(), not asks_for_change(run.task.text)
    before = (writing[-1] if writing else (work or ops)[0]).step.screen
    if writing and final.drawn:  # what a dialog hid, or what was scrolled away, is not new
        screens = [op.step.screen for op in work]
        titles = [Element(role="heading", name=screen.title) for screen in screens]
        before = before.but(elements=[*titles, *(e for s in screens for e in s.elements)])
    answered = any(w.reply and not w.got_bare_page for op in writing[-1:] for w in op.writes)
    confirmation = _confirmation(before, final, values, rows_too=not answered)
    own = record_texts(run, values)
    said = [without_record(confirmation.name, values, own)] if confirmation else []
    scene = describe_scene(final, values, naming=values, of_record=own)
    scene = scene.but(shape=[], says=[*map(template.loosen_numbers, said)])
    renamed = any(template.show(shown, values) not in before.headings for shown in scene.shows)
    lasting = renamed or (confirmation is not None and _is_lasting(confirmation))
    if writing:
        return scene.but(path=_without_made_parts(scene.path, work)), lasting
    scene = scene.but(query=_new_query(before, final, values))
    moved = path_of(final.url) != path_of(before.url) or final.headings != before.headings
    has_output = any(op.kind == "read" or op.step.downloads for op in ops)
    proved = moved or scene.query or lasting or has_output or not work
    return scene, bool(proved) and not asks_for_change(run.task.text)


def with_removal(
    run: Run, ops: Sequence[Operation], steps: list[SkillStep], values: Values
) -> list[SkillStep]:
    """The steps, with the last commit marked if it took the task's record off the screen."""
    at = max((i for i, step in enumerate(steps) if step.commits), default=None)
    if at is None or path_of(ops[at].step.screen.url) != path_of(run.final.url):
        return steps
    named = {values.get(n) for step in steps if step.target for n in step.target.parameters}

    def listed(screen: Screen) -> bool:
        return any(e.name in named for e in screen.shown if e.row and e.role not in MESSAGE_ROLES)

    if not listed(ops[at].step.screen) or listed(run.final):
        return steps
    *others, last = steps[at].writes
    marked = steps[at].but(writes=[*others, last.but(removes=True)])
    return [*steps[:at], marked, *steps[at + 1 :]]


def _without_made_parts(path: str | None, work: Sequence[Operation]) -> str | None:
    """A segment that is new and has a digit may name what the write made, or when."""
    known = {part for op in work for part in path_of(op.step.screen.url).split("/")}

    def is_made(part: str) -> bool:
        return part not in known and not template.has_slots(part) and any(map(str.isdigit, part))

    with_digit = f"{template.ANYTHING}{template.ID}{template.ANYTHING}"
    return path and "/".join(with_digit if is_made(p) else p for p in path.split("/"))


def _is_lasting(element: Element) -> bool:
    """Whether it is part of the page, unlike a toast or a dialog."""
    return element.role not in MESSAGE_ROLES and not element.layer


def _confirmation(
    before: Screen, final: Screen, values: Values, *, rows_too: bool
) -> Element | None:
    """The new text that best confirms the task: one that names a value, or else a message.

    Table cells count only with `rows_too`, since next time a new row may be on another page.
    """
    known = {e.name for e in before.shown}
    new = [
        e
        for e in final.shown
        if e.name not in known and len(e.name) < _MAX_CONFIRMATION and not e.input
    ]
    new = [e for e in new if not MARKER.search(e.name) and e.role != "heading"]
    new = [e for e in new if e.landmark != "navigation"]
    distinctive = {name: value for name, value in values.items() if is_telling(value)}
    valued = [e for e in new if template.names(to_template(e.name, distinctive))]
    # The rest of a cell's text belongs to the record.
    valued = [
        e
        for e in valued
        if not e.column or (rows_too and is_single_slot(to_template(e.name, distinctive)))
    ]

    def rank(e: Element) -> tuple[bool, bool, bool, int]:
        is_common = bool(days_meant(e.name)) or as_number(e.name) is not None
        return _is_lasting(e) == rows_too, not is_common, not e.column, len(e.name)

    valued.sort(key=rank, reverse=True)

    def is_whole(e: Element) -> bool:
        """Whether it is the value or a statement about it, unlike "2027-02-15 (in 46 days)"."""
        exact = is_single_slot(to_template(e.name, distinctive))
        return exact or not _is_lasting(e) or is_sentence(e.name)

    messages = [e for e in new if e.role in MESSAGE_ROLES]
    plain = [e for e in valued if not re.search(r"\d", _fixed_text(e.name, values))]
    rest = [*plain, *messages] if rows_too else [*messages, *plain]
    return next(iter([*filter(is_whole, valued), *rest]), None)


def _fixed_text(text: str, values: Values) -> str:
    return template.show(template.forget(to_template(text, values)))


def _new_query(before: Screen, final: Screen, values: Values) -> dict[str, str]:
    """What a filter or a sort has put into the address. A long opaque value is a cursor."""
    old = query_of(before.url)
    new = {k: v for k, v in query_of(final.url).items() if old.get(k) != v and "⟦" not in v}
    templates = {k: to_template(v, values) for k, v in new.items() if not TOKEN_NAME.search(k)}
    return {
        k: text
        for k, text in templates.items()
        if len(text) < _MAX_QUERY_VALUE or template.names(text)
    }


def asks_for_change(text: str) -> bool:
    """Whether the task's verb is one like "Delete" or "Add", so that it needs a write."""
    return wording.ASKS_FOR_CHANGE.search(sentences.verb_of(text)) is not None


def with_output_reads(run: Run, ops: list[Operation]) -> list[Operation]:
    """The operations, with a read for each output that the agent reported without `act`."""
    ops = list(ops)
    read = {op.step.action.name for op in ops if op.kind == "read"}
    for name, value in run.outputs.items():
        if name in read or name in ("downloads", INCOMPLETE):
            continue
        screens = [
            (len(ops), run.final),
            *reversed([(i, o.step.screen) for i, o in enumerate(ops)]),
        ]
        for position, screen in screens:
            if element := element_showing(screen, str(value)):
                ops.insert(position, read_operation(run, screen, element, name, str(value)))
                break
        else:
            raise Unlearnable(
                f"Its output {name} = {quote(str(value))} is not in one place on any screen, "
                "so a skill could not return it.",
                "Report outputs as the screen spells them, or read them with the `read` action.",
            )
    return ops


def read_operation(run: Run, screen: Screen, element: Element, name: str, value: str) -> Operation:
    """A read of the output `name` from `element`, as if the agent had made it."""
    action = Action(kind="read", ref=element.ref, name=name, pattern=_pattern(value))
    step = Step(
        index=len(run.steps), source="agent", action=action, screen=screen, target=element,
        value=value,
    )  # fmt: skip
    return Operation("read", step, screen)


def element_showing(screen: Screen, value: str) -> Element | None:
    """The one element that shows the value, or None if none or several do."""

    def text(element: Element) -> str:
        return element.value if element.input else element.name

    exact = [e for e in screen.shown if text(e) == value]
    found = exact or [e for e in screen.shown if mentions(text(e), value)]
    return found[0] if len(found) == 1 else None


def _pattern(value: str) -> str | None:
    """A regular expression that picks a number or an e-mail address like `value` out of a text."""
    if as_number(value) is not None:
        return r"[$€£¥]?\s*-?[\d,]+(\.\d+)?"
    return r"\S+@\S+" if re.fullmatch(r"\S+@\S+", value) else None
