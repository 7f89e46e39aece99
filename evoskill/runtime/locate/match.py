"""Finding a recorded target on today's screen, or saying why not.

A candidate must first be the same thing: its role, name, record and any attribute that set it
apart from a look-alike when it was recorded. The other attributes only rank those that pass, and a
close second means no match.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import dist
from typing import Literal

from rapidfuzz import fuzz

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.looks import same_look, skeleton
from evoskill.model.screen import CANVAS, PROSE_ROLES, TOGGLE_ROLES, Cell, Element, Screen
from evoskill.model.spelling import as_ordinal
from evoskill.model.target import Attribute, Target
from evoskill.model.template import Values
from evoskill.model.text import overlap, plain, quote, words
from evoskill.model.trajectory import RunCode
from evoskill.model.urls import path_fits, query_of
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate.scenes import text_matches
from evoskill.runtime.locate.surroundings import neighbours, parent_of, place_of

# Scores run from 0 to 1.
THRESHOLD = 0.5  # the least score of a candidate
MARGIN = 0.03  # the least lead over the second best
_IDENTITY_SHARE, _POSITION_SHARE = 0.6, 0.02  # position is under the margin: it never decides
# How sure an element's identity is, where its wording is not the recorded one.
_SAME_WORDS = 0.85  # only filler words or their order differ
_REWORDED = 0.65  # a stable attribute agrees, or a field's label has one more word
_UNNAMED_BY_ATTRIBUTE = 0.9
_UNNAMED_BY_PLACE = 0.8
_REQUIRED_NEIGHBOURS = 0.75  # the share that must agree, where neighbours identify the target
_WEIGHTS: dict[Attribute, float] = {
    "test_id": 3, "field": 2, "href": 2, "section": 2, "column": 2, "dialog": 2, "look": 2,
    "landmark": 1.5, "role": 1.5, "dom_id": 1, "neighbours": 1.5,
}  # fmt: skip
_ROLE_FAMILIES = (
    {"button", "link", "clickable", "menuitem", "tab", "image"},
    {"option", "menuitem", "treeitem", "clickable", "text"},
    {"textbox", "combobox"},
    {"checkbox", "switch"},
    PROSE_ROLES,
)

_CODES: dict[str, RunCode] = {"absent": "not_found", "ambiguous": "ambiguous"}


@dataclass(frozen=True)
class Match:
    """The result of looking for a target. Unless it was found, `problem` says why not."""

    state: Literal["found", "absent", "ambiguous", "hidden", "disabled"]
    element: Element | None = None
    problem: SkillStopped | None = None


def find(
    target: Target, screen: Screen, values: Values, *, strict: bool = False, passed: int = 0
) -> Match:
    """The one element of the screen that is the target, or why there is none.

    `strict` is for a step that writes: a control that is worded differently will not do.
    `passed` counts the `peers` on the pages that were left behind.
    """
    if target.nth:
        return _by_position(target, screen, values, passed)
    scorer = _Scorer(target, screen, values, strict)
    scored = [(score, e) for e in screen.elements if (score := scorer.score(e)) >= THRESHOLD]
    ranked = sorted([s for s in scored if not s[1].hidden] or scored, key=lambda s: -s[0])
    wanted, by_value = target.describe(values), bool(target.parameters)

    def stop(state: Literal["absent", "ambiguous", "hidden", "disabled"], seen: str) -> Match:
        code = _CODES.get(state, "skill_stopped") if by_value else "skill_stopped"
        blamed = not by_value and state != "disabled"
        problem = SkillStopped(wanted, seen, blames_skill=blamed, code=code)
        return Match(state, ranked[0][1] if ranked else None, problem)

    if not ranked:
        return stop("absent", scorer.describe_closest())
    best, element = ranked[0]
    rivals = [
        other
        for score, other in ranked[1:]
        if not _same_destination(element, other, screen)
        and (best - score < MARGIN or (by_value and _same_place(element, other)))
    ]
    if rivals:
        return stop("ambiguous", f"{len(rivals) + 1} match equally well")
    if screen.truncated and by_value:
        return stop("ambiguous", "the page is too large to be sure that only one matches")
    if screen.drawn or element.frame == CANVAS:
        for text, others in _naming_texts(target, element, screen):
            if twin := next((t for t in others if t != text and skeleton(t) == skeleton(text)), ""):
                return stop("ambiguous", f"{quote(text)} looks too much like {quote(twin)}")
            if text in screen.unsure:  # it may be cut off, and whole a little further on
                problem = SkillStopped(
                    wanted, f"{quote(text)} cannot be read for sure", blames_skill=False
                )
                return Match("absent", None, problem)
    if element.hidden:
        return stop("hidden", "it is hidden")
    if element.disabled:
        return stop("disabled", "it is disabled")
    return Match("found", element)


def _naming_texts(target: Target, e: Element, screen: Screen) -> Iterator[tuple[str, list[str]]]:
    """Each text that must have been read exactly, with those that it could be mistaken for."""
    if template.has_slots(target.name) or (e.role in PROSE_ROLES and not target.name):
        rivals = screen.elements if target.parameters else []
        yield e.name, [other.name for other in rivals if other.column == e.column]
    columns = {plain(cell.column) for cell in target.row}
    for cell in (cell for cell in screen.cells(e) if plain(cell.column) in columns):
        yield (
            cell.text,
            [c.text for row in screen.rows.values() for c in row if c.column == cell.column],
        )


def peers(target: Target, screen: Screen, values: Values) -> list[Element]:
    """Every element that fits a positional target, in the order of the page."""
    scorer = _Scorer(target, screen, values, strict=True)
    return [e for e in screen.shown if e.role == target.role and scorer.score(e) >= THRESHOLD]


def _by_position(target: Target, screen: Screen, values: Values, passed: int) -> Match:
    place, listed = as_ordinal(template.show(target.nth, values)), peers(target, screen, values)
    if place and 0 < place - passed <= len(listed) and not listed[place - passed - 1].disabled:
        return Match("found", listed[place - passed - 1])
    seen = f"the list has {passed + len(listed)}"
    problem = SkillStopped(target.describe(values), seen, blames_skill=False, code="not_found")
    return Match("absent", None, problem)


@lru_cache(maxsize=1024)
def compatible_roles(a: str, b: str) -> bool:
    return a == b or any(a in family and b in family for family in _ROLE_FAMILIES)


def same_effect(a: Element, b: Element) -> bool:
    """Whether two controls do the same, as a form's upper and lower Save do."""
    if a.href.startswith("http") and "#" not in a.href:
        return a.href == b.href
    same_form = (a.form, a.field, a.name) == (b.form, b.field, b.name)
    # Submit buttons in a list differ by the value that each sends.
    return a.submits and b.submits and same_form and a.value == b.value and not a.column


def _same_destination(a: Element, b: Element, screen: Screen) -> bool:
    """`same_thing`, except for self-links in different rows, which a script may tell apart."""
    is_scripted = a.href == screen.url.partition("#")[0] and (a.column or a.row)
    return same_effect(a, b) and not (is_scripted and a.box.y != b.box.y)


def _same_place(a: Element, b: Element) -> bool:
    return (a.role, a.column, a.landmark, a.dialog) == (b.role, b.column, b.landmark, b.dialog)


class _Scorer:
    """Scores the elements of one screen against one target."""

    def __init__(self, target: Target, screen: Screen, values: Values, strict: bool) -> None:
        self.target, self.screen, self.values, self.strict = target, screen, values, strict
        self._filler = wording.filler(screen.language)

    def score(self, e: Element) -> float:
        """From 0, for another thing, to 1, for an element that agrees in everything."""
        target = self.target
        if not compatible_roles(target.role, e.role) or e.frame != target.frame:
            return 0
        if not e.hidden and bool(e.dialog) != bool(target.dialog):
            return 0
        identity = self._identity(e)
        if not identity or not all(self._has(e, cell) for cell in target.row):
            return 0
        for name in target.must:
            if self._agreement(e, name) < (_REQUIRED_NEIGHBOURS if name == "neighbours" else 1):
                return 0
        weights = {name: weight for name, weight in _WEIGHTS.items() if self._counts(name)}
        context = sum(w * self._agreement(e, name) for name, w in weights.items())
        near = 0.0
        if target.position and self.screen.width:
            x, y = e.box.centre
            near = max(
                0, 1 - dist(target.position, (x / self.screen.width, y / self.screen.height))
            )
        context_share = 1 - _IDENTITY_SHARE - _POSITION_SHARE
        return (
            _IDENTITY_SHARE * identity
            + context_share * context / sum(weights.values())
            + _POSITION_SHARE * near
        )

    def _counts(self, name: Attribute) -> bool:
        if name == "neighbours":  # which rows lie next to a record is chance
            return bool(self.target.neighbours) and not (self.target.parameters or self.target.row)
        return name in ("landmark", "role") or bool(getattr(self.target, name))

    def _agreement(self, e: Element, name: Attribute) -> float:
        target = self.target
        match name:
            case "neighbours":
                return overlap(set(target.neighbours), set(neighbours(self.screen, e)))
            case "href":
                path, _, query = target.href.partition("?")
                wanted = dict(pair.partition("=")[::2] for pair in query.split("&") if pair)
                seen = query_of(e.href)
                return (
                    bool(e.href)
                    and path_fits(path, e.href, self.values)
                    and all(
                        template.matches(v, seen.get(k, ""), self.values) for k, v in wanted.items()
                    )
                )
            case "section" | "dialog":
                return text_matches(getattr(target, name), getattr(e, name), self.values)
            case "parent":
                return text_matches(target.parent, parent_of(self.screen, e), self.values)
            case "place":
                return target.place == place_of(self.screen, e)
            case "look":
                return same_look(target.look, e.look)
            case "column":
                return plain(target.column) == plain(e.column)
        return bool(getattr(target, name) == getattr(e, name))

    def _has(self, e: Element, wanted: Cell) -> bool:
        return any(
            plain(cell.column) == plain(wanted.column)
            and template.matches(wanted.text, cell.text, self.values)
            for cell in self.screen.cells(e)
        )

    def _identity(self, e: Element) -> float:
        """1 for the same wording, less for a tolerable change, 0 for another thing."""
        target = self.target
        wanted = target.name or target.label
        if wanted == template.ANYTHING and e.role == "clickable" and not e.name:  # an empty cell
            is_empty = all(cell.column != e.column for cell in self.screen.cells(e))
            return bool(target.row and "column" in target.must and is_empty)
        if not wanted:
            return self._unnamed_identity(e)
        seen = [e.name] if target.name and not e.input else [e.name, e.label]
        if target.role in PROSE_ROLES and not target.name:  # a reading, which is not its caption
            return text_matches(wanted, e.label, self.values)
        names = (wanted, *target.aliases)
        if any(text and text_matches(name, text, self.values) for text in seen for name in names):
            captioned = target.role in PROSE_ROLES and target.name and target.label
            return 0 if captioned and not text_matches(target.label, e.label, self.values) else 1
        if template.has_slots(wanted) or plain(e.title) in target.rivals or not e.title:
            return 0
        then, now = (_words(text) - self._filler for text in (wanted, e.title))
        if then and then == now:
            return _SAME_WORDS
        riskier = wording.IRREVERSIBLE.search(e.title) and not wording.IRREVERSIBLE.search(wanted)
        if self.strict or (riskier and not e.input):
            return 0
        if e.role in TOGGLE_ROLES or _numbers(then) != _numbers(now):
            return 0
        if any(
            self._counts(name) and self._agreement(e, name) for name in ("test_id", "field", "href")
        ):
            return _REWORDED
        one_more_word = then < now and len(now - then) == 1
        return _REWORDED if e.takes_text and one_more_word and not target.field else 0

    def _unnamed_identity(self, e: Element) -> float:
        target = self.target
        if e.name and not e.input and not (target.test_id or target.row):
            return 0
        # An icon font's icons may all have one look. A drawing is its own identity.
        if target.icon and not (e.hidden or target.test_id or target.look.startswith("drawn ")):
            return _UNNAMED_BY_ATTRIBUTE * (e.icon == target.icon)
        for name in ("test_id", "field", "look", "href", "dom_id"):
            if self._counts(name):  # the strongest that was recorded decides
                return _UNNAMED_BY_ATTRIBUTE * self._agreement(e, name)
        placed = target.row or target.must or e.input or e.role in TOGGLE_ROLES
        return _UNNAMED_BY_PLACE if placed and e.role == target.role and not e.title else 0

    def describe_closest(self) -> str:
        """What the screen has in place of the target, for the reason of a stop."""
        target = self.target
        if target.row:
            column = target.row[0].column
            wanted = template.show(target.row[0].text, self.values)
            texts = [c.text for row in self.screen.rows.values() for c in row if c.column == column]
            if wanted in texts:
                return "that row has no such control"
            lead = "no row has that; the closest are"
        else:
            wanted = template.show(target.name or target.label, self.values)
            texts = [
                e.title
                for e in self.screen.shown
                if e.title and compatible_roles(target.role, e.role)
            ]
            lead = "saw only"
        closest = sorted(set(texts), key=lambda text: (-fuzz.ratio(wanted, text), text))[:3]
        if not closest:
            return f"there is nothing like it on {self.screen}"
        return f"{lead} {', '.join(quote(text, 40) for text in closest)}"


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    return frozenset(words(text))


def _numbers(tokens: frozenset[str]) -> set[str]:
    return {token for token in tokens if any(c.isdigit() for c in token)}
