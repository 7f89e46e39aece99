"""How much an element of a redesigned screen resembles what an old step acted on."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from evoskill.learning.tasks.slots import is_single_slot, to_template
from evoskill.model import template, wording
from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.target import Target
from evoskill.model.template import Values
from evoskill.model.text import plain, squeeze, words
from evoskill.model.urls import path_fits, path_of, path_pattern, query_of
from evoskill.providers.text_encoder import TextEncoder, similarities
from evoskill.runtime.locate.match import find

LEAST, SURE = 0.35, 1.0
_SAME_CAPTION = 0.8  # no check of the sandbox's sees what was read, so a reading is never guessed
_CLOSE_OPTION, _CLOSE_PATH = 0.6, 0.8
_MARKS = {"test_id": 0.6, "field": 0.6, "dom_id": 0.5, "look": 0.2}
_CHOICES = ("option", "radio", "checkbox", "menuitem", "button", "link", "tab", "clickable")


def fixed_words(text: str) -> str:
    return " ".join(words(" ".join(p for p in template.parse(text) if isinstance(p, str))))


def path_similarity(pattern: str, url: str, values: Values) -> float:
    then, now = (p.partition("?")[0].split("/") for p in (pattern, path_pattern(url, values)))
    return SequenceMatcher(None, [*filter(None, then)], [*filter(None, now)]).ratio()


def is_riskier(step: SkillStep, text: str) -> bool:
    """Whether the text speaks of deleting, agreeing or logging out, and the step did not."""
    said = " ".join([step.describe(), *(dialog.message for dialog in step.dialogs)])
    said += " delete" * (step.risk is Risk.IRREVERSIBLE)
    return any(grave.search(text) and not grave.search(said) for grave in wording.NEVER_UNASKED)


class TargetMatcher:
    """`form` is that of the latest entry."""

    def __init__(
        self, step: SkillStep, target: Target, values: Values, encoder: TextEncoder, form: str = ""
    ) -> None:
        self.step, self.target, self.values = step, target, values
        self._encoder, self._form = encoder, form
        name = target.name or target.label
        self.was = fixed_words(target.label or target.column if step.kind == "read" else name)
        self._choice = step.value if step.kind in ("fill", "select") else ""
        """A template for what it chooses, which another kind of control may offer now."""
        if is_single_slot(name) and step.kind in ("click", "check") and step.checked:
            self._choice = name
        self._chosen = squeeze(template.show(self._choice, values))

    def alike(self, text: str, to: str) -> float:
        return similarities(self._encoder, text, [to])[0] if text and to else 0

    def concerns(self, screen: Screen, e: Element) -> bool:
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
        said = fixed_words(to_template(e.title, self.values))
        retreats = wording.RETREAT.search(said) and not wording.RETREAT.search(self.was)
        if not e.is_control or e.disabled or retreats or (is_riskier(step, said) and not e.input):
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

    def _option(self, options: Iterable[str]) -> str:
        """A value of the task must be there exactly; a fixed choice may have been reworded."""
        if self._chosen in options:
            return self._choice
        if template.has_slots(self._choice):
            return ""
        usable = (option for option in options if not is_riskier(self.step, option))
        likeness, option = max(((self.alike(self._chosen, o), o) for o in usable), default=(0, ""))
        return template.literal(option) if likeness >= _CLOSE_OPTION else ""

    def candidates(self, screen: Screen, *, of_record: bool = True) -> list[tuple[float, Element]]:
        """Hidden ones too, the best first. A record's own menu need not name it again."""
        serving = [e for e in screen.elements if self.step_on(e)]
        bound = bool(self.target.parameters)
        serving = [e for e in serving if not (bound and of_record) or self.concerns(screen, e)]
        found = find(self.target, screen, self.values)
        same = found.element if found.state in ("found", "hidden") else None
        reads = self.step.kind == "read"
        lead = 0 if reads or not (bound and of_record) else 0.8 if len(serving) == 1 else 0.3
        scored = [(lead + self._fit(screen, e) + (e is same), e) for e in serving]
        least = _SAME_CAPTION if reads else LEAST
        return sorted((pair for pair in scored if pair[0] >= least), key=lambda pair: -pair[0])

    def _fit(self, screen: Screen, e: Element) -> float:
        target, step = self.target, self.step
        fit = sum(
            w for mark, w in _MARKS.items() if getattr(target, mark) == getattr(e, mark) != ""
        )
        if step.kind == "read":
            return fit + self.alike(self.was, plain(e.column or (e.title if e.input else e.label)))
        fit += self._wording(screen, e) + self._address(screen, e)
        fit += 0.1 * (e.role == target.role) + 0.05 * (e.landmark == target.landmark)
        if e.submits and step.kind == "click":
            fit += 0.2 * bool(step.writes) + 0.3 * (e.form == self._form)
        if e.column and not target.parameters:
            kept = {cell.text for cell in target.row} & {cell.text for cell in screen.cells(e)}
            fit += 0.3 if kept else -0.4 * (bool(target.row) or not target.column)
        return fit - 0.3 * (bool(target.column) and not e.column) - 0.3 * e.covered

    def _wording(self, screen: Screen, e: Element) -> float:
        if self._chosen and e.title == self._chosen:
            return 1 if self.target.parameters else 0.8
        now = fixed_words(to_template(e.title, self.values))
        fit = self.alike(self.was, now) + 0.4 * (self._chosen in e.options and bool(self._chosen))
        if self.was and now and self.was != now:
            same_verb = not e.input and self.was.split()[0] == now.split()[0]
            affirms = all(wording.AFFIRM.search(text) for text in (self.was, now))
            fit += 0.25 * same_verb + 0.4 * affirms
            harmless = wording.IRREVERSIBLE.search(self.was) and not wording.IRREVERSIBLE.search(
                now
            )
            fit -= 0.3 * bool(harmless and not affirms)
        # What stood beside it then is something else still.
        return fit - 0.6 * (plain(e.title) in self.target.rivals)

    def _address(self, screen: Screen, e: Element) -> float:
        path, _, query = self.target.href.partition("?")
        if not (path and e.href):
            return 0
        if e.href == screen.url and not path_fits(path, e.href, self.values):
            return -0.3
        if path_of(e.href) == path_of(screen.url):  # a filter or a sort, as all its neighbours are
            asked = {pair.partition("=")[0] for pair in query.split("&")}
            return 0.2 * (asked == query_of(e.href).keys())
        if path_fits(path, e.href, self.values):
            return 0.7
        return 0.25 * (path_similarity(path, e.href, self.values) >= _CLOSE_PATH)
