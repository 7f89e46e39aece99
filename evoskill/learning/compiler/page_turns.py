"""Which inputs of a run turned a list's page, by what they did to its rows."""

import re
from collections.abc import Sequence

from evoskill.model.requests import vocabulary
from evoskill.model.requests.names import says_change
from evoskill.model.screen import Element, Screen
from evoskill.model.text import timeless
from evoskill.model.trajectory import Run, Step
from evoskill.model.write import Write
from evoskill.runtime.locate import pagination, sections
from evoskill.runtime.writes.roles import is_named_as_change


def turns_page(step: Step, after: Screen, first: Screen, *, entered: bool) -> bool:
    """Whether the input showed a further page of the list that began on `first`.

    If something was `entered` just before, a control that is no pager's applies a filter.
    """
    screen, control = step.screen, step.target
    if control is None or step.dialogs or not pagination.same_list(first, after):
        return False
    if pagination.is_pager(screen, control):
        return not (control.submits and not _new_rows(screen, after))
    if step.action.kind != "click" or entered or not _may_be_pager(screen, control):
        return False
    return _new_rows(screen, after) and _leads_on(screen, control, after)


def _may_be_pager(screen: Screen, control: Element) -> bool:
    if not control.is_control or control.input or control.checked is not None:
        return False
    chooses = control.role in pagination.CHOICES or sections.declared_at(screen, control)
    return not (chooses or says_change(control.name) or pagination.in_record(screen, control))


def _records(screen: Screen) -> dict[str, tuple[tuple[str, str], ...]]:
    """By key, the cells of each row or card."""
    keys = dict.fromkeys(e.row for e in screen.shown if e.landmark != "navigation")
    return {
        key: tuple((cell.column, timeless(cell.text)) for cell in cells)
        for key in keys
        if (cells := screen.rows.get(key))
    }


def _new_rows(before: Screen, after: Screen) -> bool:
    """Whether a list has rows that it did not have."""
    old = set(_records(before).values())
    kinds = {row[0][0] for row in old}
    return any(row not in old and row[0][0] in kinds for row in _records(after).values())


def _leads_on(before: Screen, control: Element, after: Screen) -> bool:
    """Whether it is a pager rather than a filter: a position moved on, or it follows the list."""
    for shown in (pagination.position_shown, pagination.page_shown):
        if (then := shown(before)) and (now := shown(after)):
            return now > then
    here, there = ([*map(int, re.findall(r"\b\d+\b", s.url))] for s in (before, after))
    if there[: len(here)] == here and there[len(here) :] == [2]:
        return True
    rows, kept = _records(before), set(_records(after).values())
    gone = {key for key, row in rows.items() if row not in kept} or set(rows)
    listed = [e for e in before.shown if e.row in gone and e.row != control.row]
    return bool(listed) and control.box.y >= max(e.box.y for e in listed) and not control.layer


def with_turns_as_lookups(run: Run) -> Run:
    """The run, in which a request that only turned a page is no write, whatever its method."""
    steps, first, entered = list(run.steps), None, False
    for step in run.steps:
        if step.action.kind in ("hover", "scroll", "wait"):
            continue
        after = run.screen_after(step.index)
        turned = turns_page(step, after, first or step.screen, entered=entered)
        first = (first or step.screen) if turned else None
        # A "Next" that follows entries may save them.
        if turned and not entered and _new_rows(step.screen, after) and _only_read(step, step.sent):
            own = {write.id for write in step.sent}
            steps[step.index] = step.but(
                writes=[
                    w.but(background=True, sign="learned") if w.id in own else w
                    for w in step.writes
                ]
            )
        if not turned:
            entered = bool(step.target and (step.target.input or step.target.checked is not None))
            entered &= step.action.kind != "press" and not step.effect.navigated
    return run.but(steps=steps)


def _only_read(step: Step, writes: Sequence[Write]) -> bool:
    """Clearing a page of rows also brings new ones, so the control or the request must say more."""
    marked = step.target is not None and pagination.is_pager(step.screen, step.target)
    return all(
        write.outcome == "accepted" and write.sign != "setting" and not is_named_as_change(write)
        and (marked or _asks_for_later_page(write))
        for write in writes
    )  # fmt: skip


def _asks_for_later_page(write: Write) -> bool:
    pages = [text for name, text in write.fields.items() if vocabulary.PAGE_FIELD.fullmatch(name)]
    return any(text not in ("", "0", "1") for text in pages)
