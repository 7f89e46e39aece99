"""The cache arm: repeat the agent's latest success on a template, with the new values put in."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from benchmarks.backstage import Run, Step, marker
from evoskill import Episode

_LOOKS, _PAUSE_MS = 10, 300


class Target(TypedDict):
    role: str
    title: str
    row: list[str]  # the task's values that its row showed
    nth: int  # among the elements that fit the rest


class Move(TypedDict):
    action: dict[str, Any]
    target: Target | None


class Script(TypedDict):
    values: dict[str, str]
    moves: list[Move]


def record(run: Run, values: Mapping[str, str]) -> Script:
    steps = [step for step in run.steps if step.source == "agent" and not step.error]
    return Script(values=dict(values), moves=[_move(step, values) for step in steps])


def _move(step: Step, values: Mapping[str, str]) -> Move:
    action, element = step.action.model_dump(exclude_defaults=True), step.target
    aimed = step.action.has_target and step.action.kind not in ("scroll", "drag")
    if not aimed or element is None or element.role == "blank":
        return Move(action=action, target=None)

    def shown_beside(other: Any) -> list[str]:
        cells = [cell.text for cell in step.screen.cells(other) if "/" not in cell.column]
        return [value for value in values.values() if any(value in cell for cell in cells)]

    row = shown_beside(element)
    alike = [
        other.ref
        for other in step.screen.shown
        if (other.role, other.title) == (element.role, element.title)
        and set(row) <= set(shown_beside(other))
    ]
    nth = alike.index(element.ref) if element.ref in alike else 0
    return Move(
        action={name: given for name, given in action.items() if name not in ("x", "y", "ref")},
        target=Target(role=element.role, title=element.title, row=row, nth=nth),
    )


def substitute(text: str, old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """Replace whole values only, and all at once, so that no new value is replaced in its turn."""
    swaps = {old[name]: new[name] for name in old} | {marker(name): new[name] for name in old}
    if not swaps:
        return text
    choices = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)(?:{choices})(?!\w)", lambda found: swaps[found[0]], text)


class Cache:
    """An agent. When the script does not fit, `fallback` starts again from the task's address."""

    def __init__(self, script: Script, fallback: Callable[[Episode], None]) -> None:
        self._script, self._fallback = script, fallback
        self.acted = False

    def __call__(self, episode: Episode) -> None:
        if all(self._repeat(episode, move) for move in self._script["moves"]):
            episode.finish(True)
        elif not episode.stopped:
            if self.acted:
                episode.act({"kind": "navigate", "url": episode.task.url})
            self._fallback(episode)

    def _repeat(self, episode: Episode, move: Move) -> bool:
        action = dict(move["action"])
        for name in action.keys() & {"text", "url"}:
            action[name] = self._renewed(episode, action[name])
        if move["target"]:
            if (ref := self._find(episode, move["target"])) is None:
                return False
            action["ref"] = ref
        self.acted = True
        return episode.act(action).ok

    def _find(self, episode: Episode, target: Target) -> str | None:
        title = self._renewed(episode, target["title"])
        row = [self._renewed(episode, value) for value in target["row"]]
        for _ in range(_LOOKS):
            seen = episode.observe()
            alike = [
                element.ref
                for element in seen.elements
                if (element.role, element.title) == (target["role"], title)
                and all(any(value in cell for cell in seen.row_of(element)) for value in row)
            ]
            if len(alike) > target["nth"]:
                return alike[target["nth"]]
            episode.page.wait_for_timeout(_PAUSE_MS)
        return None

    def _renewed(self, episode: Episode, text: str) -> str:
        return substitute(text, self._script["values"], episode.task.values)
