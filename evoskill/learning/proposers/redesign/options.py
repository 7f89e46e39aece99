"""The options for an old step on a redesigned screen: use an element, open something, or skip."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from evoskill.language import wording
from evoskill.learning.proposers.redesign.matching import (
    MIN_SCORE,
    SURE_SCORE,
    TargetMatcher,
    fixed_words,
    path_similarity,
)
from evoskill.learning.tasks.slots import to_template
from evoskill.model import template
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ENTRIES, SkillStep
from evoskill.model.urls import origin_of, path_of, path_pattern

_MAX_CANDIDATES, _MAX_OPENERS, _MAX_LINKS, _LOOK_AHEAD = 4, 4, 2, 3
_WORTH_OPENING = 0.5  # the score that a hidden element needs before anything is opened for it
_RELATED = 0.5  # the similarity that a site menu's name needs to the old target's
# Taken off the score of a hidden element.
_PENALTIES = {
    "hidden_input": 0.1,  # a native list or file field works while it is hidden
    "needs_hover": 0.1,
    "used_unopened": 0.45,
    "needs_opening": 0.05,
    "per_opener_rank": 0.1,
    "once_opened": 0.2,  # how much lower it may score when it is in sight
}
# How likely a control is to open a given hidden element. Standing just before it counts 1.
_OPENER = {"expandable": 0.4, "names_section": 0.5, "same_area": 0.4}
_HALF_DISTANCE = 3  # with this many controls between them, standing before it counts half
# The score of opening a menu whose items are not known yet.
_UNOPENED = {"base": 0.45, "similarity": 0.2, "in_record_row": 0.3}
# The score of a link is LEAST, plus a share of how much closer it leads to the old path.
_LINK_SHARE, _EDIT_GAIN = 0.3, 0.5
# The score of skipping a step, mostly by the state of a later step's target.
_SKIP = {
    "base": MIN_SCORE + 0.01,
    "later_shown": 0.9,
    "later_hidden": 0.45,
    "later_hidden_after_unnamed": 0.75,
    "per_step": -0.1,
}
_SITE_MENUS = ("navigation", "complementary")  # these mostly hold links to other pages
_NO_OPENER = (*wording.NEVER_UNASKED, wording.COSTLY, wording.RETREAT)


class StepOption(NamedTuple):
    """One thing to try for an old step, with its score."""

    name: str
    """Identifies the option, and stays the same for another record."""
    score: float
    step: SkillStep | None = None
    """None leaves the old step out."""
    element: Element | None = None
    reveals: float | None = None
    """Set if it only opens something: the score that an option found in there must reach."""

    @property
    def is_sure(self) -> bool:
        """Whether to take it before the screen has settled: what is hidden may be fading in."""
        for_hidden = self.reveals is not None or (self.element and self.element.hidden)
        return self.score >= SURE_SCORE and not for_hidden


class StepOptions:
    """Lists the options for one old step on one screen.

    After something was opened, `known` has the refs that were in sight before, which are left out.
    """

    def __init__(self, matcher: TargetMatcher, screen: Screen, known: Collection[str] = ()) -> None:
        self._matcher, self._screen, self._known = matcher, screen, known
        self._new = [e for e in screen.controls if e.ref not in known and not e.disabled]

    def on_screen(self, *, of_record: bool = True) -> Iterator[StepOption]:
        """Use each likely element. For a hidden one, also open each control that may reveal it."""
        matcher = self._matcher
        candidates = matcher.candidates(self._screen, of_record=of_record)
        candidates = [(score, e) for score, e in candidates if e.ref not in self._known]
        for score, e in candidates[:_MAX_CANDIDATES]:
            name, step = self._name("use", e), matcher.step_on(e)
            if not e.hidden:
                yield StepOption(name, score, step, e)
            elif e.input in ("select", "file"):
                yield StepOption(name, score - _PENALTIES["hidden_input"], step, e)
            elif score >= _WORTH_OPENING:
                # A row may show its controls on hover, and a step hovers by itself.
                hovers = e.column or matcher.step.hover
                penalty = _PENALTIES["needs_hover" if hovers else "used_unopened"]
                yield StepOption(name, score - penalty, step, e)
                best = score - _PENALTIES["needs_opening"]
                reveals = min(score - _PENALTIES["once_opened"], SURE_SCORE)
                for rank, opener in enumerate(self._openers_of(e)):
                    ranked = best - _PENALTIES["per_opener_rank"] * rank
                    yield self._opening(opener, ranked, reveals)

    def _openers_of(self, hidden: Element) -> list[Element]:
        """The controls likeliest to reveal `hidden`: a button just before it, or its tab."""
        index = {e.ref: i for i, e in enumerate(self._screen.elements)}

        def opener_score(e: Element) -> float:
            between = self._screen.elements[index[e.ref] + 1 : index[hidden.ref]]
            distance = sum(not other.hidden and other.is_control for other in between)
            near = 1 / (1 + distance / _HALF_DISTANCE) if index[e.ref] < index[hidden.ref] else 0
            expandable = e.expanded is False or e.role == "tab"
            named = self._matcher.similarity(fixed_words(hidden.section), fixed_words(e.title))
            together = (e.layer, e.landmark) == (hidden.layer, hidden.landmark)
            return (
                near
                + _OPENER["expandable"] * expandable
                + _OPENER["names_section"] * named
                + _OPENER["same_area"] * together
            )

        openers = sorted(filter(self._may_open, self._new), key=opener_score, reverse=True)
        return openers[:_MAX_OPENERS]

    def unopened(self) -> Iterator[StepOption]:
        """Open a closed menu or tab, which may not draw its items until then."""
        matcher, target = self._matcher, self._matcher.target
        meant = ("more actions", matcher.old_name, fixed_words(target.section))
        options = []
        for e in filter(self._may_open, self._new):
            own = bool(e.column and target.parameters)
            closed = e.expanded is False or e.role == "tab"
            if own or (closed and not (target.column and target.parameters)):
                title = fixed_words(to_template(e.title, matcher.values)) or e.look
                similarity = max(matcher.similarity(text, title) for text in meant)
                if similarity >= _RELATED or e.landmark not in _SITE_MENUS or target.href:
                    score = (
                        _UNOPENED["base"]
                        + _UNOPENED["similarity"] * similarity
                        + _UNOPENED["in_record_row"] * own
                    )
                    options.append(self._opening(e, score, _WORTH_OPENING))
        yield from sorted(options, key=lambda option: -option.score)[:_MAX_OPENERS]

    def further(self) -> Iterator[StepOption]:
        """Follow a link towards the old path, or press an Edit button that may show the form."""
        matcher, screen, step = self._matcher, self._screen, self._matcher.step
        goal = matcher.target.href or step.scene.path or ""
        here, options = path_similarity(goal, screen.url, matcher.values), []
        for e in filter(self._is_harmless, self._new):
            inside = e.href and origin_of(e.href) == origin_of(screen.url)
            gain = path_similarity(goal, e.href, matcher.values) - here if inside else 0
            if step.kind in ENTRIES and wording.EDITS.match(e.title):
                gain = max(gain, 0) + _EDIT_GAIN
            if gain > 0:
                options.append(self._opening(e, MIN_SCORE + _LINK_SHARE * gain, _WORTH_OPENING))
        yield from sorted(options, key=lambda option: -option.score)[:_MAX_LINKS]

    def _is_harmless(self, e: Element) -> bool:
        """Whether a click on it can be tried: it enters nothing, and is not worded as a change."""
        values = self._matcher.values
        if e.column and not any(cell.text in values.values() for cell in self._screen.cells(e)):
            return False  # another record's
        name = fixed_words(to_template(e.title, values))
        enters = e.submits or e.input or e.checked is not None
        return not (enters or any(pattern.search(name) for pattern in _NO_OPENER))

    def _may_open(self, e: Element) -> bool:
        stays = not e.href or ("#" in e.href and path_of(e.href) == path_of(self._screen.url))
        closed = e.expanded is False or (e.expanded is None and not e.current and stays)
        return closed and self._is_harmless(e)

    def _opening(self, e: Element, score: float, reveals: float) -> StepOption:
        return StepOption(self._name("open", e), score, SkillStep(kind="click"), e, reveals)

    def _name(self, verb: str, e: Element) -> str:
        values, cells = self._matcher.values, self._screen.cells(e)
        own = e.column and any(cell.text == e.title for cell in cells)
        title = "" if own else to_template(e.title, values)
        leads = e.href and path_pattern(e.href, values)
        return repr((verb, e.role, title, e.field, e.column, e.look, e.landmark, leads))


def shortcuts(
    screen: Screen, coming: Sequence[TargetMatcher], *, typed: bool
) -> Iterator[StepOption]:
    """The options that replace the first of the `coming` steps with Enter, or skip it.

    Skipping scores best where a later step's target is already there. `typed` says that text has
    just been entered.
    """
    first, *later = coming
    step = first.step
    if typed and step.kind == "click" and not first.target.parameters:
        yield StepOption("Enter", MIN_SCORE, SkillStep(kind="press", value="Enter"))
    searches = step.kind == "fill" and not step.read_back and template.names(step.value)
    if searches and any(searches <= other.target.parameters for other in later):
        yield StepOption("skip", MIN_SCORE)
    if not _only_navigates(first):
        return
    score = _SKIP["base"]
    for distance, other in enumerate(later[:_LOOK_AHEAD]):
        for match_score, e in other.candidates(screen)[:1]:
            if match_score < SURE_SCORE:
                continue
            if e.hidden:
                there = _SKIP["later_hidden" if first.old_name else "later_hidden_after_unnamed"]
            else:
                there = _SKIP["later_shown"]
            score = max(score, there + _SKIP["per_step"] * distance)
        if not _only_navigates(other):
            break
    yield StepOption("skip", score)


def _only_navigates(matcher: TargetMatcher) -> bool:
    """Whether the step only leads to the next: it writes nothing and picks no record."""
    step = matcher.step
    idle = not (step.writes or step.downloads or step.risk.rank or matcher.target.parameters)
    return idle and step.kind in ("click", "hover", "scroll", "press")
