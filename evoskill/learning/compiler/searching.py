"""The inputs that only looked for a target become the way in which its step seeks it."""

from dataclasses import replace
from itertools import takewhile

from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.targets import positional_target
from evoskill.learning.tasks.slots import to_template
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Seek
from evoskill.model.spelling import as_ordinal
from evoskill.model.target import Target
from evoskill.model.template import Values, names
from evoskill.model.text import is_telling
from evoskill.runtime.locate import pagination
from evoskill.runtime.locate.match import peers

_LONG_LIST = 10


def fold_searches(ops: list[Operation], values: Values) -> list[Operation]:
    """The operations, without those that only led through a list to the next one's target."""
    return _fold_paging(_fold_positions(ops, values), values)


def _fold_paging(ops: list[Operation], values: Values) -> list[Operation]:
    """Turning pages on the way to a record becomes "page on until it is there"."""
    folded: list[Operation] = []
    for op in ops:
        target, screen = op.target, op.step.screen
        texts = [target.title, *(cell.text for cell in screen.cells(target))] if target else []
        names_record = (
            target
            and target.row
            and any(names(to_template(t, values)) for t in texts if is_telling(t))
        )
        while names_record and not op.nth and folded and _turns_page(folded[-1]):
            op = replace(op, paged_from=folded.pop().step.screen)
        folded.append(op)
    return folded


def _fold_positions(ops: list[Operation], values: Values) -> list[Operation]:
    """A click on the 5th row, where the task says "5th", becomes one on any position it names."""
    positions = {as_ordinal(v): name for name, v in values.items() if not v.isdigit()}
    if not positions.keys() - {None}:
        return ops
    folded: list[Operation] = []
    for op in ops:
        turns = list(takewhile(_turns_page, reversed(folded)))[::-1]
        listed = _peers(op.step.screen, op)
        if op.kind == "click" and op.target in listed and not _turns_page(op):
            page = 1
            for number in (turn.target.name for turn in turns if turn.target):
                page = int(number) if number.isdigit() else page + 1
            first = turns[0].step.screen if turns else op.step.screen
            position = (page - 1) * len(_peers(first, op)) + listed.index(op.target) + 1
            if position in positions:
                del folded[len(folded) - len(turns) :]
                op = replace(op, nth=positions[position], paged_from=first)
        folded.append(op)
    return folded


def _peers(screen: Screen, op: Operation) -> list[Element]:
    """The elements of `screen` that match the operation's target in the rows of its list."""
    target = positional_target(op.step.screen, op.target) if op.target else None
    return peers(target, screen, {}) if target else []


def _turns_page(op: Operation) -> bool:
    screen = op.step.screen
    is_pager = op.kind == "click" and op.target and pagination.is_pager(screen, op.target)
    return bool(is_pager and not op.writes and pagination.same_list(screen, op.after))


def ways_to_seek(op: Operation, target: Target | None) -> list[Seek]:
    """How to look for the target, since another record may lie further down or on a later page."""
    element, screen = op.target, op.step.screen
    if element is None or target is None:
        return []
    if not (target.parameters or target.row or op.paged_from):
        return []
    if op.nth:
        return ["page"]
    long_list = len(screen.rows) >= _LONG_LIST and (element.offscreen or op.scrolled)
    has_pager = screen.drawn or pagination.next_page(screen, 0)  # in pixels it may be out of sight
    in_pages = element.row and element.role != "option" and has_pager
    seek: list[Seek] = []
    if element.scrolls or long_list:
        seek.append("scroll")
    if op.paged_from or in_pages:
        seek.append("page")
    return seek
