"""Comparing the rows that an agent reported with those that recorded screens show."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest

from evoskill.model.listing import Listing
from evoskill.model.screen import Screen
from evoskill.model.skill import SkillStep
from evoskill.model.stitching import stitched
from evoskill.model.table import Row, Table
from evoskill.model.template import Values
from evoskill.model.text import shorten, squeeze
from evoskill.model.trajectory import Step
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import list_ends, pagination, tables


def tidied(value: object) -> object:
    """The rows with their texts spaced as a screen's are."""
    if isinstance(value, list):
        return [*map(tidied, value)]
    if isinstance(value, dict):
        return {name: tidied(item) for name, item in value.items()}
    return squeeze(value) if isinstance(value, str) else value


def difference(name: str, ours: object, theirs: object) -> str | None:
    """How a skill's rows differ from an agent's, if they do."""
    ours, theirs = tidied(ours), tidied(theirs)
    if ours == theirs:
        return None
    if not (isinstance(ours, list) and isinstance(theirs, list)):
        return f"only one of the skill and the agent gives {name} as rows"
    if len(ours) != len(theirs):
        return f"it reads {len(ours)} rows of {name}; the agent reported {len(theirs)}"
    at, a, b = next((n, a, b) for n, (a, b) in enumerate(zip_longest(ours, theirs), 1) if a != b)
    return f"it reads row {at} of {name} as {shorten(str(a))}; the agent reported {shorten(str(b))}"


def joined(views: Sequence[Table], listing: Listing | None = None) -> list[Row]:
    """The records of a list that was looked at several times, as it was scrolled and paged."""
    done: list[Row] = []
    rows: list[Row] = []
    for table in views:
        window = tables.records(table, listing)
        if (longer := stitched(rows, window, tables.content)) is None:
            done, longer = done + rows, window
        rows = longer
    return done + rows


def shows_list(listing: Listing, screen: Screen, values: Values) -> bool:
    with suppress(SkillStopped):
        return tables.find_table(listing, screen, values) is not None
    return False


def other_rows(
    read: SkillStep, steps: Sequence[Step], final: Screen, values: Values, reported: object
) -> str | None:
    """How the rows differ that `read` would take from a run's screens, from any first page on."""
    listing = read.rows
    assert listing is not None
    turns = [
        step for step in steps if step.target and pagination.is_pager(step.screen, step.target)
    ]
    seen = [
        (at, screen, table)
        for at, screen in enumerate([*(step.screen for step in steps), final])
        if shows_list(listing, screen, values)
        and (table := tables.find_table(listing, screen, values))
    ]
    _, screen, last = seen[-1]
    problem = None
    for start in reversed(range(len(seen))):
        if start and any(turn.index == seen[start][0] - 1 for turn in turns):
            continue
        rows = joined([table for *_, table in seen[start:]], listing)
        try:
            ours = tables.read_rows(listing, last, rows, screen.language)
        except SkillStopped as stop:
            return f"it {stop}"
        if (other := difference(read.output, ours, reported)) is None:
            pager = list_ends.pager_of(
                list_ends.around(screen, last, listing), last, len(turns), ()
            )
            goes_on = pager or list_ends.undrawn(screen, last)
            return f"it would read on after the agent's rows of {read.output}" if goes_on else None
        problem = problem or other
    return problem
