"""An agent that knows each task by heart, and has only what `observe` gives and a pointer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evoskill import Episode, Observation, Task
from evoskill.model.screen import Element
from evoskill.model.text import plain

_LOOKS = 60


@dataclass(frozen=True)
class Do:
    """Texts may hold the task's `{values}`."""

    kind: str
    name: str = ""
    text: str = ""
    row: str = ""
    nth: int = 0
    """Which of several that fit. An icon has no name, so it is told by this alone."""


class Demonstrator:
    def __init__(self, script_for: Callable[[Task], Sequence[Do]]) -> None:
        self._script_for = script_for

    def __call__(self, episode: Episode) -> None:
        values = episode.task.values
        for step in self._script_for(episode.task):
            text = step.text.format_map(values)
            if step.kind == "press":
                action = {"key": text}
            elif target := _seek(episode, step, values):
                action = {"x": target.box.centre[0], "y": target.box.centre[1]}
                action |= {"text": text} if step.kind == "fill" else {}
                action |= {"checked": text != "off"} if step.kind == "check" else {}
            else:
                episode.finish(False, reason=f"Nothing fits {step}.")
                return
            if not (result := episode.act({"kind": step.kind, **action})).ok:
                episode.finish(False, reason=f"{step}: {result}")
                return
        episode.finish(True)


def _fitting(seen: Observation, step: Do, values: Mapping[str, str]) -> list[Element]:
    name, row = plain(step.name.format_map(values)), step.row.format_map(values)
    return [
        e
        for e in seen.elements
        if plain(e.title) == name
        and (name or e.role == "button")
        and (e.is_control and not e.offscreen)
        and e.takes_text == (step.kind == "fill")
        and (e.checked is not None) == (step.kind == "check")
        and (not row or row in seen.row_of(e))
    ]


def _seek(episode: Episode, step: Do, values: Mapping[str, str]) -> Element | None:
    """Scrolls down, and turns the page at the end of one."""
    before = None
    for _ in range(_LOOKS):
        seen = episode.observe()
        if len(found := _fitting(seen, step, values)) > max(step.nth, -step.nth - 1):
            return found[step.nth]
        listed = [e for e in seen.elements if e.row and e.name and e.role != "button"]
        x, y = listed[len(listed) // 2].box.centre if listed else (4, seen.height / 2)
        action = {"kind": "scroll", "dy": seen.height * 0.7}
        if before == (before := [(e.name, e.box) for e in seen.elements]):
            if not (pagers := _fitting(seen, Do("click", "Next"), values)):
                return None
            (x, y), action = pagers[0].box.centre, {"kind": "click"}
        if not episode.act({"x": x, "y": y, **action}).ok:
            return None
    return None
