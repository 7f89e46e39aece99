"""A run's moves, without its detours, idle clicks and retries."""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from evoskill.learning.compiler.operations import Operation, add_operation, operations_of
from evoskill.learning.compiler.prune import (
    mark_fallbacks,
    without_dead_ends,
    without_detours,
    without_retries,
)
from evoskill.learning.compiler.targets import positional_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import is_single_slot, to_template
from evoskill.model import wording
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import STARTER
from evoskill.model.spelling import as_ordinal, days_meant
from evoskill.model.template import Values, names
from evoskill.model.text import is_telling
from evoskill.model.trajectory import Run, Step
from evoskill.runtime.guards import overlays
from evoskill.runtime.locate import datepicker, pagination
from evoskill.runtime.locate.match import peers


def clean_trajectory(
    run: Run, values: Values, *, tolerant: bool = False, branching: bool = True
) -> list[Operation]:
    """`tolerant` leaves out what cannot be replayed instead of refusing, and keeps the mistakes.

    Without `branching`, even a refused try that the task foresaw is dropped.
    """
    if run.unrecorded and not tolerant:
        raise Unlearnable(f"Part of it was not recorded: {run.unrecorded[0]}.")
    moves: list[Operation] = []
    pending: dict[str, Any] = {}
    for step in run.steps:
        after = run.screen_after(step.index)
        if _on_the_way(step, after, pending) or (
            step.index == 0 and step.action.url == run.task.url and step.action.url
        ):
            if step.sent and moves:  # set off by the move before, and late
                moves[-1] = replace(moves[-1], writes=[*moves[-1].writes, *step.sent])
            continue
        try:
            new = operations_of(step, after, moves[-1] if moves else None)
        except Unlearnable:
            if not tolerant:
                raise
            continue
        if new:
            new[0], pending = replace(new[0], **pending), {}
            new[-1] = replace(new[-1], writes=step.sent)
        for move in new:
            add_operation(moves, move)
    moves = _fold_calendars(_fold_paging(_fold_places(moves, values), values), values)
    moves = _mark_interruptions(moves)
    moves = [m for i, m in enumerate(moves) if not _idle(m, moves[i + 1 :])]
    if not tolerant:
        moves = mark_fallbacks(moves, values) if branching else moves
        moves = without_retries(without_detours(without_dead_ends(moves)))
    return _mark_overlays(moves)


def _on_the_way(step: Step, after: Screen, pending: dict[str, Any]) -> bool:
    """Steps that a skill does for itself when it needs to."""
    kind, target = step.action.kind, step.target
    opened = step.effect.changed or after.state != step.screen.state  # a menu may take its time
    if kind == "hover" and target and target.role != "blank" and opened:
        pending["hover"] = (step.screen, target)
    if kind == "scroll":
        pending["scrolled"] = True
    if step.seeking and kind == "click":
        pending.setdefault("paged_from", step.screen)
    starter = step.skill.startswith(STARTER)
    consent = target is not None and overlays.in_cookie_notice(step.screen, target)
    passing = kind in ("hover", "scroll", "wait", "switch_tab", "close_tab")
    return (
        passing
        or consent
        or starter
        or step.seeking
        or step.source == "guard"
        or bool(step.error and not step.sent)
    )


def _fold_paging(moves: list[Operation], values: Values) -> list[Operation]:
    """Turning pages on the way to a record becomes "page on until it is there"."""
    folded: list[Operation] = []
    for move in moves:
        target, screen = move.target, move.step.screen
        texts = [target.title, *(cell.text for cell in screen.cells(target))] if target else []
        sought = (
            target
            and target.row
            and any(names(to_template(t, values)) for t in texts if is_telling(t))
        )
        while sought and not move.nth and folded and _turns_page(folded[-1]):
            move = replace(move, paged_from=folded.pop().step.screen)
        folded.append(move)
    return folded


def _fold_places(moves: list[Operation], values: Values) -> list[Operation]:
    """A click on "the 5th" of a list becomes one on whichever place the task names."""
    places = {as_ordinal(v): name for name, v in values.items() if not v.isdigit()}
    if not places.keys() - {None}:
        return moves
    folded: list[Operation] = []
    for move in moves:
        turns = list(takewhile(_turns_page, reversed(folded)))[::-1]
        listed = _peers(move.step.screen, move)
        if move.kind == "click" and move.target in listed and not _turns_page(move):
            page = 1
            for number in (turn.target.name for turn in turns if turn.target):
                page = int(number) if number.isdigit() else page + 1
            first = turns[0].step.screen if turns else move.step.screen
            place = (page - 1) * len(_peers(first, move)) + listed.index(move.target) + 1
            if place in places:
                del folded[len(folded) - len(turns) :]
                move = replace(move, nth=places[place], paged_from=first)
        folded.append(move)
    return folded


def _peers(screen: Screen, move: Operation) -> list[Element]:
    target = positional_target(move.step.screen, move.target) if move.target else None
    return peers(target, screen, {}) if target else []


def _turns_page(move: Operation) -> bool:
    screen = move.step.screen
    is_pager = move.kind == "click" and move.target and pagination.is_pager(screen, move.target)
    return bool(is_pager and not move.writes and pagination.same_list(screen, move.after))


def _fold_calendars(moves: list[Operation], values: Values) -> list[Operation]:
    """Clicks in a calendar that leave one of the task's dates in a field become that entry."""
    dates = {name: value for name, value in values.items() if days_meant(value)}
    folded: list[Operation] = []
    for move in moves:
        screen = move.step.screen
        set_fields = [
            e for e in move.after.controls
            if e.takes_text and is_single_slot(to_template(e.value, dates))
            and (was := screen.element(e.ref)) and was.value != e.value
        ]  # fmt: skip
        if move.kind == "click" and len(set_fields) == 1 and datepicker.month_shown(screen):
            first = move
            while (
                datepicker.month_shown(first.step.screen)
                and folded
                and folded[-1].kind == "click"
                and not folded[-1].writes
            ):
                first = folded.pop()
            if field_then := first.step.screen.element(set_fields[0].ref):
                step = first.step.but(target=field_then)
                move = replace(move, kind="fill", step=step, text=set_fields[0].value, hover=None)
        folded.append(move)
    return folded


def _idle(move: Operation, later: list[Operation]) -> bool:
    step, target = move.step, move.target
    if move.writes or step.dialogs or step.downloads:
        return False
    if move.kind == "fill" and step.action.kind == "press":  # selecting all, and nothing more
        return target is not None and move.text == target.value
    if move.kind == "press":
        return move.text in ("Tab", "Shift+Tab") and not step.effect.appeared
    if move.kind != "click" or step.effect.changed or target is None:
        return False
    opens_list = bool(later and later[0].target and later[0].target.role == "option")
    return (
        (not target.is_control or target.takes_text)
        and not opens_list
        and target.role != "image"
        and bool(later)
    )


def _mark_interruptions(moves: list[Operation]) -> list[Operation]:
    """A question that pops up when a field is entered is declined only if it comes."""
    kept: list[Operation] = []
    for move in moves:
        last, target = kept[-1] if kept else None, move.target
        focused = last and last.kind == "click" and last.target and last.target.takes_text
        if (
            last
            and focused
            and target
            and move.kind == "click"
            and not (move.writes or last.writes)
        ):
            declines = any(p.search(target.name) for p in (wording.RETREAT, wording.CLOSE))
            if declines and all(e.ref != target.ref for e in last.step.screen.shown):
                kept.pop()
                move = replace(move, optional=True)
        kept.append(move)
    return kept


def _mark_overlays(moves: list[Operation]) -> list[Operation]:
    """Closing a notice is done only if it is there. Closing a form that was filled in is not.

    Nor is a choice that happens to be called "Close" or "Reject".
    """

    def closes_notice(at: int) -> bool:
        move, target = moves[at], moves[at].target
        if target is None or not target.layer or move.kind != "click" or move.writes:
            return False
        opener = moves[at - 1].target if at else None
        is_choice = target.role in ("option", "menuitem", "radio") or (
            opener is not None and opener.role == "combobox"
        )
        worked_in = any(
            m.target and m.target.layer == target.layer and (m.kind != "click" or m.writes)
            for m in moves
        )
        worded = any(p.search(target.name) for p in (wording.CLOSE, wording.DECLINE))
        return worded and not (is_choice or worked_in)

    return [replace(m, optional=m.optional or closes_notice(at)) for at, m in enumerate(moves)]
