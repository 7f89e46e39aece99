"""What evoskill's own agents may do with a run, beyond what `Episode` promises to everyone."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, NamedTuple

from evoskill.model.action import Action, ActResult
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.trajectory import Step
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.episode import AsyncEpisode, Episode
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.locate.locator import Locator
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.skills.executor import Executor
from evoskill.runtime.skills.handover import SkillProgress
from evoskill.settings import Settings


class OpenTabs(NamedTuple):
    """The run's tabs, redacted."""

    urls: list[str]
    active: int
    active_title: str


class DriverAccess:
    """The private side of an episode, and the only code that reaches into one. It holds no state.

    Every method blocks. An asynchronous agent calls those that use the page through `run_sync`.
    Screens, steps and outputs are not redacted.
    """

    def __init__(self, episode: Episode | AsyncEpisode) -> None:
        self._episode, self._session, self._handler = episode, episode._session, episode._handler

    # About the run

    @property
    def settings(self) -> Settings:
        return self._session.settings

    @property
    def origin(self) -> str:
        return self._session.origin

    @property
    def steps(self) -> Sequence[Step]:
        """The trajectory so far."""
        return self._session.recorder.steps

    @property
    def has_finished(self) -> bool:
        """Whether the agent has made its claim."""
        return self._session.recorder.run.claim is not None

    @property
    def outputs(self) -> Mapping[str, Any]:
        return self._session.outputs

    @property
    def secrets(self) -> Mapping[str, str]:
        """Every secret known so far, by the name in its marker. Each function is asked."""
        self._session.secrets.ask(self._session.task.secrets)
        return self._session.redactor.secrets

    def redact(self, text: str) -> str:
        return self._session.redactor.text(text)

    def redacted_outputs(self) -> dict[str, Any]:
        return self._session.redactor(dict(self._session.outputs))

    def read_handover(self) -> SkillProgress | None:
        """`Episode.hints` as data: what a skill did before the agent was called, redacted.

        As with `hints`, the run's atomic skills count as hinted from here on.
        """
        self._episode._atomic_skills.hints(self._handler.screen)
        self._session.recorder.update_run(read_hints=True)
        progress, redactor = self._episode._handover, self._session.redactor
        if progress is None:
            return None
        steps, writes, route = map(redactor, (progress.steps, progress.writes, [*progress.route]))
        return replace(progress, steps=steps, writes=writes, route=route)

    # Looking. Unlike `observe`, none of these counts as the model having seen the screen.

    def look(self) -> Screen:
        """The screen, after the rate-limit and CAPTCHA guards. Raises RunHalted."""
        return self._session.look()

    def peek(self) -> Screen:
        """The screen as it is, with no guard."""
        return self._session.surface.screen()

    @property
    def quiet_for(self) -> float:
        """Seconds since a request was last under way."""
        return self._session.surface.quiet_for

    def tabs(self) -> OpenTabs:
        session, screen = self._session, self._handler.screen
        urls = session.redactor(session.surface.tabs)
        return OpenTabs(urls, screen.tab, self.redact(screen.title))

    def waiter(self) -> Waiter:
        return Waiter(self._session)

    # Acting

    def act(self, action: Action) -> ActResult:
        """`Episode.act`, blocking even on an asynchronous page."""
        return self._episode._act(action)

    @property
    def met_dialog(self) -> bool:
        """Whether the latest `act` opened a native dialog, and so answered it."""
        return bool(self._handler.reported_dialogs)

    def missing_proof(self) -> str | None:
        """Why the latest `use_skill` has not proved that skill's own task done, redacted."""
        return self._episode._parts.missing_proof()

    def halt(self, halt: RunHalted) -> None:
        """End the run for a RunHalted that a method here has raised."""
        self._session.halt(halt)

    def undo(self, action: Action, screen: Screen, target: Element | None) -> Screen:
        """Perform an action that takes back another. It is recorded as a guard's."""
        return self._session.perform("guard", action, screen, target)

    def draft_executor(self, bound: BoundSkill) -> Executor:
        """An executor for steps whose writes are not declared yet."""
        return Executor(self._session, bound, draft=True)

    def locator(self, bound: BoundSkill, step: SkillStep) -> Locator:
        return Locator(self._session, bound, step)

    # While a person or another program drives the page

    def hold_all_writes(self) -> None:
        """For the rest of the run, pass every write through the firewall before it leaves."""
        self._session.surface.vet_from_now()

    def leaving_dialogs(self) -> AbstractContextManager[None]:
        """Native dialogs stay open, for whoever drives the page to answer."""
        return self._session.surface.leaving_dialogs()

    def wait_for(self, done: Callable[[], bool]) -> bool:
        """Keep recording until `done`. Returns False if the run was halted first, as at a cap."""
        try:
            self._session.wait_for(done)
        except RunHalted as halt:
            self._session.halt(halt)
            return False
        return True

    def enforce_limits(self) -> None:
        """Set `Episode.stopped` if the run has reached a cap. It does not use the page."""
        self._session.enforce_limits()

    def qualify_cost(self, note: str) -> None:
        """Say why the counted cost may be wrong, should it stop the run."""
        self._session.limits.cost_note = note

    def note_unrecorded(self, what: str) -> None:
        """Say that something happened which the steps do not show."""
        self._session.recorder.note_unrecorded(what)

    def report_outage(self, error: Exception) -> None:
        """Give up because the model's provider failed. The run teaches nothing, but is checked."""
        self._session.recorder.update_run(outage=str(error))
        self._episode.finish(False, reason=str(error))
