"""One run, from opening the task's address to its verdict."""

import inspect
import logging
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Literal

from evoskill.errors import InputError, LibraryError
from evoskill.language import wording
from evoskill.model.base import new_id
from evoskill.model.listing import incomplete
from evoskill.model.screen import Screen
from evoskill.model.task import Task
from evoskill.model.text import squeeze
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app, is_application, origin_of
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime import expectations, traces
from evoskill.runtime.agent.actions import ActionHandler
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.agent.parts import Parts
from evoskill.runtime.episode import AsyncEpisode, Episode
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.guards.backstop import Backstop
from evoskill.runtime.guards.kept_logins import KeptLogin
from evoskill.runtime.guards.login import Login
from evoskill.runtime.guards.rate_limit import RateLimiter
from evoskill.runtime.guards.watchdog import Watchdog
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.runtime.lifecycle import feedback
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.recording.events import SessionWatcher
from evoskill.runtime.recording.secrets import redactor_for, stored_task
from evoskill.runtime.recording.traffic import save_recording
from evoskill.runtime.session import EVENT_POLL, Session
from evoskill.runtime.skills import shadow, trial
from evoskill.runtime.skills.composite_run import CompositeRun
from evoskill.runtime.skills.confirmed_shortcuts import ConfirmedShortcuts
from evoskill.runtime.skills.executor import Executor
from evoskill.runtime.skills.free_wording import FreeWording
from evoskill.runtime.skills.handover import SkillProgress, route_of
from evoskill.runtime.skills.opening import Opening
from evoskill.runtime.verdict import RunEvidence, decide
from evoskill.runtime.writes.irreversible import IrreversibleWrites
from evoskill.runtime.writes.unresolved import check_unresolved_writes
from evoskill.settings import Settings
from evoskill.store.store import LiveStore
from evoskill.surfaces import awaiting
from evoskill.surfaces.protocol import Surface, SurfaceError

log = logging.getLogger("evoskill")
_EXPECT_WAIT = 1.5  # seconds of an idle screen before an expectation counts as unmet
_MAX_ERROR_LENGTH = 500  # characters of an agent's exception that go into the reason
_GATEWAY_TIMEOUTS = (408, 502, 504)  # the application may still be working on the request


@dataclass(frozen=True)
class RunConfig:
    """Everything that a run is given, apart from its surface."""

    task: Task
    agent: Agent | None
    skills_for: Callable[[str], SkillSet]
    """The skills for the origin on which the run starts."""
    settings: Settings
    rate_limiter: RateLimiter
    hooks: Hooks = field(default_factory=Hooks)
    store: LiveStore | None = None
    """Given for a live run, and only then."""
    mode: Literal["live", "sandbox", "recording"] = "live"
    shadow: bool = False
    drafts: frozenset[str] = frozenset()
    """Ids of the drafts, whose writes are yet to be learned."""
    on_opening: Callable[[bytes], object] | None = None
    """Is given a screenshot of the screen that the run starts on."""
    run_id: str = field(default_factory=new_id)
    request_id: str = ""
    holds_all_writes: bool = False
    """Each write of an agent's is held until it is journalled, and so known after a kill."""
    kept_login: KeptLogin | None = None
    """Given for a run in a browser context that ends with it."""
    backstop: Backstop | None = None
    """Given for a run whose browser can be taken from it."""
    shortcuts: ConfirmedShortcuts | None = None
    """Given for a live run."""


class Runner:
    """Carries out one run: opens the task, tries a skill, calls the agent, and judges."""

    def __init__(self, config: RunConfig, surface: Surface) -> None:
        self._config, self._surface, self._task = config, surface, config.task
        origin = origin_of(config.task.url or surface.url)
        self._origin = origin if is_application(origin) else ""
        self._skill_set = config.skills_for(self._origin)
        redactor = redactor_for(config.task)
        for bound in self._skill_set.composites:
            for name in (p.name for p in bound.skill.parameters if p.secret):
                redactor.add(name, bound.values.get(name, ""))
        run = Run(
            task=stored_task(config.task, redactor), origin=self._origin, mode=config.mode,
            platform=surface.platform, id=config.run_id, request_id=config.request_id,
        )  # fmt: skip
        irreversible = IrreversibleWrites()
        if config.store:
            irreversible = IrreversibleWrites(
                self._skill_set.irreversible, config.settings.irreversible_writes
            )
        self._session = session = Session(
            run, config.task, redactor, surface, settings=config.settings, hooks=config.hooks,
            rate_limiter=config.rate_limiter, store=config.store, irreversible=irreversible,
        )  # fmt: skip
        self._login = Login(session, self._skill_set.logins, config.kept_login)
        self._atomic_skills = AtomicSkills(
            SkillSet() if config.shadow else self._skill_set, config.settings.encoder
        )
        self._opening = Opening(session, config.shortcuts)
        self._evidence = RunEvidence(writes=[])
        self._composite = CompositeRun(
            session, self._evidence, self._login, self._atomic_skills, config.drafts
        )
        self._unconfirmed: BoundSkill | None = None
        """A skill on trial that did not run, since nobody could confirm its commits."""
        self.run_id = run.id
        self.screenshot: bytes | None = None
        """A picture of the final screen, once the run is over."""
        self._held = config.backstop.held if config.backstop else nullcontext
        if config.backstop:
            config.backstop.end = self._close_abandoned

    @traces.steps
    def run(self) -> Run:
        config, session = self._config, self._session
        live = config.store is not None
        record = live and config.settings.recordings and not desktop_app(self._origin)
        allowed = config.settings.allowed_domains if live else []
        if config.kept_login:
            self._login.restore(next(filter(self._may_run, self._composites()[:1]), None))
        try:
            with self._surface.watch(SessionWatcher(session), allowed=allowed, record=record):
                try:
                    self._execute()
                except RunHalted as halt:
                    session.halt(halt)
                except SurfaceError as error:
                    what = "application" if desktop_app(self._origin) else "browser"
                    self._evidence.crash = "surface_failed", f"The {what} failed: {error}"
                run = self._conclude()
                self._opening.conclude(run)
                if config.kept_login:
                    config.kept_login.conclude(run)
                worth_learning = not run.served_by or run.status == "failed"
                if record and worth_learning:
                    save_recording(session)
                return run
        except BaseException as error:
            with self._held(), suppress(LibraryError):
                if session.recorder.run.status == "running":
                    self._evidence.crash = "interrupted", f"The run was cut short by {error!r}"
                    self._close(Screen())
            if isinstance(error, SurfaceError):
                return session.recorder.redacted()
            raise
        finally:
            session.unseen.release()

    def _execute(self) -> None:
        check_unresolved_writes(self._session, self._origin)
        first = next(filter(self._may_run, self._composites()[:1]), None)
        is_only = first and len(self._composites()) == 1 and first.id not in self._config.drafts
        screen, skipped = self._opening.open(first if is_only else None), self._opening.skipped
        if self._config.on_opening:
            self._config.on_opening(self._session.picture(before=screen))
        handover = None
        logs_in_itself = first is not None and first.skill.steps[0].login
        if screen.is_login and self._config.hooks.login and not logs_in_itself:
            screen = self._login.renew(self._task.url)
        bound = first if skipped else self._skill_for(screen)
        if bound and self._may_run(bound):
            handover = self._composite.run(bound, screen, skipped=skipped)
            if handover is None:
                return
            screen = self._session.look()
        elif bound and bound.skill.remainder:
            handover = route_of(bound)
        elif bound and self._config.agent is None:
            why = f"The skill {bound.name} is on trial, and needs `approve` to confirm its writes."
            self._evidence.skill_stop = why
        else:
            self._unconfirmed = bound
        if self._config.agent is not None:
            self._call_agent(self._config.agent, screen, handover)

    def _skill_for(self, screen: Screen) -> BoundSkill | None:
        """The skill for the task on its first screen: by wording, by meaning, or by the matcher."""
        self._skill_set.refine(screen, self._surface.screenshot)
        bound = self._choose(screen)
        if self._config.store and not self._config.shadow and (not bound or bound.skill.remainder):
            return self._match_freely() or bound
        return bound

    def _match_freely(self) -> BoundSkill | None:
        """The matcher's choice. Without one, the run says which skill came closest."""
        session = self._session
        free = FreeWording(session, self._skill_set)
        if bound := free.match():
            return bound
        closest = session.redactor.text(f"{self._skill_set.closest()} {free.objection}".strip())
        session.recorder.update_run(closest=closest)
        if self._config.agent is None:
            nobody = "No active skill does this task, and there is no agent."
            self._evidence.unserved = f"{nobody} {closest}".strip()
        return None

    def _composites(self) -> list[BoundSkill]:
        """Those that may take part. On a real task, a partial skill needs an agent to go on."""
        config = self._config
        takes_partial = config.agent is not None or config.store is None
        composites = [] if config.shadow else self._skill_set.composites
        return [bound for bound in composites if takes_partial or not bound.skill.remainder]

    def _choose(self, screen: Screen) -> BoundSkill | None:
        """The first whole skill that starts on this screen, or else waits for its own."""
        composites = self._composites()
        whole = [bound for bound in composites if not bound.skill.remainder]
        fitting = (b for b in whole or composites if Executor(self._session, b).fits(screen))
        return next(fitting, composites[0] if composites else None)

    def _may_run(self, bound: BoundSkill) -> bool:
        has_agent = self._config.agent is not None
        if bound.on_trial and not trial.may_run(self._session, bound, has_agent=has_agent):
            return False
        return bool(bound.skill.steps)

    def _call_agent(self, agent: Agent, screen: Screen, handover: SkillProgress | None) -> None:
        session, config = self._session, self._config
        session.firewall.hand_over()
        handler = ActionHandler(session, self._atomic_skills, self._login, set(config.drafts))
        handler.screen = session.look() if screen.left_out else screen
        parts = Parts(session, handler, SkillSet() if config.shadow else self._skill_set)
        kind = (
            AsyncEpisode
            if awaiting.is_async(agent) or awaiting.is_async(self._surface.native)
            else Episode
        )
        episode = kind(session, handler, self._atomic_skills, parts, handover)
        handler.prepare()
        first = len(session.recorder.steps)
        session.recorder.update_run(agent_calls=1)
        if (
            config.store and config.request_id
        ):  # after a kill, this shows that an agent had the page
            config.store.runs.save(session.recorder.redacted().but(steps=[]))
        self._surface.watch_inputs()
        # A write that is not held could leave after the run has lost its request id.
        held = ["*"] if config.holds_all_writes else session.firewall.guarded_paths
        self._surface.vet_from_now(held)
        backstop, halt = config.backstop, session.limits.out_of_time()
        watchdog = Watchdog(
            session.limits.remaining, lambda: session.stop_soon(halt),
            backstop.abandon if backstop else None,
        )  # fmt: skip
        try:
            outcome = watchdog.call(partial(agent, episode))
            if inspect.isawaitable(outcome) and kind is Episode:
                getattr(outcome, "close", lambda: None)()
                raise InputError("the agent is asynchronous: use `await agent.arun(task)`")
            watchdog.wait(outcome)
        except Exception as error:
            log.debug("The agent raised %s", session.redactor.text(repr(error)))
            message = squeeze(str(error))[:_MAX_ERROR_LENGTH]
            reason = f"The agent raised {type(error).__name__}: {message}"
            self._evidence.crash = "agent_raised", reason
        if watchdog.fired:
            session.halt(halt)
            if watchdog.may_act and not desktop_app(self._origin):
                self._surface.await_writes()
                awaiting.resolve(self._surface.native.close())
                return
        self._surface.settle()
        self._evidence.agent_acted = len(session.recorder.steps) > first
        if not first and (alias := parts.alias()):
            session.recorder.update_run(alias=alias)

    def _close_abandoned(self) -> Run:
        """Close the run from another thread. What the page sent meanwhile was never reported."""
        session = self._session
        if session.recorder.run.status != "running":  # it hung while its page was being closed
            traces.report(session)
            return session.recorder.redacted()
        session.stop_soon(session.limits.out_of_time())
        if session.page_taken or session.recorder.steps:
            session.unseen.suspect(session.origin, session.origin)
        self._evidence.abandoned = True
        try:
            return self._close(Screen())
        finally:
            session.unseen.release()
            traces.report(session)

    def _conclude(self) -> Run:
        """Wait for what is still under way, judge the final screen, and close the run."""
        session, evidence, final = self._session, self._evidence, Screen()
        with suppress(SurfaceError):
            deadline = monotonic() + self._config.settings.timeout
            while session.pending_events and monotonic() < deadline:
                self._surface.pause(EVENT_POLL)
            self._surface.await_writes()
            final = self._composite.final or self._surface.screen()
            session.recorder.end(final)
            halted = session.halted and session.halted.status != "unknown"
            if not (halted or evidence.crash or evidence.unserved):
                final = self._judge(final)
            served = session.recorder.run.served_by and self._config.store
            if self._config.settings.screenshots and not (served and evidence.check is not False):
                self.screenshot = session.picture(before=final)
        self._surface.await_writes()
        with self._held():
            session.unseen.clear()
            return self._close(final)

    def _judge(self, screen: Screen) -> Screen:
        """Apply `Task.expect` and the user's check. Returns the screen that was judged."""
        session, evidence, check = self._session, self._evidence, self._config.hooks.check
        if expect := self._task.expectation:
            waiter = Waiter(session)
            with suppress(RunHalted):
                while expectations.first_unmet_expectation(expect, screen) and (
                    later := waiter.wait(screen, _EXPECT_WAIT)
                ):
                    screen = later
            evidence.expectation_checked = True
            evidence.unmet = expectations.first_unmet_expectation(expect, screen)
        if check is not None:
            session.user_hook_running = True
            try:
                with session.firewall.as_background():
                    evidence.check = bool(awaiting.resolve(check(self._task, self._surface.native)))
            except Exception as error:
                evidence.check_error = f"The check raised {type(error).__name__}: {error}"
        return screen

    def _close(self, final: Screen) -> Run:
        """Decide the verdict, store the run, and count it for its skills."""
        session, evidence, store = self._session, self._evidence, self._config.store
        recorder = session.recorder
        recorder.end(final)
        evidence.writes = [write for step in recorder.steps for write in step.sent]
        evidence.writes += filter(None, [session.unseen.stand_in])
        evidence.halt, evidence.incomplete = session.halted, incomplete(session.outputs)
        evidence.claim, evidence.agent_reason = recorder.run.claim, recorder.run.reason
        evidence.unsaved = bool(desktop_app(self._origin) and wording.UNSAVED.search(final.title))
        status, code, reason, judge = decide(evidence)
        screens = [step.screen for step in recorder.steps] + [final]
        visited = (origin_of(screen.url) for screen in screens if screen.url.startswith("http"))
        recorder.update_run(
            status=status, code=code, reason=reason, judge=judge, outputs=session.outputs,
            hinted=self._atomic_skills.hinted_on(screens),
            seconds=round(session.limits.elapsed, 3), origin=self._origin or next(visited, ""),
        )  # fmt: skip
        recorder.update_run(written_to=sorted({origin_of(write.url) for write in evidence.writes}))
        whole = (bound for bound in self._skill_set.composites if not bound.skill.remainder)
        if shadowed := next(whole, None) if self._config.shadow else self._unconfirmed:
            recorder.update_run(
                shadow=shadow.compare(shadowed, recorder.steps, final, session.outputs)
            )
        run = recorder.close(final, self.screenshot)
        if store:
            # What the application itself has not answered may yet land, whatever the check saw.
            answered = all(
                w.reply and w.reply.status not in _GATEWAY_TIMEOUTS for w in evidence.writes
            )
            if evidence.check or (evidence.check is False and answered):
                store.journal.settle(run.id)
            if self._composite.at_fault:
                feedback.count_outcome(store, run.stopped_skill, run, succeeded=False)
            feedback.count_verdict(store, run)
        return run
