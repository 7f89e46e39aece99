"""What a skill has entered, and whether the fields hold it."""

import re
from contextlib import suppress
from datetime import date
from functools import partial

from evoskill.model import template
from evoskill.model.code_boxes import Piece
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import days_meant, same_entry
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import datepicker
from evoskill.runtime.locate.match import find
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.session import Session


def choice_in(field: Element, wanted: str, values: Values) -> str:
    """`wanted`, or if that has a wildcard, a template for the only option that fits it."""
    if template.Slot("*") not in template.parse(wanted):
        return wanted
    fitting = [option for option in field.options if template.matches(wanted, option, values)]
    if len(fitting) != 1:
        goal = f"one option {quote(template.show(wanted, values))} in {field}"
        raise SkillStopped(
            goal,
            f"{len(fitting)} fit",
            blames_skill=False,
            code="ambiguous" if fitting else "not_found",
        )
    return template.literal(fitting[0])


class FieldChecks:
    """Reads back what a skill enters: at once, and again before a write."""

    def __init__(self, session: Session, bound: BoundSkill) -> None:
        self._session, self._skill_id, self._values = session, bound.id, bound.values
        self.unsent: list[tuple[SkillStep, Element]] = []
        """The entries made since the last write."""

    def already_set(self, step: SkillStep, element: Element) -> bool:
        """Whether the element, as last seen, holds what the step would enter."""
        if element.input == "password":
            return not self._difference(step, element)
        return self._is_goal(step, element.value, element.checked)

    def with_whole_text(self, step: SkillStep, field: Element) -> SkillStep:
        """A step that appends, as one that sets the field. A screen holds only a text's start."""
        held = self._session.surface.entry(field)
        if held is None or field.input != "textarea":
            raise SkillStopped(f"to {step.describe(self._values)}", "it is no plain text")
        return step.but(value=template.literal(held.value) + step.value, appends=False)

    def confirm(self, step: SkillStep, screen: Screen, element: Element) -> Screen:
        """Wait until the field holds the entry. Raises SkillStopped if it never does."""

        def settled(now: Screen) -> bool:
            # An entry that submits by itself takes its field away; the next scene vouches for it.
            held = now.element(element.ref)
            return held is None or self.already_set(step, held) or not self._difference(step, held)

        screen, held = Waiter(self._session).until(screen, settled)
        if not held:
            goal = f"to {step.describe(self._values)}"
            raise SkillStopped(goal, self._difference(step, element) or "", blames_skill=False)
        self.unsent.append((step, element))
        return screen

    def read_back(self, screen: Screen) -> None:
        """Raise SkillStopped if an unsent entry has changed since it was made."""
        for step, element in self.unsent:
            if not step.read_back or step.target is None:
                continue
            field = screen.element(element.ref) or find(step.target, screen, self._values).element
            if field is not None and (held := self._difference(step, field)):
                raise SkillStopped(f"{field} still to be as it was set", held)

    def days(self, step: SkillStep) -> list[date]:
        """The dates that the step's value may mean: 03/04 can be two."""
        names, values = template.names(step.value), self._values
        given = values[names.pop()] if len(names) == 1 else template.render(step.value, values)
        return list(days_meant(given))

    def pick_date(self, step: SkillStep, screen: Screen, field: Element) -> Screen:
        """Pick each date that the value may mean in the calendar, until the field shows it."""
        pick = partial(datepicker.pick, self._session, self._skill_id, field)
        *others, last = self.days(step)
        for day in others:
            with suppress(SkillStopped):
                screen = pick(day, screen)
                if not self._difference(step, field):
                    return screen
        return pick(last, self._session.look())

    def _is_goal(self, step: SkillStep, value: str, checked: bool | None) -> bool:
        if step.kind == "check":
            return checked == step.checked
        pads = re.fullmatch(r"\{[^{}]+\|date:[dm]\}", step.value) is not None  # 9 shows as 09
        wanted = template.render(step.value, self._values)
        return same_entry(value, wanted, masked=step.masked or pads)

    def _difference(self, step: SkillStep, element: Element) -> str | None:
        """What the element holds, in words, if that is not the step's goal."""
        entry = self._session.surface.entry(element)
        if entry is None:
            return "it is gone"
        if self._is_goal(step, entry.value, entry.checked):
            return None
        if step.kind == "fill" and (pieces := self._pieces(step, element)):
            held = [(self._session.surface.entry(box), text) for box, text, _ in pieces]
            is_whole = all(now and now.value == text for now, text in held)
            return None if is_whole else "its boxes hold something else"
        if step.kind == "check":
            return "it is not ticked" if step.checked else "it is ticked"
        return f"it holds {'something else' if element.input == 'password' else quote(entry.value)}"

    def _pieces(self, step: SkillStep, field: Element) -> list[Piece]:
        session, text = self._session, template.render(step.value, self._values)
        is_secret = session.redactor.knows(text)
        return session.secrets.pieces(text, session.surface.screen(), field) if is_secret else []
