"""Giving a task's numbers and dates to the application in the form that it takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple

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


class _Forms(NamedTuple):
    """A value is always converted from its source: a converted one would be misread by it."""

    source: str
    as_text: str
    current: str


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
        self._forms: dict[str, _Forms] = {}
        self._firewall = session.firewall

    def at_start(self, screen: Screen) -> None:
        """Raises SkillStopped for an ambiguous value, before anything is done."""
        for name in [name for name, value in self._values.items() if _may_vary(value)]:
            source = self._forms_of(name).source
            with _stopping():
                written = conversion.for_skill(self._skill, name, source, *self._locales(screen))
            self._set(name, _Forms(source, written, written))

    def before_entry(self, step: SkillStep, field: Element, screen: Screen) -> None:
        match template.parse(step.value):
            case (template.Slot(name, ""),) if name in self._values:
                forms = self._forms_of(name)
                written = forms.as_text
                if field.input in ("date", "number") and _may_vary(forms.source):
                    with _stopping():
                        written = conversion.for_control(
                            forms.source, field.input, *self._locales(screen)
                        )
                self._set(name, forms._replace(current=written))

    def _forms_of(self, name: str) -> _Forms:
        value, known = self._values[name], self._forms.get(name)
        if known and known.current == value:
            return known
        return _Forms(self._sourced.get(value, value), value, value)

    def _set(self, name: str, forms: _Forms) -> None:
        self._forms[name] = forms
        if forms.current != self._values[name]:
            self._values[name] = str(forms.current)
            self._firewall.add_values(forms.current)

    def _locales(self, screen: Screen) -> tuple[Convention, Convention]:
        return convention_of(self._locale), convention_of(screen.language)


def _may_vary(value: str) -> bool:
    """Whether it may be a number or a date that another locale writes otherwise."""
    return len(value) < 40 and not value.isdigit() and any(map(str.isdigit, value))
