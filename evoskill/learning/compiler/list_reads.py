"""An output of rows becomes one read of a whole list, in place of the paging through it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote_plus

from evoskill.language import wording
from evoskill.language.sentences import says
from evoskill.learning.compiler.listed import WHOLE_LIST, Listed, find_rows, given_by
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.roles import TaskWords
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template
from evoskill.model.action import Action
from evoskill.model.listing import INCOMPLETE, TOTAL, VALUE, Column, Listing
from evoskill.model.requests.names import says_change
from evoskill.model.screen import Screen
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.table import Table
from evoskill.model.template import Values
from evoskill.model.text import mentions, plain, quote, words
from evoskill.model.trajectory import Run, Step
from evoskill.runtime.locate import list_ends, pagination, tables
from evoskill.runtime.writes.roles import is_named_as_change

_SHIFT = 100  # pixels by which what is around a list may come closer with other rows
Found = dict[str, tuple[Listed, list[Column]]]
"""By output, the list that it was read from."""


def lists_of(run: Run) -> Found:
    """Raises Unlearnable if an output of rows is not all of one list."""
    return {
        name: find_rows(run, name, given_by(name, rows))
        for name, rows in run.outputs.items()
        if isinstance(rows, list) and name not in ("downloads", INCOMPLETE)
    }


def with_list_lookups(run: Run, found: Found, values: Values) -> Run:
    """The run, in which a request that only brought a list's rows is no write."""
    task, steps = TaskWords(run, values), list(run.steps)
    for listed, _ in found.values():
        # In a task that only looks, the input that led to the first page is a filter.
        for step in steps[max(listed.start - task.looks, 0) : listed.end]:
            own = {
                write.id for write in step.sent
                if write.outcome == "accepted" and write.sign != "setting"
                and not (is_named_as_change(write) or says_change(task.label(step)))
                and not (step.screen.is_login or step.dialogs)
                and (step.index >= listed.start or _filters(step, listed))
            }  # fmt: skip
            lookups = [
                w.but(background=True, sign="learned") if w.id in own else w for w in step.writes
            ]
            steps[step.index] = step.but(writes=lookups)
    return run.but(steps=steps)


def _filters(step: Step, listed: Listed) -> bool:
    """Whether its control stands outside the records, and stays beside the list."""
    screen, table = listed.views[0]
    outside, target = list_ends.around(screen, table), step.target
    return target is not None and any(
        (e.role, e.title) == (target.role, target.title) for e in outside.controls
    )


def with_list_reads(
    run: Run, ops: list[Operation], found: Found, values: Values
) -> list[Operation]:
    """The operations, with a read in place of those that went through each list."""
    values = without_secrets(values)
    for name, (listed, columns) in sorted(found.items(), key=lambda item: item[1][0].start):
        listing = _listing(run, listed, columns, len(run.outputs[name]), values)
        _require_whole(run, name, listed, listing)
        _require_no_choice(run, name, listed, values)
        within = [o for o in ops if listed.start <= o.step.index < listed.end and o.kind != "read"]
        if writing := next((op for op in within if op.writes), None):
            raise Unlearnable(
                f"It sent {writing.writes[0]} to see more of {name}, which may be a write.",
                "If that request only reads, name it in the setting `reads`.",
            )
        ops = [op for op in ops if all(op is not other for other in within)]
        screen, table = listed.views[0]
        step = Step(
            index=listed.start, source="agent", action=Action(kind="read", ref="", name=name),
            screen=_without_list(screen, table),
        )  # fmt: skip
        turns = (turn.target for turn in listed.turns if turn.target and not turn.target.input)
        pagers = {repr(target): target for target in map(pagination.as_target, turns)}
        read = Operation("read", step, step.screen, rows=listing, pagers=tuple(pagers.values()))
        at = sum(op.step.index < listed.start for op in ops)
        ops = [*ops[:at], read, *(_after_list(op, listed) for op in ops[at:])]
    return ops


def _after_list(op: Operation, listed: Listed) -> Operation:
    """The read has already turned the pages that led to a later target."""
    is_through = op.searched and op.searched[0].step.index < listed.end
    return replace(op, searched=(), paged_from=None) if is_through else op


def _without_list(screen: Screen, table: Table) -> Screen:
    """What will be there whatever the list holds."""
    own = {ref for row in table.rows for ref in row.refs}
    return screen.but(
        elements=[e for e in screen.elements if e.ref not in own and e.box.y < table.box[1]]
    )


def _listing(
    run: Run, listed: Listed, columns: list[Column], count: int, values: Values
) -> Listing:
    (screen, table), (final, last) = listed.views[0], listed.views[-1]
    outside = list_ends.around(final, last)
    texts = [plain(" ".join(row.cells)) for row in listed.records]
    listing = Listing(
        columns=columns, markup=table.markup, headings=table.headings, frame=table.frame,
        width=0 if any(table.headings) else table.width,
        counters=_counters(listed, count),
        counts_unfiltered=_counts_unfiltered(run, listed, count),
        filters=[
            template.slot(name) for name, value in values.items()
            if words(value) and all(plain(value) in text for text in texts)
        ],
        required=[
            template.slot(name) for name, value in values.items()
            if len(texts) > 1 and all(value in row.cells for row in listed.records)
        ],
        page_size=len(tables.records(table)),
        followed_by=sorted(list_ends.signs(outside, last, values.values(), _SHIFT)),
    )  # fmt: skip
    twins = [
        other for other in screen.tables
        if other is not table and tables.is_like(listing, other)
        and tables.has_columns(listing, other)
    ]  # fmt: skip
    is_named = all(plain(other.caption) != plain(table.caption) for other in twins)
    if not is_named and any(other.headings == table.headings for other in twins):
        raise Unlearnable(
            "Its page has two lists with the same columns, and no caption tells them apart.",
            "Run the task on a page that shows only the list that is meant.",
        )
    has_own = is_named and (twins or table.caption not in screen.headings[:1])
    caption = template.loosen_numbers(to_template(table.caption, values)) if has_own else ""
    return listing.but(caption=caption, twins=bool(twins))


def _counters(listed: Listed, count: int) -> list[str]:
    """The words beside the number of its rows, where each of its pages states that number."""
    screen, table = listed.views[-1]
    outside = list_ends.around(screen, table)
    found = []
    for e in (e for e in list_ends.near(outside, table) if not e.is_control and count > 1):
        if wording.PAGE.search(e.name) or "/" in pagination.in_signs(e.name):
            continue
        for hit in re.finditer(list_ends.COUNT, e.name):
            after = re.match(r" ?[^\W\d]+", e.name[hit.end() :])
            before = re.search(r"[^\W\d]+\W{1,3}$", e.name[: hit.start()])
            if int(re.sub(r"\D", "", hit[1])) == count and (after or before):
                lead = template.literal(before[0]) if before and not after else ""
                found.append(lead + template.slot(TOTAL) + (after[0] if after else ""))
    return sorted(set(found))


def _counts_unfiltered(run: Run, listed: Listed, count: int) -> bool:
    """Whether the 57 of "3 of 57" was there before the last input, when other rows were."""
    screen, table = listed.views[-1]
    shares = list_ends.shares(list_ends.around(screen, table))
    larger = {total for shown, total, _ in shares if shown == count < total}
    earlier = (step.screen for step in run.steps[: listed.start])
    return any(
        mentions(before.text, str(total)) and any(len(t.rows) > count for t in before.tables)
        for before in earlier
        for total in larger
    )


def _require_whole(run: Run, name: str, listed: Listed, listing: Listing) -> None:
    """Raise Unlearnable if the page showed that the list has more than the agent went through."""
    (screen, table), (final, last) = listed.views[0], listed.views[-1]
    outside, drawn = list_ends.around(final, last), len(tables.records(last))
    count, pages = len(run.outputs[name]), len(listed.turns) + 1
    totals = list_ends.totals(listing, outside, last, drawn)
    is_last = list_ends.is_last_page(outside, pages, drawn)
    was_tried = bool(listed.turns) and len(listed.views) > 1 and (
        [*map(tables.content, listed.views[-2][1].rows)] == [*map(tables.content, last.rows)]
    )  # fmt: skip
    is_short = drawn < len(tables.records(table))
    pager = list_ends.pager_of(outside, last, pages - 1, ())
    sign = None
    if list_ends.starts_later(list_ends.around(screen, table), len(tables.records(table))):
        sign = "it has earlier pages"
    elif totals - {count} or last.size > count + len(last.rows) - drawn + 1:
        sign = f"the page says that it has {max(totals - {count} or {last.size})}"
    elif pager and not (is_last or was_tried or is_short):
        sign = f"{pager} leads on"
    elif is_last is False or list_ends.undrawn(final, last):
        sign = "it goes on"
    if sign := sign or list_ends.says_cut(outside, last, count):
        raise Unlearnable(
            f"Its output {name} has {count} rows, which are only a part of the list: {sign}.",
            "Have the agent go through the list to its end, and report every row.",
        )


def _require_no_choice(run: Run, name: str, listed: Listed, values: Values) -> None:
    """Raise Unlearnable if the task chooses among rows, and by chance every row was chosen."""
    screen, table = listed.views[0]
    steps = run.steps[: listed.start]
    entries = (text for s in steps for text in (s.value, s.action.text, s.action.url))
    pressed = (" ".join([s.target.title, s.screen.record(s.target)]) for s in steps if s.target)
    held = (e.title if e.checked or e.current else e.value for e in screen.controls if not e.row)
    titles = _without_list(screen, table).headings
    shown = [screen.url, screen.title, table.caption, *titles, *pressed, *held]
    said = "\n".join([*shown, *filter(None, entries)])
    used = f" {plain(unquote_plus(said))} "
    wording_only = TaskWords(run, values).wording
    constants = {text for text in listed.records[0].cells if not re.search(r"\d", text)}
    constants = {t for t in constants if all(t in row.cells for row in listed.records)}
    choosing = [text for text in constants if mentions(plain(wording_only), plain(text))]
    choosing += re.findall(r"\d+", wording_only)
    choosing += [
        value for name, value in values.items()
        if words(value) and not template.names(to_template(said, {name: value}))
        and f"{name}.0" not in values
    ]  # fmt: skip
    ranks = says(wording.RANKED, wording_only)
    if ranks and not any(mentions(plain(h), plain(ranks[0])) for h in table.headings):
        choosing.append(ranks[0])
    if unused := next((text for text in choosing if f" {plain(text)} " not in used), None):
        raise Unlearnable(
            f"Its task says {quote(unused)}, and nothing on the page chose the rows of {name} by "
            "that. A skill would give all that are listed.",
            WHOLE_LIST,
        )


def with_empty_texts(skill: Skill, source: Run, run: Run, values: Values) -> Skill:
    """The skill, knowing what the page said in a passing run whose list was empty."""

    def texts(screen: Screen) -> list[str]:
        shown = (e for e in screen.shown if e.landmark != "navigation" and not e.is_error)
        return [e.name for e in shown if not e.is_control]

    def as_template(text: str) -> str:
        return to_template(text, without_secrets(values))

    usual = texts(source.final)
    new = [
        said for said in map(as_template, texts(run.final))
        if words(template.show(template.forget(said)))
        and not any(template.matches(template.forget(said), text, {}) for text in usual)
    ]  # fmt: skip
    new = [text for text in new if list_ends.denies(text)] or new

    def taught(step: SkillStep) -> SkillStep:
        if step.rows is None or run.outputs.get(step.output) != [] or len(new) != 1:
            return step
        return step.but(rows=step.rows.but(empty=sorted({*step.rows.empty, *new})))

    return skill.but(steps=[*map(taught, skill.steps)])


def common_listing(a: Listing, b: Listing) -> Listing | None:
    """What two runs confirm of one list. None if they read other columns."""
    if [(c.name, c.heading) for c in a.columns] != [(c.name, c.heading) for c in b.columns]:
        return None
    return a.but(
        columns=[_common_column(x, y) for x, y in zip(a.columns, b.columns, strict=True)],
        caption=a.caption if a.twins or a.caption == b.caption else "",
        counters=_shared(a.counters, b.counters) if b.page_size > 1 else a.counters,
        counts_unfiltered=a.counts_unfiltered or b.counts_unfiltered,
        filters=_shared(a.filters, b.filters),
        required=[text for text in a.required if text in b.filters],
        page_size=max(a.page_size, b.page_size),
        followed_by=sorted({*a.followed_by, *b.followed_by}),
    )


def _common_column(a: Column, b: Column) -> Column:
    if (a.part, a.position, a.form) != (b.part, b.position, b.form):
        return a
    bare = [template.slot(VALUE)]
    around = sorted({*(a.around or bare), *(b.around or bare)})
    return a.but(
        optional=a.optional or b.optional, digits=a.digits and b.digits, mark=a.mark or b.mark,
        blanks=sorted({*a.blanks, *b.blanks}), null=a.null or b.null,
        around=around if a.form in ("numeral", "number") and around != bare else a.around,
    )  # fmt: skip


def _shared(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [text for text in ours if text in theirs]
