"""Which of a task's written steps an agent has come to, and the control that it names."""

import re
from collections.abc import Sequence

from evoskill.model.screen import Element, Screen
from evoskill.model.task import Task
from evoskill.model.text import plain, quoted, words
from evoskill.model.trajectory import Step

_LOOK_AHEAD = 3  # written steps that an agent may have skipped
_SENTENCE_END = re.compile(r"(?<=[.;])\s|[。\n]")


def next_direction(task: Task, steps: Sequence[Step]) -> str | None:
    """The one after the last that an action has matched. A task with no steps has sentences."""
    directions, done = list(task.steps) or _SENTENCE_END.split(task.text), 0
    for step in steps:
        if step.error or step.seeking or step.action.kind in ("wait", "scroll"):
            continue
        said = (step.action.intent, step.target.title if step.target else "")
        names = [set(words(text)) for text in said if words(text)]
        ahead = enumerate(directions[done : done + _LOOK_AHEAD], done + 1)
        fitting = (n for n, text in ahead if any(name <= set(words(text)) for name in names))
        done = next(fitting, done)
    return directions[done] if done < len(directions) else None


def unseen_control(task: Task, steps: Sequence[Step], screen: Screen) -> Element | None:
    """The control that the next step names, if it is scrolled away or under a fixed bar."""
    direction = next_direction(task, steps)
    # Scrolling closes many a dropdown.
    if not direction or any(e.role == "option" and not e.offscreen for e in screen.controls):
        return None
    in_dialog = any(e.dialog for e in screen.controls)
    controls = [e for e in screen.controls if bool(e.dialog) == in_dialog and not e.disabled]
    named = _named(direction, controls)
    if any(not (e.offscreen or e.covered) for e in named) or len({e.title for e in named}) != 1:
        return None
    # Which row is meant is a matter for another lesson.
    return next((e for e in named if len(named) == 1 or not e.column), None)


def _named(direction: str, controls: Sequence[Element]) -> list[Element]:
    """Those whose whole name it says, the longest. Quoted text counts only as a whole."""
    values = {plain(text) for text in quoted(direction)}
    for text in quoted(direction):
        direction = direction.replace(text, "")
    said = words(direction)
    fitting = [
        e for e in controls if words(e.title) and f" {plain(e.title)} " in f" {' '.join(said)} "
    ]
    # "Type" and "Open" may be the step's verb, and also a control.
    fitting = [e for e in fitting if words(e.title) != said[:1] or len(said) == 1]
    fitting = fitting or [e for e in controls if plain(e.title) in values]
    longest = max((len(words(e.title)) for e in fitting), default=0)
    return [e for e in fitting if len(words(e.title)) == longest]
