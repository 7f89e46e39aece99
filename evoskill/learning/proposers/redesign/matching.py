"""Score the elements of a redesigned screen against the target of an old step."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from evoskill.language import wording
from evoskill.learning.tasks.slots import is_single_slot, to_template
from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.target import Target
from evoskill.model.template import Values
from evoskill.model.text import plain, squeeze, words
from evoskill.model.urls import path_fits, path_of, path_pattern, query_of
from evoskill.providers.text_encoder import TextEncoder, similarities
from evoskill.runtime.locate.match import find

MIN_SCORE, SURE_SCORE = 0.35, 1.0  # the lowest score worth trying, and one that ends the search
_LEAST_FOR_READ = 0.8  # a sandbox's check cannot see what was read, so a read is never guessed
_CLOSE_OPTION, _CLOSE_PATH = 0.6, 0.8
# What an attribute adds to the score if it is unchanged.
_ATTRIBUTES = {"test_id": 0.6, "field": 0.6, "dom_id": 0.5, "look": 0.2}
# The other terms of the score. The similarity of the old and the new name counts in full.
_WEIGHTS = {
    # Identity
    "old_target_matches": 1,
    "only_one_of_record": 0.8,
    "one_of_record": 0.3,
    "same_role": 0.1,
    "same_landmark": 0.05,
    "submits_write": 0.2,
    "submits_filled_form": 0.3,
    "same_row": 0.3,
    "other_row": -0.4,
    "left_table": -0.3,
    "covered": -0.3,
    # Name
    "named_as_value": 1,
    "named_as_choice": 0.8,
    "offers_choice": 0.4,
    "same_verb": 0.25,
    "both_affirm": 0.4,
    "no_longer_irreversible": -0.3,
    "was_another_control": -0.6,
    # Link
    "same_path": 0.7,
    "close_path": 0.25,
    "same_query_names": 0.2,
    "links_to_this_page": -0.3,
}
_CHOICES = ("option", "radio", "checkbox", "menuitem", "button", "link", "tab", "clickable")


def fixed_words(text: str) -> str:
    """The words of a template without its slots: "Edit {name}" -> "edit"."""
    return " ".join(words(" ".join(p for p in template.parse(text) if isinstance(p, str))))


def path_similarity(pattern: str, url: str, values: Values) -> float:
    """From 0 to 1, how far the URL's path segments agree with those of `pattern`."""
    then, now = (p.partition("?")[0].split("/") for p in (pattern, path_pattern(url, values)))
    return SequenceMatcher(None, [*filter(None, then)], [*filter(None, now)]).ratio()


def is_riskier(step: SkillStep, text: str) -> bool:
    """Whether the text speaks of deleting, agreeing or logging out, and the step did not."""
    known = " ".join([step.describe(), *(dialog.message for dialog in step.dialogs)])
    if step.risk is Risk.IRREVERSIBLE:
        known += " delete"
    return any(risky.search(text) and not risky.search(known) for risky in wording.NEVER_UNASKED)


def _total(**applies: object) -> float:
    """The sum of the named weights that apply."""
    return sum(_WEIGHTS[name] for name, condition in applies.items() if condition)


class TargetMatcher:
    """Finds the elements that could replace one old step's target.

    `form` is the form of the latest entry, whose submit button is preferred.
    """

    def __init__(
        self, step: SkillStep, target: Target, values: Values, encoder: TextEncoder, form: str = ""
    ) -> None:
        self.step, self.target, self.values = step, target, values
        self._encoder, self._form = encoder, form
        name = target.name or target.label
        self.old_name = fixed_words(target.label or target.column if step.kind == "read" else name)
        self._choice = step.value if step.kind in ("fill", "select") else ""
        """A template for what it chooses, which another kind of control may offer now."""
        if is_single_slot(name) and step.kind in ("click", "check") and step.checked:
            self._choice = name
        self._chosen = squeeze(template.show(self._choice, values))

    def similarity(self, text: str, to: str) -> float:
        """The similarity of two texts' meanings, or 0 if either is empty."""
        return similarities(self._encoder, text, [to])[0] if text and to else 0

    def is_of_record(self, screen: Screen, e: Element) -> bool:
        """Whether it belongs to the record, or names the value, that the old target did."""
        # Outside a table, a choice's neighbours are other choices, and say nothing about it.
        cells = [] if is_single_slot(self.target.name) and not e.column else screen.cells(e)
        texts = [e.title, *(cell.text for cell in cells), *e.options]

        def named(name: str) -> bool:
            forms = [t for t in self.target.templates() if name in template.names(t)]
            forms.append(template.slot(name))
            return any(template.matches(f, text, self.values) for f in forms for text in texts)

        return all(map(named, self.target.parameters))

    def step_on(self, e: Element) -> SkillStep | None:
        """The step as it would be taken on that element, if it can be."""
        step, kind = self.step, self.step.kind
        if kind in ("read", "scroll"):
            return step
        name = fixed_words(to_template(e.title, self.values))
        retreats = wording.RETREAT.search(name) and not wording.RETREAT.search(self.old_name)
        if not e.is_control or e.disabled or retreats or (is_riskier(step, name) and not e.input):
            return None
        if e.input == "select" and self._choice:
            option = self._option(e.options)
            return step.but(kind="select", value=option) if option else None
        if kind in ("fill", "select"):
            if e.takes_text:
                return step.but(kind="fill")
            if e.title != self._chosen or e.role not in _CHOICES:
                return None
            return step.but(kind="click" if e.checked is None else "check", value="")
        if kind == "check" and e.checked is None:
            picks = self._choice and e.title == self._chosen and not e.column
            return step.but(kind="click") if picks else None
        if kind == "upload":
            return step if e.input in ("file", "") else None
        typed_in = self.target.role in ("textbox", "combobox")
        return step if typed_in == (e.role in ("textbox", "combobox")) else None

    def _option(self, options: Iterable[str]) -> str | None:
        """The template for the option to select, or None.

        A value of the task must be there exactly; a fixed choice may have been reworded.
        """
        if self._chosen in options:
            return self._choice
        if template.has_slots(self._choice):
            return None
        usable = (option for option in options if not is_riskier(self.step, option))
        closeness, option = max(
            ((self.similarity(self._chosen, o), o) for o in usable), default=(0, "")
        )
        return template.literal(option) if closeness >= _CLOSE_OPTION else None

    def candidates(self, screen: Screen, *, of_record: bool = True) -> list[tuple[float, Element]]:
        """(score, element) for each likely element, hidden ones included, the best first.

        With `of_record`, it must belong to the task's record. Pass False inside that record's own
        menu, which need not name it again.
        """
        usable = [e for e in screen.elements if self.step_on(e)]
        reads = self.step.kind == "read"
        bonus = 0.0
        if of_record and self.target.parameters:
            usable = [e for e in usable if self.is_of_record(screen, e)]
            if not reads:
                bonus = _WEIGHTS["only_one_of_record" if len(usable) == 1 else "one_of_record"]
        found = find(self.target, screen, self.values)
        same = found.element if found.state in ("found", "hidden") else None
        scored = [
            (bonus + self._score(screen, e) + _WEIGHTS["old_target_matches"] * (e is same), e)
            for e in usable
        ]
        least = _LEAST_FOR_READ if reads else MIN_SCORE
        return sorted((pair for pair in scored if pair[0] >= least), key=lambda pair: -pair[0])

    def _score(self, screen: Screen, e: Element) -> float:
        target, step = self.target, self.step
        score = sum(
            weight
            for name, weight in _ATTRIBUTES.items()
            if getattr(target, name) == getattr(e, name) != ""
        )
        if step.kind == "read":
            caption = e.column or (e.title if e.input else e.label)
            return score + self.similarity(self.old_name, plain(caption))
        score += self._name_score(e) + self._link_score(screen, e)
        score += _total(
            same_role=e.role == target.role, same_landmark=e.landmark == target.landmark
        )
        if e.submits and step.kind == "click":
            score += _total(submits_write=step.writes, submits_filled_form=e.form == self._form)
        if e.column and not target.parameters:
            if {cell.text for cell in target.row} & {cell.text for cell in screen.cells(e)}:
                score += _WEIGHTS["same_row"]
            elif target.row or not target.column:
                score += _WEIGHTS["other_row"]
        if target.column and not e.column:
            score += _WEIGHTS["left_table"]
        if e.covered:
            score += _WEIGHTS["covered"]
        return score

    def _name_score(self, e: Element) -> float:
        if self._chosen and e.title == self._chosen:
            return _WEIGHTS["named_as_value" if self.target.parameters else "named_as_choice"]
        old, new = self.old_name, fixed_words(to_template(e.title, self.values))
        score = self.similarity(old, new)
        if self._chosen and self._chosen in e.options:
            score += _WEIGHTS["offers_choice"]
        if old and new and old != new:
            same_verb = not e.input and old.split()[0] == new.split()[0]
            both_affirm = all(wording.AFFIRM.search(text) for text in (old, new))
            score += _total(same_verb=same_verb, both_affirm=both_affirm)
            milder = wording.IRREVERSIBLE.search(old) and not wording.IRREVERSIBLE.search(new)
            if milder and not both_affirm:
                score += _WEIGHTS["no_longer_irreversible"]
        if plain(e.title) in self.target.rivals:  # it stood beside the old target, so it is another
            score += _WEIGHTS["was_another_control"]
        return score

    def _link_score(self, screen: Screen, e: Element) -> float:
        path, _, query = self.target.href.partition("?")
        if not (path and e.href):
            return 0
        if e.href == screen.url and not path_fits(path, e.href, self.values):
            return _WEIGHTS["links_to_this_page"]
        if path_of(e.href) == path_of(screen.url):  # a filter or a sort: only the query differs
            names = {pair.partition("=")[0] for pair in query.split("&")}
            return _WEIGHTS["same_query_names"] if names == query_of(e.href).keys() else 0
        if path_fits(path, e.href, self.values):
            return _WEIGHTS["same_path"]
        is_close = path_similarity(path, e.href, self.values) >= _CLOSE_PATH
        return _WEIGHTS["close_path"] if is_close else 0
