"""Entering a date through its calendar."""

import re
from datetime import date

from evoskill.language import wording
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.spelling import month_number
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.session import Session

_MAX_MONTHS = 240  # turned to reach a date
_SHORTEST_MONTH = 28  # days
_CAPTION = re.compile(
    r"(?P<name>[^\W\d]+)\.?,? ?(?:de )?(?P<year>\d{4})(?: ?[гр]\.?)?"
    r"|(?P<first>\d{4}) ?[年년] ?(?P<number>\d\d?) ?[月월]"
)


def pick(session: Session, skill_id: str, field: Element, day: date, screen: Screen) -> Screen:
    """Open the field's calendar, turn to the month and click the day. Returns the new screen."""
    target, is_day = field, False
    for _ in range(_MAX_MONTHS):
        click = Action(kind="click", ref=target.ref)
        screen = session.perform("skill", click, screen, target, skill=skill_id)
        if is_day:
            break
        screen, _ = Waiter(session).until(screen, lambda now: next_click(now, day))
        if (found := next_click(screen, day)) is None:
            raise SkillStopped(f"a calendar with {day}", f"{field} opened none that can be read")
        target, is_day = found
    return screen


def month_shown(screen: Screen) -> tuple[int, int] | None:
    """The year and month in an open calendar's caption."""
    texts = [e.value if e.input == "select" else e.name for e in screen.shown]
    for i, text in enumerate(texts):
        pair = " ".join(texts[i : i + 2])
        if found := _CAPTION.fullmatch(text) or _CAPTION.fullmatch(pair):
            if found["number"]:
                return int(found["first"]), int(found["number"])
            if month := month_number(found["name"]):
                return int(found["year"]), month
    return None


def next_click(screen: Screen, day: date) -> tuple[Element, bool] | None:
    """The control to click, and whether it is the day itself."""
    shown = month_shown(screen)
    if shown is None:
        return None
    if shown != (day.year, day.month):
        arrow = wording.NEXT_MONTH if shown < (day.year, day.month) else wording.PREVIOUS_MONTH
        arrows = [e for e in screen.controls if arrow.search(e.name or e.look) and not e.covered]
        arrows.sort(key=lambda e: e.name in "«»")
        return (arrows[0], False) if arrows else None
    numbers = [(int(t), e) for e in screen.shown if re.fullmatch(r"\d\d?", t := e.value or e.name)]
    # The grid may begin with the end of the month before, so count from a first of the month.
    for start in (i for i, (number, _) in enumerate(numbers) if number == 1):
        month = [number for number, _ in numbers[start : start + _SHORTEST_MONTH]]
        if month == list(range(1, _SHORTEST_MONTH + 1)):
            number, element = numbers[min(start + day.day - 1, len(numbers) - 1)]
            return (element, True) if number == day.day and not element.disabled else None
    return None
