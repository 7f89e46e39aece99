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
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import list_ends, tables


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
    step: SkillStep, screens: Sequence[Screen], values: Values, reported: object
) -> str | None:
    """How the rows differ that the step would read on these screens, from whichever on."""
    listing = step.rows
    assert listing is not None
    seen = [
        (screen, table) for screen in screens
        if shows_list(listing, screen, values)
        and (table := tables.find_table(listing, screen, values))
    ]  # fmt: skip
    screen, last = seen[-1]
    outside = list_ends.around(screen, last, listing)
    problem = None
    for start in reversed(range(len(seen))):
        rows = joined([table for _, table in seen[start:]], listing)
        try:
            ours = tables.read_rows(listing, last, rows, screen.language)
        except SkillStopped as stop:
            return f"it {stop}"
        if (other := difference(step.output, ours, reported)) is None:
            pager = list_ends.pager_of(outside, last, len(seen) - start - 1, ())
            goes_on = pager or list_ends.undrawn(screen, last)
            return f"it would read on after the agent's rows of {step.output}" if goes_on else None
        problem = problem or other
    return problem
