"""What an agent is handed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

from evoskill.errors import RunStoppedError
from evoskill.model.action import Action, ActResult, as_action
from evoskill.model.listing import incomplete, mark_whole
from evoskill.model.redaction import marker
from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.task import Task
from evoskill.model.trajectory import Usage
from evoskill.runtime import traces
from evoskill.runtime.agent.actions import ActionHandler
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.agent.parts import Parts, open_parameters
from evoskill.runtime.agent.routes import route_in
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.guards.anchor import Anchor
from evoskill.runtime.session import Session
from evoskill.runtime.skills.handover import SkillProgress
from evoskill.surfaces import awaiting

_MAX_IGNORED_STOPS = 20  # refused actions after a stop, before `act` raises


@dataclass(frozen=True)
class Observation:
    """One look at the screen, with secrets painted out and redacted."""

    screenshot: bytes = field(repr=False)
    """A JPEG of the viewport, one pixel to a unit of the coordinates that `act` takes."""
    url: str
    title: str
    width: int
    height: int
    tabs: list[str]
    tab: int
    elements: list[Element] = field(repr=False)
    """Controls and text, in document order, including what lies beyond the viewport."""
    _screen: Screen = field(repr=False)

    def row_of(self, element: Element) -> list[str]:
        """The texts of the row or card that holds an element."""
        return [cell.text for cell in self._screen.cells(element) if "/" not in cell.column]


@dataclass(frozen=True)
class SkillOffer:
    """A composite skill that the agent may use as a part of its task."""

    name: str
    description: str
    parameters: list[str]


class _EpisodeBase:
    """What `Episode` and `AsyncEpisode` share. The methods that block are private here."""

    def __init__(
        self,
        session: Session,
        handler: ActionHandler,
        atomic_skills: AtomicSkills,
        parts: Parts,
        handover: SkillProgress | None,
    ) -> None:
        self._session, self._handler, self._atomic_skills = session, handler, atomic_skills
        self._parts, self._handover = parts, handover
        self._ignored = 0
        self._task = session.secrets.for_agent(
            lambda: sum(len(step.writes) for step in session.recorder.steps), session.stop_soon
        )

    @property
    def task(self) -> Task:
        return self._task

    @property
    def page(self) -> Any:
        """The caller's Playwright page. Driving it directly is recorded."""
        self._session.page_taken = True
        return self._session.surface.native

    @property
    def hints(self) -> str:
        """Text for the agent's prompt: lessons, and what a skill has already done."""
        self._session.recorder.update_run(read_hints=True)
        handover = str(self._handover) if self._handover else ""
        parts = (handover, self._atomic_skills.hints(self._handler.screen))
        return self._session.redactor.text("\n\n".join(filter(None, parts)))

    @property
    def prompt(self) -> str:
        """The task in words for a model. A secret appears as a marker, which `act` fills in."""
        task, redactor = self.task, self._session.redactor
        lines = [task.text, *(f"{n}. {step}" for n, step in enumerate(task.steps, 1))]
        lines += [
            f"{name}: {value}" for name, value in task.values.items() if value not in task.text
        ]
        functions = [name for name, text in task._secret_texts.items() if text == marker(name)]
        if names := dict.fromkeys([*redactor.secrets, *functions]):
            markers = ", ".join(map(marker, names))
            lines.append(f"To enter a secret, type its marker exactly as written: {markers}")
        return redactor.text("\n".join(lines))

    @property
    def stopped(self) -> str:
        """Why a guard has ended the run; empty while it goes on."""
        halted = self._session.halted
        return self._session.redactor.text(halted.reason) if halted else ""

    @property
    def skills(self) -> list[SkillOffer]:
        """The skills for similar tasks, and then the routes to the screens that they know."""
        offers, routes = self._parts.offers, self._parts.routes
        return [
            *(SkillOffer(n, b.skill.describe(), open_parameters(b)) for n, b in offers.items()),
            *(SkillOffer(n, route_in(b).describe(), []) for n, b in routes.items()),
        ]

    def finish(
        self, success: bool, outputs: Mapping[str, Any] | None = None, reason: str = ""
    ) -> None:
        """The agent's own claim. `outputs` are values from the screen; prose goes in `reason`."""
        self._session.recorder.update_run(claim=bool(success), reason=reason)
        known, given = self._session.outputs, to_jsonable_python(dict(outputs or {}), fallback=str)
        for name in incomplete(known):
            if given.get(name, known[name]) != known[name]:  # it has read on by itself
                mark_whole(known, name, whole=True)
        known.update(given)

    def spend(
        self, input_tokens: int = 0, output_tokens: int = 0, cost: float = 0, *, model: str = "",
        provider: str = "",
    ) -> None:  # fmt: skip
        """Count a model call. At the cost cap (US dollars) the run stops."""
        recorder = self._session.recorder
        spent = Usage(input_tokens=input_tokens, output_tokens=output_tokens, cost=cost)
        recorder.update_run(usage=recorder.run.usage + spent)
        traces.spent(recorder, spent, provider, model)
        if recorder.run.usage.cost >= self._session.settings.max_cost:
            self._session.enforce_limits()

    def _observe(self) -> Observation:
        session = self._session
        try:
            screen = session.look()
        except RunHalted as halt:
            session.halt(halt)
            screen = session.surface.screen()
        pixels = session.surface.screenshot()
        self._handler.screen, self._handler.anchor = screen, Anchor(screen, pixels)
        safe = session.redactor(screen)
        return Observation(
            session.picture(pixels, screen), safe.url, safe.title, safe.width, safe.height,
            session.redactor(session.surface.tabs), safe.tab, safe.shown, safe,
        )  # fmt: skip

    def _confirm(self, summary: str) -> bool:
        session = self._session
        try:
            session.check_running()
            record = self._handler.screen.record(None)
            session.approver.require(session.origin, summary, summary, Risk.COSTLY, record=record)
        except RunHalted as halt:
            session.halt(halt)
            return False
        return True

    def _act(self, action: Action | Mapping[str, Any]) -> ActResult:
        if self._session.halted:
            self._ignored += 1
            if self._ignored > _MAX_IGNORED_STOPS:
                raise RunStoppedError(self.stopped)
        return self._handler.act(as_action(action))


class Episode(_EpisodeBase):
    """One task, as a synchronous agent sees it."""

    def observe(self) -> Observation:
        return self._observe()

    def act(self, action: Action | Mapping[str, Any]) -> ActResult:
        """Act through the guards. A refusal is a result; only a malformed action raises."""
        return self._act(action)

    def confirm(self, summary: str) -> bool:
        """Put a question of the agent's own to `approve`. A no ends the run."""
        return self._confirm(summary)

    def use_skill(self, name: str, values: Mapping[str, object] | None = None) -> ActResult:
        """Run one of `skills`, or any other of the application's, from the current screen."""
        return self._parts.use(name, values or {})


class AsyncEpisode(_EpisodeBase):
    """One task, as an asynchronous agent sees it."""

    async def observe(self) -> Observation:
        return await awaiting.run_sync(self._observe)

    async def act(self, action: Action | Mapping[str, Any]) -> ActResult:
        """Act through the guards. A refusal is a result; only a malformed action raises."""
        return await awaiting.run_sync(self._act, action)

    async def confirm(self, summary: str) -> bool:
        """Put a question of the agent's own to `approve`. A no ends the run."""
        return await awaiting.run_sync(self._confirm, summary)

    async def use_skill(self, name: str, values: Mapping[str, object] | None = None) -> ActResult:
        """Run one of `skills`, or any other of the application's, from the current screen."""
        return await awaiting.run_sync(self._parts.use, name, values or {})
