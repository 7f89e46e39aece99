"""Giving a task's numbers and dates to the application in the form that it takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from evoskill.errors import InputError
from evoskill.language.locales import Convention, convention_of
from evoskill.model import conversion, template
from evoskill.model.conversion import Written
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.session import Session


@contextmanager
def _stopping() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise SkillStopped(
            "usable values", str(error), blames_skill=False, code="bad_value"
        ) from None


class Conversions:
    """Rewrites a skill's values in place, so that its checks look for what is really entered."""

    def __init__(self, session: Session, bound: BoundSkill) -> None:
        self._skill, self._values, self._locale = bound.skill, bound.values, session.settings.locale
        self._sourced = {
            str(value): value
            if isinstance(value, Written)
            else Written.of(str(value), conversion.PROGRAM)
            for value in session.task.params.values()
            if isinstance(value, Written | float | Decimal)
        }
        self._converted: dict[str, str] = {}
        self._firewall = session.firewall

    def at_start(self, screen: Screen) -> None:
        """Raises SkillStopped for an ambiguous value, before anything is done."""
        for name in [name for name, value in self._values.items() if _may_vary(value)]:
            value = self._sourced.get(self._values[name], self._values[name])
            with _stopping():
                written = conversion.for_skill(self._skill, name, value, *self._locales(screen))
            if written != value:
                self._set(name, written)

    def before_entry(self, step: SkillStep, field: Element, screen: Screen) -> None:
        match template.parse(step.value):
            case (template.Slot(name, ""),) if _may_vary(value := self._values.get(name, "")):
                is_settled = self._converted.get(name) == value and "," not in value
                if field.input in ("date", "number") and not is_settled:
                    value = self._sourced.get(value, value)
                    with _stopping():
                        written = conversion.for_control(value, field.input, *self._locales(screen))
                    self._set(name, written)

    def _set(self, name: str, value: str) -> None:
        self._values[name] = self._converted[name] = str(value)
        self._firewall.add_values(value)

    def _locales(self, screen: Screen) -> tuple[Convention, Convention]:
        return convention_of(self._locale), convention_of(screen.language)


def _may_vary(value: str) -> bool:
    """Whether it may be a number or a date that another locale writes otherwise."""
    return len(value) < 40 and not value.isdigit() and any(map(str.isdigit, value))
