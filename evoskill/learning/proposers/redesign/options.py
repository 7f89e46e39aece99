"""What may stand for an old step on a redesigned screen, and how promising each way is."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from evoskill.learning.proposers.redesign.matching import (
    LEAST,
    SURE,
    TargetMatcher,
    fixed_words,
    path_similarity,
)
from evoskill.learning.tasks.slots import to_template
from evoskill.model import template, wording
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ENTRIES, SkillStep
from evoskill.model.urls import origin_of, path_of, path_pattern

_CANDIDATES, _OPENERS, _LINKS = 4, 4, 2
_WORTH_OPENING, _RELATED = 0.5, 0.5
_SITE_MENUS = ("navigation", "complementary")  # these mostly hold links to other pages
_EDIT = re.compile(r"\W*(?:edit|modify|change)\b|编辑|修改", re.I)
_NO_OPENER = (*wording.NEVER_UNASKED, wording.COSTLY, wording.RETREAT)


class StepOption(NamedTuple):
    name: str
    """The same for another record."""
    promise: float
    step: SkillStep | None = None
    """None leaves the old step out."""
    element: Element | None = None
    reveals: float | None = None
    """Given where it only opens something: the promise that a way found in there must have."""


class StepOptions:
    """After something was opened, `known` has the refs that were in sight before."""

    def __init__(self, sought: TargetMatcher, screen: Screen, known: Collection[str] = ()) -> None:
        self._sought, self._screen, self._known = sought, screen, known
        self._new = [e for e in screen.controls if e.ref not in known and not e.disabled]

    def on_screen(self, *, of_record: bool = True) -> Iterator[StepOption]:
        """Each likely element: as it is, or through whatever may hide it."""
        sought = self._sought
        candidates = sought.candidates(self._screen, of_record=of_record)
        candidates = [(fit, e) for fit, e in candidates if e.ref not in self._known]
        for fit, e in candidates[:_CANDIDATES]:
            step = sought.step_on(e)
            if not e.hidden or e.input in ("select", "file"):
                yield StepOption(self._name("use", e), fit - 0.1 * e.hidden, step, e)
            elif fit >= _WORTH_OPENING:
                # A row shows its controls to the pointer, which a step moves there by itself.
                hovers = bool(e.column or sought.step.hover)
                yield StepOption(self._name("use", e), fit - (0.1 if hovers else 0.45), step, e)
                for rank, opener in enumerate(self._openers_of(e)):
                    yield self._opening(opener, fit - 0.05 - 0.1 * rank, min(fit - 0.2, SURE))

    def _openers_of(self, hidden: Element) -> list[Element]:
        """A menu's button comes just before its items, and a tab names its panel."""
        place = {e.ref: i for i, e in enumerate(self._screen.elements)}

        def nearness(e: Element) -> float:
            between = self._screen.elements[place[e.ref] + 1 : place[hidden.ref]]
            distance = sum(not other.hidden and other.is_control for other in between)
            near = 1 / (1 + distance / 3) if place[e.ref] < place[hidden.ref] else 0
            declared = e.expanded is False or e.role == "tab"
            named = self._sought.alike(fixed_words(hidden.section), fixed_words(e.title))
            together = (e.layer, e.landmark) == (hidden.layer, hidden.landmark)
            return near + 0.4 * declared + 0.5 * named + 0.4 * together

        return sorted(filter(self._may_open, self._new), key=nearness, reverse=True)[:_OPENERS]

    def unopened(self) -> Iterator[StepOption]:
        """A menu or a tab may not draw its items until it is opened."""
        sought, target = self._sought, self._sought.target
        meant = ("more actions", sought.was, fixed_words(target.section))
        ways = []
        for e in filter(self._may_open, self._new):
            own = bool(e.column and target.parameters)
            closed = e.expanded is False or e.role == "tab"
            if own or (closed and not (target.column and target.parameters)):
                title = fixed_words(to_template(e.title, sought.values)) or e.look
                likeness = max(sought.alike(text, title) for text in meant)
                if likeness >= _RELATED or e.landmark not in _SITE_MENUS or target.href:
                    promise = 0.45 + 0.2 * likeness + 0.3 * own
                    ways.append(self._opening(e, promise, _WORTH_OPENING))
        yield from sorted(ways, key=lambda way: -way.promise)[:_OPENERS]

    def further(self) -> Iterator[StepOption]:
        """The target may lie a page further on, or its form behind an Edit button."""
        sought, screen, step = self._sought, self._screen, self._sought.step
        goal = sought.target.href or step.scene.path or ""
        here, ways = path_similarity(goal, screen.url, sought.values), []
        for e in filter(self._is_harmless, self._new):
            inside = e.href and origin_of(e.href) == origin_of(screen.url)
            gain = path_similarity(goal, e.href, sought.values) - here if inside else 0
            if step.kind in ENTRIES and _EDIT.match(e.title):
                gain = max(gain, 0) + 0.5
            if gain > 0:
                ways.append(self._opening(e, LEAST + 0.3 * gain, _WORTH_OPENING))
        yield from sorted(ways, key=lambda way: -way.promise)[:_LINKS]

    def _is_harmless(self, e: Element) -> bool:
        values = self._sought.values
        if e.column and not any(cell.text in values.values() for cell in self._screen.cells(e)):
            return False  # another record's
        said = fixed_words(to_template(e.title, values))
        enters = e.submits or e.input or e.checked is not None
        return not (enters or any(grave.search(said) for grave in _NO_OPENER))

    def _may_open(self, e: Element) -> bool:
        stays = not e.href or ("#" in e.href and path_of(e.href) == path_of(self._screen.url))
        closed = e.expanded is False or (e.expanded is None and not e.current and stays)
        return closed and self._is_harmless(e)

    def _opening(self, e: Element, promise: float, reveals: float) -> StepOption:
        return StepOption(self._name("open", e), promise, SkillStep(kind="click"), e, reveals)

    def _name(self, verb: str, e: Element) -> str:
        values, cells = self._sought.values, self._screen.cells(e)
        own = e.column and any(cell.text == e.title for cell in cells)
        title = "" if own else to_template(e.title, values)
        leads = e.href and path_pattern(e.href, values)
        return repr((verb, e.role, title, e.field, e.column, e.look, e.landmark, leads))


def shortcuts(
    screen: Screen, coming: Sequence[TargetMatcher], *, typed: bool
) -> Iterator[StepOption]:
    """Leaving out the first of the `coming` steps: best where a later one's target is there."""
    first, *later = coming
    step = first.step
    if typed and step.kind == "click" and not first.target.parameters:
        yield StepOption("Enter", LEAST, SkillStep(kind="press", value="Enter"))
    searches = step.kind == "fill" and not step.read_back and template.names(step.value)
    if searches and any(searches <= other.target.parameters for other in later):
        yield StepOption("skip", LEAST)
    if not _only_leads_on(first):
        return
    promise = LEAST + 0.01
    for distance, other in enumerate(later[:3]):
        for fit, e in other.candidates(screen)[:1]:
            there = 0.9 if not e.hidden else 0.45 if first.was else 0.75
            promise = max(promise, there * (fit >= SURE) - 0.1 * distance)
        if not _only_leads_on(other):
            break
    yield StepOption("skip", promise)


def _only_leads_on(sought: TargetMatcher) -> bool:
    step = sought.step
    idle = not (step.writes or step.downloads or step.risk.rank or sought.target.parameters)
    return idle and step.kind in ("click", "hover", "scroll", "press")
