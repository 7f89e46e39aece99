"""Joining the windows in which a long list is drawn, so that each row is there once."""

from collections.abc import Callable, Sequence

from evoskill.model.table import Row


def stitched(
    seen: Sequence[Row], window: Sequence[Row], content: Callable[[Row], object]
) -> list[Row] | None:
    """The rows so far with those of a further window. None if it is not sure how they join.

    Rows may be equal, so content alone joins two windows only if it allows one way to.
    """
    if not seen or not window:
        return [*seen, *window]
    old, new = [*map(content, seen)], [*map(content, window)]
    fitting = [
        at for at in range(len(old))
        if old[at] == new[0] and old[at : at + len(new)] == new[: len(old) - at]
    ]  # fmt: skip
    starts = [at for at in fitting if _same_place(seen[at], window[0])]
    if len(starts) > 1:  # cards that stand side by side
        line = sum(_same_place(row, window[0]) for row in window)
        starts = [at for at in starts if _line_from(seen, at) in (line, len(seen) - at)][:1]
    if not starts and _adjoins(seen[-1], window[0]):
        return [*seen, *window]
    if not starts and len(fitting) == 1 and not window[0].index:
        # Rows move as a list measures those that it had only estimated.
        shared = old[fitting[0] : fitting[0] + len(new)]
        is_unique = len(shared) > 1 and all(old.count(row) == new.count(row) == 1 for row in shared)
        starts = fitting if is_unique and window[0].top <= seen[-1].top else []
    if not starts:
        return None
    return [*seen[: starts[0]], *window, *seen[starts[0] + len(window) :]]


def _same_place(a: Row, b: Row) -> bool:
    if a.index and b.index:
        return a.index == b.index
    return abs(a.top - b.top) <= min(a.height, b.height) / 2


def _line_from(rows: Sequence[Row], at: int) -> int:
    return sum(_same_place(row, rows[at]) for row in rows[at:])


def _adjoins(last: Row, first: Row) -> bool:
    if last.index and first.index:
        return first.index == last.index + 1
    return abs(first.top - last.top - last.height) < min(last.height, first.height) / 2
