"""The writes that a page makes for itself: a visit noted, a filter remembered, a count fetched.

A skill allows each of them once, and does not require it. Another write must account for the task.
"""

from collections.abc import Sequence

from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.roles import TaskWords
from evoskill.learning.tasks.slots import without_secrets
from evoskill.model import template
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.names import says_change, selectors
from evoskill.model.risk import Risk, risk_of
from evoskill.model.screen import Element
from evoskill.model.skill import SkillStep
from evoskill.model.template import Values
from evoskill.model.trajectory import Run, Step
from evoskill.model.urls import path_pattern
from evoskill.model.write import Write, WriteSpec
from evoskill.runtime.writes.roles import has_own_name, is_named_as_change

_PICKED = ("text", "clickable", "treeitem")


def with_optional_marked(run: Run, values: Values) -> Run:
    """The run with the sign `optional` on each such write."""
    task = TaskWords(run, values)
    work = [step for step in run.steps if step.sent and not step.screen.is_login]
    picks = (step for step in run.steps if step.target and _is_record(step.target))
    picked = {cell.text for step in picks if step.target for cell in step.screen.cells(step.target)}
    entries = {*task.values, *task.entered} - picked  # a search's text only finds the record

    def is_doubtful(write: Write) -> bool:
        is_plain = write.outcome == "accepted" and write.reply and write.reply.status < 300
        is_grave = risk_of("", [write.wording]) is Risk.IRREVERSIBLE or write.sign == "setting"
        is_unread = write.by_driver or write.is_partial or write.method == "GET"
        return bool(is_plain) and not (is_grave or is_unread or task.is_in(write, entries))

    on_load = {" ".join(kind.split(" ")[:2]) for kind in run.on_load}
    found = [
        write
        for step in work
        for write in filter(is_doubtful, step.sent)
        if _notes_visit(write, run)
        or _only_leads_on(
            step, run, task, surely=is_named_as_change(write) and _address(write) not in on_load
        )
    ]
    lookups = (write for step in run.steps for write in step.writes if write.background)
    known = on_load | {_address(write) for write in (*found, *lookups) if not write.operation}
    for step in work:  # beside the step's own commit
        others = [
            write
            for write in filter(is_doubtful, step.sent)
            if (not write.operation and _address(write) in known)
            or not (is_named_as_change(write) or task.is_in(write, task.values))
        ]
        found += others if len(others) < len(step.sent) else []
    ids = {write.id for write in found}
    if work and not task.looks and all(w.id in ids for step in work for w in step.sent):
        ids -= {write.id for write in work[-1].sent}

    def marked(write: Write) -> Write:
        return write.but(background=True, sign="optional") if write.id in ids else write

    return run.but(steps=[step.but(writes=[*map(marked, step.writes)]) for step in run.steps])


def _address(write: Write) -> str:
    return f"{write.method} {path_pattern(write.url)}"


def _notes_visit(write: Write, run: Run) -> bool:
    """Whether all that it says is where the run has been."""
    visited = [screen.url for screen in (*(step.screen for step in run.steps), run.final)]
    said = write.arguments.values()
    return bool(said) and all(
        "/" in text[1:] and any(url.endswith(text) for url in visited) for text in said
    )


def _only_leads_on(step: Step, run: Run, task: TaskWords, *, surely: bool) -> bool:
    """Whether the input is no command: it types, opens something, or picks a record or a value.

    `surely` leaves out those that may save what they open or pick.
    """
    target, label = step.target, task.label(step)
    if step.action.kind in ("fill", "type") or step.action.key == "Tab":
        return True
    if target is None or step.action.kind != "click" or step.dialogs or target.checked is not None:
        return False
    following = next((s.target for s in run.steps[step.index + 1 :][:1]), None)
    layers = {e.layer for e in step.screen.shown}
    opens = following is not None and following.layer not in layers | {""}
    is_field = target.takes_text or (target.role == "combobox" and not target.input)
    is_value = bool(target.name) and not label
    if is_field or (is_value and _is_record(target)):
        return True
    is_item = target.role in _PICKED and target.name and target.row
    is_plain_item = is_item and not (says_change(label) or task.names(step))
    return not surely and bool(opens or is_value or is_plain_item)


def _is_record(target: Element) -> bool:
    """Whether it is in a list of records, unlike a choice in a menu."""
    in_list = target.row and not (target.layer or target.input or target.role == "option")
    return bool(target.column or in_list)


def _is_unnamed_lookup(write: Write, step: Step) -> bool:
    """A frame that nothing in it tells from a commit is known only by the step that sends it."""
    is_turn = step.seeking or step.action.kind != "click"
    return (
        write.sign == "learned" and write.method == FRAME and not (is_turn or has_own_name(write))
    )


def with_optional_writes(
    run: Run, ops: Sequence[Operation], steps: Sequence[SkillStep], values: Values
) -> list[SkillStep]:
    """The steps, each with the optional writes that were sent from its start to the next one's."""
    starts = [op.first.index if op.kind != "read" else len(run.steps) for op in ops]
    specs: list[list[WriteSpec]] = [[] for _ in ops]
    for taken in run.steps:
        at = max((i for i, start in enumerate(starts) if start <= taken.index), default=0)
        specs[at] += [
            WriteSpec(
                method=write.method, path=path_pattern(write.url, without_secrets(values)),
                operation=template.literal(write.operation),
                fields={k: template.literal(v) for k, v in selectors(write.arguments).items()},
            )
            for write in taken.writes
            if write.sign == "optional" or _is_unnamed_lookup(write, taken)
        ]  # fmt: skip
    return [step.but(optional_writes=own) for step, own in zip(steps, specs, strict=True)]
