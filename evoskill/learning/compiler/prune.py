"""Moves that led nowhere, or that were made again."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

from evoskill.learning.compiler.operations import Operation
from evoskill.model import wording
from evoskill.model.screen import Screen
from evoskill.model.template import Values


def without_dead_ends(moves: list[Operation]) -> list[Operation]:
    """Drop the opening of a picker, and typing into it, if nothing was picked."""
    kept, at = [], 0
    while at < len(moves):
        first = moves[at]
        tried = list(takewhile(partial(Operation.on, element=first.target), moves[at:]))
        if tried and _came_to_nothing(tried, moves[at + len(tried) :]):
            at += len(tried)
        else:
            kept.append(first)
            at += 1
    return kept


def _came_to_nothing(tried: list[Operation], later: list[Operation]) -> bool:
    field, before = tried[0].target, tried[0].first.screen
    if field is None or field.role != "combobox" or field.input == "select" or not later:
        return False
    following, then = later[0].target, later[0].step.screen
    picks = following is None or following.role == "option" or not before.element(following.ref)
    left = later[0].after.element(field.ref)
    if picks or left is None or left.value != field.value or any(m.writes for m in tried):
        return False
    same_list = all(then.rows.get(key) == cells for key, cells in before.rows.items())
    sent = [text for m in later for write in m.writes for text in write.fields.values()]

    def left_a_trace(text: str) -> bool:
        written = any(text in value for value in sent) and all(m.text != text for m in later)
        return written or _count(then, text) > _count(before, text)

    typed = [m.text for m in tried if m.kind in ("fill", "select")]
    return same_list and then.url == before.url and not any(map(left_a_trace, typed))


def _count(screen: Screen, text: str) -> int:
    return sum(text in e.name for e in screen.shown)


def without_detours(moves: list[Operation]) -> list[Operation]:
    """Drop an excursion that wrote nothing and was backed out of to the very same screen."""
    for start, move in enumerate(moves):
        for end in range(start + 1, len(moves)):
            excursion = moves[start : end + 1]
            if any(
                m.writes or m.step.downloads or m.kind == "read" or m.optional for m in excursion
            ):
                break
            if (
                _backs_out(moves[end], excursion)
                and moves[end].after.state == move.step.screen.state
            ):
                return without_detours(moves[:start] + moves[end + 1 :])
    return moves


def _backs_out(move: Operation, excursion: list[Operation]) -> bool:
    if move.kind in ("back", "navigate") or move.text == "Escape":
        return True
    if move.target is None or move.kind != "click":
        return False
    only_looked = all(m.kind == "click" and m.target and m.target.href for m in excursion)
    return only_looked or wording.RETREAT.search(move.target.name) is not None


def without_retries(moves: list[Operation]) -> list[Operation]:
    """Drop a click that was refused or did nothing, if it was made again. Others are deliberate."""

    def retried(move: Operation, later: list[Operation]) -> bool:
        step, target = move.step, move.target
        refused = bool(move.writes) and all(w.outcome == "refused" for w in move.writes)
        dismissed = step.dismissed is not None
        if (
            target is None
            or move.kind != "click"
            or move.tentative
            or (move.writes and not refused)
        ):
            return False
        again = [
            m for m in later if m.kind == "click" and m.target and m.target.title == target.title
        ]
        if refused or step.effect.errors or dismissed:
            return bool(again)
        futile = not step.effect.changed and bool(again) and not step.downloads
        return (
            futile
            and (target.submits or again[0] is later[0])
            and bool(again[0].writes or again[0].step.effect.changed)
        )

    dropped = {i for i, move in enumerate(moves) if retried(move, moves[i + 1 :])}
    for attempt in list(dropped):
        dropped |= _corrected_entries(moves, attempt)
    return [move for i, move in enumerate(moves) if i not in dropped]


def _corrected_entries(moves: list[Operation], attempt: int) -> set[int]:
    """Entries of a refused attempt that were then made anew. Their values never took effect."""

    def field(move: Operation) -> object:
        return move.target and (move.kind, move.target.title, move.target.field, move.target.frame)

    redone = [field(m) for m in takewhile(lambda m: not m.writes, moves[attempt + 1 :])]
    earlier = takewhile(lambda i: not moves[i].writes, reversed(range(attempt)))
    return {i for i in earlier if moves[i].kind in ("fill", "select") and field(moves[i]) in redone}


def mark_fallbacks(moves: list[Operation], values: Values) -> list[Operation]:
    """A refused try with one of the task's values, and then one with another, are a branch."""
    moves = list(moves)
    for i, move in enumerate(moves):
        refused = move.writes and all(w.outcome == "refused" for w in move.writes)
        end = next((j for j in range(i + 1, len(moves)) if moves[j].writes), None)
        if not (refused and move.step.effect.errors) or end is None:
            continue
        redone = {m.text for m in moves[i + 1 :]}
        first_choices = {moves[j].text for j in _corrected_entries(moves, i)} - redone
        second_choices = {m.text for m in moves[i + 1 : end]} - {m.text for m in moves[:i]}
        if first_choices & (given := set(values.values())) and second_choices & given:
            moves[i] = replace(move, tentative=move.step.effect.errors[-1])
            moves[i + 1 : end + 1] = [replace(m, fallback=True) for m in moves[i + 1 : end + 1]]
    return moves
