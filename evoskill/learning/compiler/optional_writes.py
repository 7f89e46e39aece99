"""The writes that a page makes for itself: a visit noted, a filter remembered, a count fetched.

A skill allows each of them once, and does not require it. Another write must account for the task.
"""

import re
from collections.abc import Sequence

from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.roles import TaskWords
from evoskill.learning.compiler.server_keys import server_keys
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.identity import without_counters
from evoskill.model.requests.names import says_change, selectors, spaced
from evoskill.model.risk import Risk, risk_of
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.template import Values
from evoskill.model.text import words
from evoskill.model.trajectory import Run, Step
from evoskill.model.urls import is_id, path_of, path_pattern
from evoskill.model.write import Write, WriteSpec
from evoskill.runtime.locate.pagination import CHOICES
from evoskill.runtime.writes.roles import has_own_name, is_named_as_change

_PICKED = ("text", "clickable", "treeitem")
_STEM = 4  # letters that two words must share
_FEW, _LONGEST_CONSTANT = 4, 10  # arguments; characters, fewer than a time has


def with_optional_marked(run: Run, values: Values) -> Run:
    """The run with the sign `optional` on each such write."""
    task = TaskWords(run, values)
    work = [step for step in run.steps if step.sent and not step.screen.is_login]
    picks = (step for step in run.steps if step.target and _is_record(step.target))
    picked = {cell.text for step in picks if step.target for cell in step.screen.cells(step.target)}
    entries = {*task.values, *task.entered} - picked  # a search's text only finds the record

    makers = {key.write_id for key in server_keys(run.writes, values, [])}

    def is_doubtful(write: Write) -> bool:
        is_plain = write.outcome == "accepted" and write.reply and write.reply.status < 300
        is_grave = risk_of("", [write.wording]) is Risk.IRREVERSIBLE or write.sign == "setting"
        is_unread = write.by_driver or write.is_partial or write.method == "GET"
        is_needed = write.id in makers or task.is_in(write, entries) or _is_named_by(write, task)
        return bool(is_plain) and not (is_grave or is_unread or is_needed)

    on_load = {" ".join(kind.split(" ")[:2]) for kind in run.on_load}
    found = [
        write
        for step in work
        for write in filter(is_doubtful, step.sent)
        if not _repeats_entry(write, step, entries)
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


def _repeats_entry(write: Write, step: Step, entries: set[str]) -> bool:
    """Whether it has what its own step entered, however short that is."""
    return not entries.isdisjoint({step.action.text, step.value} & {*write.arguments.values()})


def _is_named_by(write: Write, task: TaskWords) -> bool:
    """Whether the task has a word of its operation's own name, or of the end of its path."""
    named = [part for part in path_of(write.url).split("/") if part and not is_id(part)]
    own = spaced(write.action.rpartition(".")[2] or "".join(named[-1:]))
    asked = {word[:_STEM] for word in words(task.wording) if len(word) >= _STEM}
    return not asked.isdisjoint(word[:_STEM] for word in own.split())


def _fixed_arguments(write: Write, values: Values) -> dict[str, str]:
    """What picks its operation and, in a small request, every constant that is no record's id."""
    given = without_counters(write.arguments)

    def is_constant(name: str, text: str) -> bool:
        is_own = re.search(r"(?:id|ids|pk|key|page|\d)\W*$", name, re.I) or "/" in text
        is_short = len(text) < _LONGEST_CONSTANT and "⟦" not in text
        return is_short and not (is_own or template.names(to_template(text, values)))

    small = {k: v for k, v in given.items() if is_constant(k, v)} if len(given) <= _FEW else {}
    return {name: template.literal(text) for name, text in (small | selectors(given)).items()}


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
    opens = following is not None and _was_closed(following, step.screen)
    is_field = target.takes_text or (target.role == "combobox" and not target.input)
    is_value = bool(target.name) and not label
    if is_field:
        return True
    is_item = target.role in _PICKED and target.name and target.row
    is_plain_item = is_item and not (says_change(label) or task.names(step))
    return not surely and bool(opens or is_value or is_plain_item)


def _was_closed(target: Element, earlier: Screen) -> bool:
    """Whether it is in a layer, a menu or a list of choices that the earlier screen lacked."""
    if target.layer not in {"", *(e.layer for e in earlier.shown)}:
        return True
    was_shown = any((e.role, e.name) == (target.role, target.name) for e in earlier.shown)
    return target.role in CHOICES and not was_shown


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
                fields=_fixed_arguments(write, without_secrets(values)),
            )
            for write in taken.writes
            if write.sign == "optional" or _is_unnamed_lookup(write, taken)
        ]  # fmt: skip
    return [step.but(optional_writes=own) for step, own in zip(steps, specs, strict=True)]
