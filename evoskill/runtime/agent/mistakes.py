"""Recognising an agent's mistake from what it says that it means, and from the screen.

Nothing here knows an application, and nothing acts. A rule takes effect only through a lifted
lesson that the gate has admitted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from evoskill.language import wording
from evoskill.model.action import Action
from evoskill.model.requests.names import says_change
from evoskill.model.screen import TOGGLE_ROLES, Element, Screen
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import is_telling, mentions, plain, quoted, words
from evoskill.model.trajectory import Step
from evoskill.runtime.locate import pagination, scenes
from evoskill.runtime.locate.match import find, same_effect

_AIMED = ("click", "hover", "fill", "select", "check")
_MIN_OTHER_ROWS = 2  # of a list that is no table
_ALIGNED = 3  # pixels


@dataclass(frozen=True)
class Attempt:
    """An action that an agent is about to take, and the control that it would land on."""

    task: Task
    earlier: Sequence[Step]
    screen: Screen
    action: Action
    hit: Element | None

    @property
    def is_aimed(self) -> bool:
        """Whether the agent chose a target, and said which."""
        return self.action.kind in _AIMED and bool(self.action.intent) and self.hit is not None

    @cached_property
    def record(self) -> list[str]:
        """The task's values by which the intent names a row."""
        task, intent = self.task, self.action.intent
        given = {*task.values.values(), *(q for t in (task.text, *task.steps) for q in quoted(t))}
        named = [v for v in given if is_telling(v) and mentions(intent, v)]
        named = [v for v in named if not any(v != other and v in other for other in named)]
        return sorted(v for v in named if v != self.action.text and not self._is_label(v))

    def _is_label(self, value: str) -> bool:
        """As "Edit" is, which every row has, or the name of a button beside the list."""
        called = [e for e in self.screen.named(value) if not e.hidden]
        if self.hit and self.hit.column and any(not e.column for e in called):
            return True
        return len({e.row for e in called}) > _MIN_OTHER_ROWS

    @cached_property
    def meant(self) -> set[str]:
        """The words with which the intent names a control."""
        return self.own_words(wording.IN_ROW.sub(" ", self.action.intent))

    @property
    def says_row(self) -> bool:
        """Whether the intent gives the record as the row to act in, and not as a value to enter."""
        found = wording.IN_ROW.search(self.action.intent)
        after = plain(self.action.intent[found.end() :]) if found else ""
        return any(after.startswith(plain(value)) for value in self.record)

    def share(self, control: Element) -> float:
        """How much of the control's name the intent says. Nothing, if it says more than that."""
        own = self.own_words(control.caption)
        return len(self.meant) / len(own) if own and self.meant <= own else 0

    def own_words(self, text: str) -> set[str]:
        of_record = {word for value in self.record for word in words(value)}
        return set(words(text)) - of_record - wording.filler(self.screen.language)

    def suits(self, control: Element) -> bool:
        """Whether the action can be taken on it."""
        if control.disabled or not control.is_control:
            return False
        return {
            "fill": control.takes_text and not control.readonly,
            "select": control.input == "select",
            "check": control.role in TOGGLE_ROLES,
        }.get(self.action.kind, True)


# Another record


def is_other_record(attempt: Attempt) -> bool:
    """Whether the intent names a record, and the action lands in a list's row of another."""
    screen, hit = attempt.screen, attempt.hit
    if not (attempt.is_aimed and hit and attempt.record and _is_listed(screen, hit)):
        return False
    # "Move it to Closed" names a value that another row may have already.
    says_no_more = attempt.meant <= attempt.own_words(hit.caption)
    if not (attempt.says_row or says_no_more) or _is_named_too(attempt, hit):
        return False
    rows = rows_of(attempt.record, screen, hit)
    holding = {c.column for c in screen.cells(hit) if _has_any(c.text, attempt.record)}
    if not (holding or _has_any(hit.title, attempt.record)):
        return hit.row not in rows
    # "Acme Two" is not Acme's row if the same column has Acme itself.
    exact = {c.column for row in rows for c in screen.rows.get(row, []) if c.text in attempt.record}
    return hit.row not in rows and not holding.isdisjoint(exact)


def _has_any(text: str, values: Sequence[str]) -> bool:
    return any(mentions(text, value) for value in values)


def _is_named_too(attempt: Attempt, hit: Element) -> bool:
    """Whether the task or the intent names the row that is hit, as "Copy Bolt for Acme" does."""
    screen, rest = attempt.screen, f"{attempt.task.text}\n{attempt.action.intent}"
    for value in attempt.record:
        rest = rest.replace(value, " ")
    others = {cell.text for row, cells in screen.rows.items() if row != hit.row for cell in cells}
    own = (cell.text for cell in screen.cells(hit) if is_telling(cell.text))
    return any(mentions(rest, text) for text in own if text not in others)


def _is_listed(screen: Screen, e: Element) -> bool:
    """Whether it is in a record's row, unlike a heading, a pager, a menu or a form's line."""
    if not e.row or e.landmark == "navigation" or e.role in pagination.CHOICES:
        return False
    if e.column:
        cells = screen.cells(e)
        is_heading = 2 * sum(plain(c.text) == plain(c.column) for c in cells) > len(cells)
        return not is_heading and not pagination.is_pager(screen, e)
    beneath = {
        other.row
        for other in screen.shown
        if other.role == e.role and abs(other.box.x - e.box.x) < _ALIGNED
        and (other.layer, other.section) == (e.layer, e.section)
    }  # fmt: skip
    return not e.input and len(beneath - {"", e.row}) >= _MIN_OTHER_ROWS


def rows_of(record: Sequence[str], screen: Screen, like: Element) -> list[str]:
    """The rows, of a list such as `like` is in, that have each value as a whole cell or name."""
    listed: dict[str, set[str]] = {}
    for e in screen.shown:
        if e.row and (bool(e.column), e.dialog) == (bool(like.column), like.dialog):
            listed.setdefault(e.row, {cell.text for cell in screen.cells(e)}).add(e.name)
    return [row for row, texts in listed.items() if texts.issuperset(record)]


def control_in_row(attempt: Attempt, screen: Screen, row: str) -> Element | None:
    """That row's control which the intent names, or else the counterpart of the one hit."""
    hit = attempt.hit
    assert hit is not None
    own = [e for e in screen.elements if e.row == row]
    fitting = [e for e in own if attempt.suits(e)]
    if named := _best_named(attempt, fitting):
        return named
    by_record = [e for e in fitting if e.title in attempt.record and not e.hidden]
    if by_record and not attempt.meant:
        return _only(by_record)
    is_data = any(mentions(hit.title, cell.text) for cell in attempt.screen.cells(hit))
    alike = [e for e in own if (e.role, e.column, e.input) == (hit.role, hit.column, hit.input)]
    same = [e for e in alike if (plain(e.title), e.icon) == (plain(hit.title), hit.icon)]
    if is_data and not same:  # its name is the record's own
        shown = [e for e in alike if not e.hidden]
        same = [e for e in shown if e.title in attempt.record] or shown
    return _only(same)


def _best_named(attempt: Attempt, controls: Sequence[Element]) -> Element | None:
    shares = {e.ref: attempt.share(e) for e in controls}
    best = max(shares.values(), default=0)
    named = [e for e in controls if shares[e.ref] == best > 0.5]
    return _only([e for e in named if not e.hidden] or named)


def _only(controls: Sequence[Element]) -> Element | None:
    """The first, if they all do the same."""
    is_one = controls and all(same_effect(controls[0], other) for other in controls[1:])
    return controls[0] if is_one else None


# Another control


def named_control(attempt: Attempt) -> Element | None:
    """The one control that the intent names, if the action lands on something else."""
    screen, hit = attempt.screen, attempt.hit
    if not (attempt.is_aimed and hit):
        return None
    if attempt.record and hit.row in rows_of(attempt.record, screen, hit):
        in_row = [e for e in screen.elements if e.row == hit.row and attempt.suits(e)]
        # What opens a menu, or is only hovered over, may be the way to the control.
        leads_there = hit.expanded is not None or attempt.action.kind == "hover"
        return None if leads_there or attempt.share(hit) else _best_named(attempt, in_row)
    filler = wording.filler(screen.language)
    meant = set(words(attempt.action.intent)) - filler

    def names(e: Element) -> list[set[str]]:
        texts = (e.name, e.label, e.caption, "" if e.input else e.value)
        return [set(words(text)) - filler for text in texts if text]

    if not meant or meant in names(hit) or (hit.is_control and not hit.caption):
        return None
    in_dialog = any(e.dialog for e in screen.controls)
    within_reach = [e for e in screen.controls if attempt.suits(e) and bool(e.dialog) == in_dialog]
    named = [e for e in within_reach if meant in names(e)]
    if not named and all(meant.isdisjoint(name) for name in names(hit)):
        # "Total" for "Total with tax" is fair. "Save" for "Save as template" is not.
        asked = f"{plain(attempt.action.intent)} "
        named = [e for e in within_reach if plain(e.caption).startswith(asked) and _is_harmless(e)]
    if any(meant < name for name in names(hit)):  # "Delete" may be short for "Delete line"
        named = [e for e in named if not (hit.column or wording.IRREVERSIBLE.search(e.caption))]
    if hit.expanded is False and not any(meant.isdisjoint(name) for name in names(hit)):
        return None  # a menu of a like name may hold it
    return _only([e for e in named if not e.column or plain(e.column) == plain(e.title) or e.input])


def _is_harmless(control: Element) -> bool:
    return not control.submits and not control.input and not says_change(control.caption)


def namesake(attempt: Attempt) -> Element | None:
    """For a click that can do nothing of use, the one other control of the same name."""
    hit, action = attempt.hit, attempt.action
    if not (attempt.is_aimed and hit and action.kind == "click"):
        return None
    is_plain_field = hit.role == "textbox" and hit.takes_text and not hit.readonly
    if not attempt.meant or not (hit.expanded or (is_plain_field and _has_entered_all(attempt))):
        return None
    names = {plain(text): attempt.own_words(text) for text in (hit.name, hit.label) if text}
    called = {name for name, own in names.items() if own and own <= attempt.meant}
    others = [
        e for e in attempt.screen.controls
        if e.ref != hit.ref and not (e.input or e.covered or e.disabled or says_change(e.name))
    ]  # fmt: skip
    same = [e for e in others if names.get(plain(e.name)) == attempt.meant]
    # A field's caption may be short for the column that it filters, and to sort does no harm.
    headings = (e for e in others if plain(e.name) == plain(e.column) and not hit.expanded)
    return _only(same or [e for e in headings if any(mentions(plain(e.name), c) for c in called)])


def _has_entered_all(attempt: Attempt) -> bool:
    """If not, the click may be meant to give the field the focus."""
    task, done = attempt.task, [step for step in attempt.earlier if not step.error]
    used = {step.action.text for step in done} | {s.target.title for s in done if s.target}
    values = {*task.values.values(), *quoted(task.text)}
    types_blindly = any(step.action.kind == "type" for step in done)
    return bool(values) and values <= used and not (types_blindly or task.secrets)


def lesson_control(attempt: Attempt, lesson: Skill) -> Element | None:
    """The control that a lesson has in place of the one hit, if this screen has them both."""
    trigger, right, screen = lesson.trigger, lesson.steps[0].target, attempt.screen
    if not (attempt.is_aimed and attempt.hit and trigger and trigger.hit and right):
        return None
    if trigger.action not in ("", attempt.action.kind):
        return None
    if not scenes.text_matches(trigger.intent, attempt.action.intent, {}):
        return None
    wrong, match = find(trigger.hit, screen, {}, strict=True), find(right, screen, {}, strict=True)
    is_repeat = wrong.state == "found" and wrong.element and wrong.element.ref == attempt.hit.ref
    control = match.element if is_repeat and match.state == "found" else None
    return (
        control if control and control.ref != attempt.hit.ref and attempt.suits(control) else None
    )


def meant_control(attempt: Attempt, lesson: Skill) -> Element | None:
    """What the lesson has the action land on instead, if that is on this screen."""
    match lesson.trigger and lesson.trigger.symptom:
        case "other control":
            return named_control(attempt)
        case "idle click":
            return namesake(attempt)
        case "same control":
            return lesson_control(attempt, lesson)
    return None


# Too early


def leaves_search(attempt: Attempt) -> bool:
    """Whether a click in a list's row takes the focus from the search that has just narrowed it.

    The browser reports an entry as changed only then, so the page may draw the list once more.
    """
    screen, hit, field = attempt.screen, attempt.hit, attempt.screen.focus
    last = next((s for s in reversed(attempt.earlier) if s.action.kind != "wait"), None)
    if not (attempt.action.kind in ("click", "check") and hit and field and last and last.target):
        return False
    is_entry = last.action.kind in ("fill", "type") and last.target.ref == field.ref
    # In a field with suggestions, Tab may choose one. A link's page outlasts any redrawing.
    is_plain = field.role != "combobox" and not field.expanded and hit.role != "link"
    if not (is_entry and is_plain and _searches(field) and _is_listed(screen, hit)):
        return False
    return listed(screen) != listed(last.screen)


def redrawn(control: Element, before: Screen, screen: Screen) -> Element | None:
    """The one control that is the same as this, in a row that says the same."""

    def identity(e: Element, on: Screen) -> object:
        return e.role, e.title, e.icon, e.column, e.checked, on.cells(e)

    same = [e for e in screen.controls if identity(e, screen) == identity(control, before)]
    if kept := next((e for e in same if e.ref == control.ref), None):
        return kept
    return same[0] if len(same) == 1 else None


def is_unanswered(step: Step, after: Screen) -> bool:
    """Whether an input has brought no control, or a search has left the list as it was."""
    before, target = step.screen, step.target
    if step.error or step.sent or step.downloads or step.dialogs or target is None:
        return False
    if after.url.partition("#")[0] != before.url.partition("#")[0] or not target.is_control:
        return False
    brought_none = {e.ref for e in before.controls} >= {e.ref for e in after.controls}
    if not (target.input or target.checked is not None or target.role == "option"):
        return step.action.kind in ("click", "hover") and brought_none
    if target.column and target.checked is not None:  # a ticked row brings a bar of actions
        return brought_none
    is_sent_later = any(e.submits and e.form == target.form for e in after.controls)
    return _searches(target) and not is_sent_later and listed(after) == listed(before) != []


def _searches(field: Element) -> bool:
    return "search" in (field.input, field.landmark) or bool(wording.SEARCH.search(field.title))


def listed(screen: Screen) -> list[object]:
    """The cells of the screen's tables."""
    return [cells for cells in screen.rows.values() if any(c.column[:1] != "#" for c in cells)]
