"""After a redesign: following an old skill through the new screens, with no agent and no model."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from evoskill.learning import grounding
from evoskill.learning.describing import Unlearnable, describe_target, public
from evoskill.learning.kinds import Kind
from evoskill.learning.search import Search
from evoskill.model import lists, template, wording
from evoskill.model.risk import highest
from evoskill.model.screen import TOGGLE_ROLES, Element, Screen
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.task import Task
from evoskill.model.template import Values
from evoskill.model.text import mentions, overlap, plain
from evoskill.model.trajectory import Run
from evoskill.model.urls import path_fits
from evoskill.providers.text_encoder import TextEncoder, load_encoder, similarities
from evoskill.retrieval.repertoire import Bound
from evoskill.runtime.episode import Episode
from evoskill.runtime.executor import Executor
from evoskill.runtime.stops import Halt, Mismatch

_SAME_UI = 0.9
_CANDIDATES, _OPENERS, _LEAST = 3, 3, 0.3


def is_redesign(old: Skill, then: Run | None, now: Run) -> bool:
    """Whether `now` met another UI than `then`, the run that the old skill was made from."""

    def controls(run: Run) -> set[str]:
        return {control for step in run.steps for control in step.screen.shape}

    changed = then is not None and overlap(controls(then), controls(now)) < _SAME_UI
    return changed or bool(grounding.unseen(old, [now]))


def no_safer_than(skill: Skill, old: Skill) -> Skill:
    """New wording may change how a write is found, but never lowers its risk."""
    last = max((i for i, step in enumerate(skill.steps) if step.writes), default=-1)
    steps = list(skill.steps)
    steps[last] = steps[last].but(risk=highest([steps[last].risk, old.risk]))
    return skill.but(steps=steps)


class Way(NamedTuple):
    """What may stand for a step whose target is gone."""

    promise: float
    steps: list[SkillStep]
    again: bool = False
    """It only opens a menu, and the step is then tried anew."""


def follow(old: Skill, kind: Kind, task: Task, search: Search, encoder: str) -> Run | None:
    """A passing run of the old skill's steps, with the likeliest ways tried first."""
    queue: list[tuple[float, tuple[int, ...]]] = [(0, ())]
    while queue and not search.spent:
        loss, choices = heapq.heappop(queue)
        follower = _Follower(old, kind, choices, load_encoder(encoder))
        if (run := search.attempt(task, follower, ())).passed:
            return run
        for at, ways in list(enumerate(follower.forks))[len(choices) :]:
            before = (*choices, *[0] * (at - len(choices)))
            for number, way in list(enumerate(ways))[1:]:
                heapq.heappush(queue, (loss + ways[0].promise - way.promise, (*before, number)))
    return None


class _Follower:
    """An agent. At its nth fork it takes the way that `choices` names, or else the first."""

    def __init__(
        self, old: Skill, kind: Kind, choices: Sequence[int], encoder: TextEncoder
    ) -> None:
        self._old, self._kind, self._choices, self._encoder = old, kind, choices, encoder
        self.forks: list[list[Way]] = []

    def __call__(self, episode: Episode) -> None:
        session, old, task = episode._session, self._old, episode.task
        values = dict(task.secrets) | (self._kind.bind(task) or task.values)
        executor = Executor(session, Bound("", "adapting", old, values), unproven=True)

        def take(step: SkillStep, *, may_open: bool = True) -> None:
            try:
                executor.run(session.look(), [step])
                return
            except Mismatch:
                ways = _Ways(step, session.look(), values, self._encoder).ranked(may_open)
                at = len(self.forks)
                self.forks.append(ways)
                choice = self._choices[at] if at < len(self._choices) else 0
                if choice >= len(ways):
                    raise
            executor.run(session.look(), ways[choice].steps)
            if ways[choice].again:
                take(step, may_open=False)

        with suppress(Mismatch, Halt):
            inside = not session.look().is_login
            for step in lists.unrolled(old.steps, old.parameters, values):
                if not (step.login and inside):
                    take(step.but(scene=Scene(), changes=False, when=None, calls=""))


class _Ways:
    def __init__(
        self, step: SkillStep, screen: Screen, values: Values, encoder: TextEncoder
    ) -> None:
        self._step, self._screen, self._encoder = step, screen, encoder
        self._values = public(values)

    def ranked(self, may_open: bool) -> list[Way]:
        step, target = self._step, self._step.target
        if target is None:
            return []
        ways = [*self._renamed(target)]
        ways += self._menus(target) if may_open else []
        if step.kind == "click" and not (step.writes or target.parameters):
            ways.append(Way(0.35, []))  # it opened a menu or a tab that is no longer needed
        return sorted(ways, key=lambda way: -way.promise)

    def _renamed(self, target: Target) -> Iterator[Way]:
        screen, step = self._screen, self._step
        fitting = [e for e in screen.elements if self._could_serve(target, e)]
        scored = sorted(((self._fit(target, e), i) for i, e in enumerate(fitting)), reverse=True)
        found: dict[str, Way] = {}
        for promise, i in scored:
            if promise < _LEAST or len(found) == _CANDIDATES:
                break
            with suppress(Unlearnable):
                new = step.but(target=self._described(target, fitting[i]), hover=None)
                if target.parameters:
                    new = new.but(seek=["scroll", "page"])
                steps = [*self._opening(fitting[i]), new]
                found.setdefault(new.describe(), Way(promise, steps))
        yield from found.values()

    def _could_serve(self, target: Target, e: Element) -> bool:
        was, kind = target.name or target.label, self._step.kind
        if (
            any(p.search(e.title) and not p.search(was) for p in wording.NEVER_UNASKED)
            or e.disabled
        ):
            return False
        if target.row and not e.row:
            return False
        if kind in ("fill", "select"):
            return e.takes_text if kind == "fill" else e.input == "select"
        if kind == "check":
            return e.role in TOGGLE_ROLES
        return e.is_control and bool(e.input) == (target.role in ("textbox", "combobox"))

    def _fit(self, target: Target, e: Element) -> float:
        was = template.show(target.name or target.label, self._values)
        fit = similarities(self._encoder, plain(was), [plain(e.title)])[0] if e.title else 0
        marks = ("field", "test_id", "dom_id", "look")
        fit += 0.5 * any(getattr(target, m) and getattr(target, m) == getattr(e, m) for m in marks)
        leads = target.href.partition("?")[0]
        fit += 0.5 * bool(leads and e.href and path_fits(leads, e.href, self._values))
        fit += 0.2 * (bool(self._step.writes) and e.submits)
        return fit - 0.3 * (bool(e.column) != bool(target.column)) - 0.05 * e.hidden

    def _described(self, old: Target, e: Element) -> Target:
        """The task's record may be on another page, so any row serves as the pattern."""
        values = dict(self._values)
        cells = self._screen.cells(e)
        said = " | ".join([e.title, *(cell.text for cell in cells)])
        columns = [plain(cell.column) for cell in old.row] or [plain(old.column)]
        for name in (name for name in old.parameters if not mentions(said, values.get(name, ""))):
            same = [cell.text for cell in cells if plain(cell.column) in columns]
            values[name] = next(iter(same or [cell.text for cell in cells]), values.get(name, ""))
        new = describe_target(self._screen, e, values)
        if not new.parameters >= old.parameters:
            raise Unlearnable("It would no longer be told by the task's record.")
        return new.but(neighbours=[], test_id="", dom_id="") if old.parameters else new

    def _opening(self, hidden: Element) -> list[SkillStep]:
        """The click on the closed menu that comes just before a hidden control."""
        before = self._screen.elements[: self._screen.elements.index(hidden)]
        closed = [e for e in before if e.expanded is False and not e.hidden][-1:]
        return [
            SkillStep(kind="click", target=describe_target(self._screen, e, self._values))
            for e in (closed if hidden.hidden else [])
        ]

    def _menus(self, target: Target) -> list[Way]:
        """A menu may not draw its items until it is opened."""
        closed = [e for e in self._screen.controls if e.expanded is False and not e.input]
        titles = [e.title or e.look for e in closed]
        meant = f"more actions {template.show(target.name)}"
        ranked = sorted(
            zip(similarities(self._encoder, meant, titles), range(len(closed)), strict=True),
            reverse=True,
        )
        ways = []
        for likeness, i in ranked[:_OPENERS]:
            with suppress(Unlearnable):
                opener = describe_target(self._screen, closed[i], self._values)
                click = SkillStep(kind="click", target=opener)
                ways.append(Way(0.35 + 0.3 * likeness, [click], again=True))
        return ways
