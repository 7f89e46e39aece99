"""Which value on a run's screens a task's condition speaks of."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from evoskill.language import conditions, wording
from evoskill.learning.compiler.roles import with_roles
from evoskill.learning.errors import Unlearnable
from evoskill.model import template
from evoskill.model.comparison import as_quantity, unit_of
from evoskill.model.screen import MESSAGE_ROLES, Element
from evoskill.model.stated_condition import StatedTest
from evoskill.model.template import Values
from evoskill.model.text import is_telling, mentions, plain, quote, words
from evoskill.model.trajectory import Run, Step

REMEDY = (
    "Word the condition with the value's column heading or caption, as in \"if its Amount is under "
    '500", on a page that shows it for the record; or decide in your own code, and give each side '
    "a task with no condition."
)
_INLINE = re.compile(r"([^\d:：]{1,40}?(?:[:：] ?| (?=[-$€£¥₹]*\d)))(.+)")
_UNNAMED = 100  # the distance of a caption that the task does not name: any other is closer


@dataclass(frozen=True)
class ShownValue:
    """A captioned value, on the screen before step `at`."""

    at: int
    element: Element
    caption: str
    text: str
    lead: str = ""
    """What stands before the value in the element's own text: "Amount: "."""
    listed: bool = False
    """It is in one row of a list, which must be found by the task's values."""


def first_commit(run: Run) -> int | None:
    """The index of the first step that wrote, other than to log in or to search."""

    def commits(step: Step) -> bool:
        searches = step.target and wording.SEARCH.search(step.target.name)
        return bool(step.sent) and not (searches or step.screen.is_login)

    steps = with_roles(run, run.task.to_task().values).steps
    return next((step.index for step in steps if commits(step)), None)


def compared_value(
    run: Run, test: StatedTest, values: Values, known: Collection[str] = ()
) -> ShownValue:
    """The one value before the run's first write that the test means, or Unlearnable.

    `known` are the captions that other runs have settled, for a test that names none.
    """
    commit = first_commit(run)
    steps = run.steps if commit is None else run.steps[: commit + 1]
    thresholds = {name for bound in test.bounds for name in template.names(bound)}
    own = {n: v for n, v in values.items() if n in test.owners or not test.owners}
    names = [value for name, value in own.items() if value and name not in thresholds]
    wanted = template.show(test.bounds[0], values)

    def best(shown: Iterable[ShownValue]) -> list[ShownValue]:
        ranked = [
            (distance, value)
            for value in shown
            if value.text not in names
            and (distance := _distance(test, value, wanted, known)) is not None
        ]
        least = min((distance for distance, _ in ranked), default=0)
        return [value for distance, value in ranked if distance == least]

    picks = [step for step in steps if _picks(step, values.values())]
    found = best(
        [*_in_picked_rows(picks, names), *_on_its_page(steps, picks, values, test, names)]
    ) or best(_in_named_rows(steps, names))
    subject = quote(" ".join(sorted(test.subject)) or "it")
    if not found:
        raise Unlearnable(
            f"No screen before its write shows, for this record, a value called {subject}.", REMEDY
        )
    places = {(value.at, value.element.ref) for value in found}
    texts = {as_quantity(value.text) or value.text for value in found}
    rows = {value.element.row for value in found if value.element.column}
    twice = len(places) > len({at for at, _ in places})
    if len(texts) > 1 or twice or (len(rows) > 1 and _several_records(picks, names)):
        raise Unlearnable(f"More than one value on its screens may be {subject}.", REMEDY)
    return found[0]


def _distance(
    test: StatedTest, value: ShownValue, wanted: str, known: Collection[str]
) -> int | None:
    """How many words set the caption apart from the test's subject. None if it is another thing."""
    shown, limit = as_quantity(value.text), as_quantity(wanted)
    subject, nouns = _stems(test.subject), _stems(test.nouns)
    said = words(value.caption.replace("(", " "))  # "(000)" is no count
    if not conditions.magnitudes().isdisjoint(said):
        return None
    caption = _stems(said) - conditions.filler()
    spare = nouns | {shown.unit if shown else ""}
    if subject & caption:
        extra = caption - subject - conditions.currencies().keys()
        if subject - caption <= spare and extra <= nouns | conditions.caption_filler():
            return len(subject - caption) + len(extra)
    if not subject <= nouns:
        return None
    # "If it is overdue" and "if it is over $500" name no caption, so the value itself must show.
    same_money = shown and limit and limit.unit and shown.unit == limit.unit
    same_text = test.operator == "=" and not limit and value.text.casefold() == wanted.casefold()
    return _UNNAMED if same_money or same_text or value.caption in known else None


def _stems(said: Collection[str]) -> set[str]:
    return {unit_of(word) for word in said}


def _says(text: str, names: Collection[str]) -> bool:
    return any(text == name or (is_telling(name) and mentions(text, name)) for name in names)


def _picks(step: Step, names: Collection[str]) -> bool:
    """Whether the step acts on one record of a list, which the task names."""
    target, screen = step.target, step.screen
    if target is None or not any(_says(cell.text, names) for cell in screen.cells(target)):
        return False
    twins = any(e.title == target.title and e.row != target.row for e in screen.controls)
    return _is_headed(target) or twins or _says(target.title, names)


def _several_records(picks: list[Step], names: Collection[str]) -> bool:
    named = {
        frozenset(n for n in names for c in s.screen.cells(s.target) if _says(c.text, [n]))
        for s in picks
        if s.target
    }
    return len(named) > 1


def _is_headed(element: Element) -> bool:
    return element.column[:1] not in ("", "#")


def _in_picked_rows(picks: list[Step], names: Collection[str]) -> Iterator[ShownValue]:
    entered: set[str] = set()
    for step in picks:
        assert step.target is not None
        if any(_says(cell.text, names) for cell in step.screen.cells(step.target)):
            for value in _captioned(step):
                if value.element.row == step.target.row and value.element.ref not in entered:
                    yield replace(value, listed=True)
        entered.add(step.target.ref)


def _in_named_rows(steps: list[Step], names: Collection[str]) -> Iterator[ShownValue]:
    """Those of a row that the run only looked at, on the last screen that had it."""
    for step in reversed(steps):
        rows = [key for key, row in step.screen.rows.items() if any(c.text in names for c in row)]
        shown = [v for v in _captioned(step) if v.element.row in rows and _is_headed(v.element)]
        if shown:
            yield from (replace(value, listed=True) for value in shown if len(rows) == 1)
            return


def _on_its_page(
    steps: list[Step], picks: list[Step], values: Values, test: StatedTest, names: Collection[str]
) -> Iterator[ShownValue]:
    """The values outside lists, once the record has been chosen and before any is typed over."""

    def is_titled(step: Step) -> bool:
        """The heading of a card that is picked from a list is not the page's."""
        card = step.target.row if step.target and step in picks else None
        headings = (e.name for e in step.screen.shown if e.role == "heading" and e.row != card)
        return any(_says(heading, names) for heading in headings)

    def may_choose(step: Step) -> bool:
        """A customer that is chosen in a form brings its own balance."""
        entered = [
            step.value or "",
            step.action.text or "",
            step.target.name if step.target else "",
        ]
        is_it = step.target and _stems(words(step.target.title)) & _stems(test.subject - test.nouns)
        return not is_it and any(_says(text, values.values()) for text in entered)

    choices = [s for s in steps if not is_titled(s) and (s in picks or may_choose(s))]
    start = max((step.index + 1 for step in choices), default=0)
    touched: set[str] = set()
    for step in steps[start:]:
        if is_titled(step) or not test.owners or choices:
            for value in _captioned(step):
                if not _is_headed(value.element) and value.element.ref not in touched:
                    yield value
        touched |= {step.target.ref} if step.target and step.target.input else set()


def _captioned(step: Step) -> Iterator[ShownValue]:
    """Each value of the step's screen that has a column heading or a caption."""
    shown = step.screen.shown
    for before, e in zip([None, *shown], shown, strict=False):
        text = e.value if e.input else e.name
        is_value = e.input or e.role in ("text", "heading", "link", "clickable", *MESSAGE_ROLES)
        if not text or not is_value or e.input == "password" or e.landmark == "navigation":
            continue
        if _is_headed(e):
            if plain(text) != plain(e.column):
                yield ShownValue(step.index, e, e.column, text)
        elif e.input:
            yield ShownValue(step.index, e, e.title, text)
        elif not e.is_control:
            # Where each tile has its figure above its caption, the text before is the last tile's.
            astray = before and before.name == e.label and before.row and before.row != e.row
            if inline := _INLINE.fullmatch(text):
                yield ShownValue(step.index, e, inline[1], inline[2], lead=inline[1])
            if e.label and not astray and ":" not in text and not re.search(r"\d", e.label):
                yield ShownValue(step.index, e, e.label, text)
