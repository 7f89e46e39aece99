"""Waiting for a page to answer a skill's step."""

from evoskill.model.requests.result import sounds_wrong
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate.locator import Locator
from evoskill.runtime.locate.match import find
from evoskill.runtime.locate.waiting import Waiter, is_busy
from evoskill.runtime.recording.pages import new_errors
from evoskill.runtime.session import Session
from evoskill.runtime.skills import outputs

_QUIET = 0.35  # seconds of an idle screen that end a page's answer to an input
_DEBOUNCE = 1.5  # seconds that a page may wait before it answers what was typed


def await_answer(session: Session, before: Screen, screen: Screen, *, entered: bool) -> Screen:
    """Wait until the page has answered an input and come to rest, or clearly will not."""

    def answered(now: Screen) -> bool:
        """An entry changes the screen by itself; the answer to it is in the list."""
        listed = now.url != before.url or [*now.rows.values()] != [*before.rows.values()]
        return (listed if entered else now.state != before.state) and not is_busy(now)

    waiter = Waiter(session)
    unanswered_limit = _DEBOUNCE if entered else None
    while later := waiter.wait(screen, _QUIET if answered(screen) else unanswered_limit):
        screen = later
    session.surface.settle()
    return session.look()


def await_change(
    session: Session, before: Screen, screen: Screen, following: SkillStep | None, values: Values,
    *, goal: str,
) -> Screen:  # fmt: skip
    """Wait for the screen to change, or for the next step's record to show."""
    target, state = following.target if following else None, before.state

    def moved_on(now: Screen) -> bool:
        if now.state != state:
            return True
        if target is None or not target.parameters:
            return False
        return find(target, now, values).state == "found"

    screen, changed = Waiter(session).until(screen, moved_on)
    if not changed:
        raise SkillStopped(f"a change after the step {goal}", f"{screen} stayed as it was")
    own = values.values()
    errors = [e for e in new_errors(before, screen, own) if sounds_wrong(e, own)]
    if errors and screen.url == before.url and following is None:
        raise SkillStopped(goal, f"the page says {quote(errors[0])}", blames_skill=False)
    return screen


def await_reading(
    session: Session, step: SkillStep, screen: Screen, locator: Locator
) -> tuple[Screen, Element, str]:
    """An output, once two looks agree on it and the page is idle."""
    waiter, previous = Waiter(session), None
    while True:
        screen, element = locator.locate(screen)
        assert element is not None
        problem = SkillStopped("a value that stays", f"{element} keeps changing")
        try:
            text = outputs.read(element, step.value, step.pattern, step.choices)
        except SkillStopped as invalid:
            problem, text = invalid, None
        is_idle = session.surface.quiet_for and not is_busy(screen)
        if text is not None and text == previous and is_idle:
            return screen, element, text
        previous = text
        if (later := waiter.wait(screen)) is None:
            raise problem
        screen = later
