"""Where a run's screens show the rows that its agent reported, and whether those were all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evoskill.learning.compiler.columns import columns_giving, the_column
from evoskill.learning.compiler.page_turns import turns_page
from evoskill.learning.errors import Unlearnable
from evoskill.model.cells import Value
from evoskill.model.listing import Column
from evoskill.model.screen import Screen
from evoskill.model.table import Row, Table
from evoskill.model.text import quote
from evoskill.model.trajectory import Run, Step
from evoskill.runtime.locate import list_ends, pagination, tables
from evoskill.runtime.skills.row_outputs import joined, tidied

WHOLE_LIST = (
    "Have the agent use the page's own filter and sorting, and report every row as it is listed; "
    "or leave the choosing to your own code."
)
_PASSIVE = ("scroll", "wait", "hover", "read")
_SCROLLING_KEYS = ("PageDown", "End", "ArrowDown", "Space", " ", "Control+End")
Given = dict[str, list[Value]]
"""By key, the values of an output's rows. The key of a flat list is empty."""


@dataclass(frozen=True)
class Listed:
    """One list, on the screens from that of the step `start` to the one on which it ends."""

    start: int
    views: list[tuple[Screen, Table]]
    turns: list[Step]
    """The steps between those screens that showed further rows."""

    @property
    def end(self) -> int:
        return self.start + len(self.views) - 1

    @property
    def records(self) -> list[Row]:
        return joined([table for _, table in self.views])


def given_by(name: str, rows: list[Any]) -> Given:
    """Raises Unlearnable unless the output is a list of like records, or of single values."""
    if not rows:
        raise Unlearnable(
            f"Its output {name} has no rows, so it does not show which columns are meant.",
            "Run the task once where the list has rows.",
        )
    lines: list[dict[str, Any]] = [
        row if isinstance(row, dict) else {"": row} for row in map(tidied, rows)
    ]
    is_flat = not any(isinstance(item, dict | list) for line in lines for item in line.values())
    if not (is_flat and lines[0] and all(line.keys() == lines[0].keys() for line in lines)):
        raise Unlearnable(
            f"The rows of its output {name} are nested, or do not all have the same keys.",
            "Report each row with the same keys, and a text or a number for each.",
        )
    return {key: [line[key] for line in lines] for key in lines[0]}


def find_rows(run: Run, name: str, given: Given) -> tuple[Listed, list[Column]]:
    """The latest list that has just these rows, and its columns. Raises Unlearnable if none has."""
    count, lists = len(next(iter(given.values()))), list(_lists(run))
    for listed in lists:
        table, rows = listed.views[-1][1], _evidence(listed, count)
        tails = {key: values[count - len(rows) :] for key, values in given.items()}
        found = {key: columns_giving(key, tails[key], table, rows) for key in given if rows}
        if found and all(found.values()):
            return listed, [the_column(key, found[key], table) for key in given]
    raise _mismatch(name, given, lists)


def _evidence(listed: Listed, count: int) -> list[Row]:
    """The records that must be the last of the agent's `count` rows. None, if they cannot be.

    A script that scrolls leaves no steps, so of a virtual list only the end may have been seen.
    """
    records, last = listed.records, listed.views[-1][1]
    if len(records) == count:
        return records
    window = tables.records(last)
    if not window or len(window) >= count or not last.view.top or not last.view.at_end:
        return []
    pitch = (window[-1].top + window[-1].height - window[0].top) / len(window)
    lead = 0 if last.scrolls else last.view.height
    at_least, at_most = (window[0].top - lead) / pitch * 0.8 - 3, window[0].top / pitch * 1.25
    above = count - len(window)
    return window if at_least <= above and (listed.turns or above <= at_most) else []


def _lists(run: Run) -> Iterator[Listed]:
    """Each list of the run with all the screens that show it, the latest first."""
    screens = [*(step.screen for step in run.steps), run.final]
    taken: set[tuple[int, int]] = set()
    for end in reversed(range(len(screens))):
        for table in screens[end].tables:
            if (end, id(table)) in taken or not tables.records(table):
                continue
            start, views, turns = end, [(screens[end], table)], list[Step]()
            while start and (earlier := _same_list(screens[start - 1], views[0][1])):
                step = run.steps[start - 1]
                if _is_turn(run, step, earlier, *views[0]):
                    turns.insert(0, step)
                elif not _only_looks(step, earlier, views[0][1]):
                    break
                start -= 1
                views.insert(0, (screens[start], earlier))
                taken.add((start, id(earlier)))
            yield Listed(start, views, turns)


def _same_list(screen: Screen, table: Table) -> Table | None:
    alike = [t for t in screen.tables if (t.markup, t.headings) == (table.markup, table.headings)]
    same = [t for t in alike if t.ref == table.ref] or alike
    same = [t for t in same if t.caption == table.caption] if len(same) > 1 else same
    return same[0] if len(same) == 1 and tables.records(same[0]) else None


def _only_looks(step: Step, before: Table, after: Table) -> bool:
    """Whether the step scrolled, or waited while the list kept its rows."""
    kind = step.action.kind
    if kind == "scroll" or (kind == "press" and step.action.key in _SCROLLING_KEYS):
        return not (step.target and step.target.input)
    old, new = _contents(before), _contents(after)
    is_idle = kind == "click" and not (step.effect.changed or step.reads or step.writes)
    if kind in _PASSIVE or (is_idle and not (step.target and step.target.is_control)):
        return new[: len(old)] == old or before.view.top != after.view.top
    return False


def _contents(table: Table) -> list[tuple[str, ...]]:
    return [*map(tables.content, tables.records(table))]


def _is_turn(run: Run, step: Step, before: Table, screen: Screen, after: Table) -> bool:
    outside, later = list_ends.around(step.screen, before), list_ends.around(screen, after)
    if step.action.kind == "navigate":
        pager = list_ends.pager_of(outside, before, 0, ())
        return pager is not None and pager.href == step.action.url
    if step.target is None or outside.element(step.target.ref) is None or step.dialogs:
        return False
    if not pagination.same_list(outside, later):
        return False
    if pagination.is_pager(outside, step.target):
        return True
    old, new = _contents(before), _contents(after)
    if old != new and pagination.follows_numbers(outside, step.target):
        return True
    follows = any(e.ref == step.target.ref for e in list_ends.followers(outside, before))
    if follows and len(new) > len(old) and new[: len(old)] == old:
        return True
    previous = run.steps[step.index - 1] if step.index else None
    entered = bool(previous and previous.target and previous.target.input and step.target.submits)
    return follows and old != new and turns_page(step, screen, step.screen, entered=entered)


def _mismatch(name: str, given: Given, lists: Sequence[Listed]) -> Unlearnable:
    """Why no list gives the rows, by the one that has the most of their values."""
    count = len(next(iter(given.values())))

    def shown(listed: Listed) -> list[str]:
        rows, table = listed.records, listed.views[-1][1]
        text = "\n".join(" ".join(row.cells) for row in rows).casefold()
        return [
            key for key, values in given.items()
            if all(str(value).casefold() in text for value in values if value)
            or (len(rows) == count and columns_giving(key, values, table, rows))
        ]  # fmt: skip

    nearest = max(lists, key=lambda listed: len(shown(listed)), default=None)
    if nearest is None or not shown(nearest):
        return Unlearnable(
            f"The rows of its output {name} are in no one table or list on its screens.",
            "Report rows as one list shows them, and turn its pages with its own controls.",
        )
    rows, table = nearest.records, nearest.views[-1][1]
    if len(rows) != count:
        return Unlearnable(
            f"Its output {name} has {count} rows where the list has {len(rows)}. A skill cannot "
            "tell how they were chosen, and would give them all.",
            WHOLE_LIST,
        )
    key = next(k for k, values in given.items() if not columns_giving(k, values, table, rows))
    return Unlearnable(
        f"No column of the list gives its values for {quote(key or name)} in their order.",
        "Report each value as its cell shows it, or a part of that, in the list's order.",
    )
