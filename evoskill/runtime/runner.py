"""One run, from opening the task's address to its verdict."""

import inspect
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import Literal

from evoskill.errors import InputError, LibraryError
from evoskill.model import credentials
from evoskill.model.action import Action
from evoskill.model.redaction import MARKER
from evoskill.model.risk import Risk
from evoskill.model.screen import Screen
from evoskill.model.task import Task
from evoskill.model.text import squeeze
from evoskill.model.trajectory import Run, StoredTask
from evoskill.model.urls import desktop_app, is_application, origin_of
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime import expectations
from evoskill.runtime.agent.actions import ActionHandler
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.episode import AsyncEpisode, Episode, account
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.guards.login import Login
from evoskill.runtime.guards.rate_limit import RateLimiter
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.runtime.lifecycle import feedback
from evoskill.runtime.locate.locator import LoggedOut
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.recording.events import SessionWatcher
from evoskill.runtime.recording.secrets import redactor_for, stored_task
from evoskill.runtime.session import Session
from evoskill.runtime.skills import shadow
from evoskill.runtime.skills.executor import Executor
from evoskill.runtime.verdict import RunEvidence, decide
from evoskill.settings import Settings
from evoskill.store.store import Store
from evoskill.surfaces import awaiting
from evoskill.surfaces.protocol import Surface, SurfaceError

log = logging.getLogger("evoskill")
_EXPECT_PATIENCE = 1.5
_UNSAVED = re.compile(r"^\s*[*•]|\*\]?\s*(?:$|[-–—])|[(\[](?:modified|unsaved)", re.I)
_GIVEN_UP = (408, 502, 504)  # by a gateway


@dataclass(frozen=True)
class RunConfig:
    task: Task
    agent: Agent | None
    repertoire: Callable[[str], SkillSet]
    """The skills for the origin on which the run starts."""
    settings: Settings
    pace: RateLimiter
    hooks: Hooks = field(default_factory=Hooks)
    store: Store | None = None
    """Given for a live run, and only then."""
    mode: Literal["live", "sandbox", "recording"] = "live"
    shadow: bool = False
    unproven: frozenset[str] = frozenset()
    """Drafts, whose writes are yet to be learned."""
    on_opening: Callable[[bytes], object] | None = None
    """Is given a screenshot of the screen that the run starts on."""


class Runner:
    def __init__(self, plan: RunConfig, surface: Surface) -> None:
        self._plan, self._surface, self._task = plan, surface, plan.task
        origin = origin_of(plan.task.url or surface.url)
        self._origin = origin if is_application(origin) else ""
        self._repertoire = plan.repertoire(self._origin)
        redactor = redactor_for(plan.task)
        for bound in self._repertoire.composites:
            for name in (p.name for p in bound.skill.parameters if p.secret):
                redactor.add(name, bound.values.get(name, ""))
        run = Run(
            task=stored_task(plan.task, redactor), origin=self._origin, mode=plan.mode,
            platform=surface.platform,
        )  # fmt: skip
        self._session = session = Session(
            run, plan.task, redactor, surface,
            settings=plan.settings, hooks=plan.hooks, pace=plan.pace, store=plan.store,
        )  # fmt: skip
        session.ledger.origin = self._origin
        if plan.store:
            session.ledger.irreversible = self._repertoire.irreversible
            session.ledger.irreversible_patterns = plan.settings.irreversible_writes
        self._login = Login(session, self._repertoire.logins)
        self._lessons = AtomicSkills(
            SkillSet() if plan.shadow else self._repertoire, plan.settings.encoder
        )
        self._facts = RunEvidence(writes=[])
        self._skill_at_fault = False
        self._final: Screen | None = None
        """The screen on which a skill has just checked its postcondition."""
        self.run_id = run.id
        self.screenshot: bytes | None = None
        """Of the final screen."""

    def run(self) -> Run:
        plan, session = self._plan, self._session
        record = plan.store is not None and plan.settings.recordings
        record = record and not desktop_app(self._origin)
        allowed = plan.settings.allowed_domains if plan.store else []
        try:
            with self._surface.watch(SessionWatcher(session), allowed=allowed, record=record):
                try:
                    self._conduct()
                except RunHalted as halt:
                    session.halt(halt)
                except SurfaceError as error:
                    what = "application" if desktop_app(self._origin) else "browser"
                    self._facts.crash = "surface_failed", f"The {what} failed: {error}"
                run = self._conclude()
                teaches = not run.served_by or run.status == "failed"
                if record and teaches:
                    self._keep_recording(run)
                return run
        except BaseException as error:
            if session.trail.run.status == "running":
                self._facts.crash = "interrupted", f"The run was cut short by {error!r}"
                with suppress(LibraryError):
                    self._close(Screen())
            if isinstance(error, SurfaceError):
                return session.trail.redacted()
            raise

    def _conduct(self) -> None:
        self._clear_doubts()
        screen = self._open()
        if self._plan.on_opening:
            self._plan.on_opening(self._session.picture(before=screen))
        handover = ""
        composites = [] if self._plan.shadow else self._repertoire.composites
        logs_in_itself = any(b.skill.steps[0].login for b in composites[:1])
        if screen.is_login and self._plan.hooks.login and not logs_in_itself:
            screen = self._login.renew(self._task.url)
        self._repertoire.refine(screen, self._surface.screenshot)
        if composites:
            fitting = (b for b in composites if Executor(self._session, b).fits(screen))
            handover = self._serve(next(fitting, composites[0]), screen)
            if not handover:
                return
            screen = self._session.look()
        if self._plan.agent is not None:
            self._call_agent(self._plan.agent, screen, handover)

    def _clear_doubts(self) -> None:
        """A task that left a write unknown does not run again unless a person says so."""
        session, store = self._session, self._plan.store
        if store is None:
            return
        origins = self._plan.settings.origins_like(self._origin) if self._origin else None
        doubts = store.journal.doubts(origins)
        for doubt in doubts:
            if _same_task(doubt.task, self._task):
                summary = f"Repeat this task (run {doubt.run_id} may have made {doubt.request})"
                session.consent.require(
                    self._origin, f"repeat {doubt.run_id}", summary, Risk.IRREVERSIBLE
                )
                store.journal.settle(doubt.run_id)
                doubts = store.journal.doubts(origins)
                if not any(_same_task(other.task, self._task) for other in doubts):
                    break
        session.ledger.doubtful = {doubt.digest: doubt.run_id for doubt in doubts}

    def _open(self) -> Screen:
        session, url = self._session, self._task.url
        if url:
            session.keep_pace(url)
            self._surface.perform(Action(kind="navigate", url=url))
        self._surface.settle()
        return session.look()

    def _serve(self, bound: BoundSkill, screen: Screen, *, again: bool = False) -> str:
        """Run a composite skill. Returns what to tell the agent, or nothing if it is not needed."""
        session, trail = self._session, self._session.trail
        session.ledger.origin = session.origin or bound.skill.origin
        session.ledger.values |= set(bound.values.values())
        unproven = bound.id in self._plan.unproven
        executor = Executor(
            session,
            bound,
            unproven=unproven,
            before_step=self._check_login,
            atomics=self._lessons.on,
        )
        fitted = executor.fits(screen)
        try:
            screen = executor.run(screen)
        except SkillStopped as stop:
            if isinstance(stop, LoggedOut) and self._login.possible and not again:
                screen = self._login.renew(self._task.url)
                if not executor.receipts.accepted:
                    return self._serve(bound, screen, again=True)
            self._facts.skill_stop = f"The skill {bound.name} stopped: {stop}."
            # A task that starts on some other screen was never this skill's to do.
            self._skill_at_fault = stop.blames_skill and (bool(executor.done) or fitted)
            trail.note(skill_stop=self._facts.skill_stop, stopped_skill=bound.id)
            self._surface.await_writes()
            if any(w.outcome == "unknown" for step in trail.steps for w in step.sent):
                raise RunHalted("unknown", self._facts.skill_stop) from None
            return account(executor, bound, stop)
        finally:
            if executor.acted or executor.done:
                session.fired(bound.id)
        trail.note(served_by=bound.id)
        if self._plan.hooks.check is None:
            self._final, self._facts.shortfall = executor.receipts.shortfall(screen)
            self._facts.complained = bool(executor.receipts.new_errors(self._final))
        else:  # the check judges, but should not be called on a page that is still on its way
            self._surface.settle()
        return ""

    def _check_login(self) -> None:
        if self._login.expired():
            raise LoggedOut(self._surface.screen())

    def _call_agent(self, agent: Agent, screen: Screen, handover: str) -> None:
        session, plan = self._session, self._plan
        session.ledger.handed_over = set(session.ledger.not_again)
        actor = ActionHandler(session, self._lessons, self._login, set(plan.unproven))
        actor.screen = screen
        offers = [] if plan.shadow else self._repertoire.related
        kind = (
            AsyncEpisode
            if awaiting.is_async(agent) or awaiting.is_async(self._surface.native)
            else Episode
        )
        episode = kind(session, actor, self._lessons, offers, handover)
        actor.prepare()
        first = len(session.trail.steps)
        session.trail.note(agent_calls=1)
        self._surface.watch_inputs()
        self._surface.vet_from_now(session.ledger.guarded_paths)
        try:
            outcome = agent(episode)
            if inspect.isawaitable(outcome) and kind is Episode:
                getattr(outcome, "close", lambda: None)()
                raise InputError("the agent is asynchronous: use `await agent.arun(task)`")
            awaiting.resolve(outcome)
        except Exception as error:
            log.debug("The agent raised %s", session.redactor.text(repr(error)))
            self._facts.crash = (
                "agent_raised",
                f"The agent raised {type(error).__name__}: {squeeze(str(error))[:500]}",
            )
        self._surface.settle()
        self._facts.agent_acted = len(session.trail.steps) > first

    def _conclude(self) -> Run:
        session, facts, final = self._session, self._facts, Screen()
        with suppress(SurfaceError):
            deadline = monotonic() + self._plan.settings.timeout
            while session.pending_events and monotonic() < deadline:
                self._surface.pause(0.02)
            self._surface.await_writes()
            final = self._final or self._surface.screen()
            session.trail.end(final)
            halted = session.halted and session.halted.status != "unknown"
            if not halted and not facts.crash:
                final = self._judge(final)
            served = session.trail.run.served_by and self._plan.store
            if self._plan.settings.screenshots and not (served and facts.check is not False):
                self.screenshot = session.picture(before=final)
        self._surface.await_writes()
        return self._close(final)

    def _judge(self, screen: Screen) -> Screen:
        session, facts, check = self._session, self._facts, self._plan.hooks.check
        if expect := self._task.expectation:
            patience = Waiter(session)
            with suppress(RunHalted):
                while expectations.first_unmet_expectation(expect, screen) and (
                    later := patience.wait(screen, _EXPECT_PATIENCE)
                ):
                    screen = later
            facts.unmet = expectations.first_unmet_expectation(expect, screen)
        if check is not None:
            session.unwatched = True
            try:
                with session.ledger.excusing():
                    facts.check = bool(awaiting.resolve(check(self._task, self._surface.native)))
            except Exception as error:
                facts.check_error = f"The check raised {type(error).__name__}: {error}"
        return screen

    def _close(self, final: Screen) -> Run:
        session, facts, store = self._session, self._facts, self._plan.store
        trail = session.trail
        trail.end(final)
        facts.writes = [write for step in trail.steps for write in step.sent]
        facts.halt, facts.claim, facts.said = session.halted, trail.run.claim, trail.run.reason
        facts.unsaved = bool(desktop_app(self._origin) and _UNSAVED.search(final.title))
        status, code, reason, judge = decide(facts)
        screens = [step.screen for step in trail.steps] + [final]
        read = {b.id for s in screens for b in self._lessons.on(s) if b.id in self._lessons.told}
        visited = (origin_of(screen.url) for screen in screens if screen.url.startswith("http"))
        trail.note(
            status=status, code=code, reason=reason, judge=judge, outputs=session.outputs,
            hinted=sorted(read),
            seconds=round(session.limits.elapsed, 3), origin=self._origin or next(visited, ""),
        )  # fmt: skip
        trail.note(written_to=sorted({origin_of(write.url) for write in facts.writes}))
        if self._plan.shadow and self._repertoire.composites:
            trail.note(shadow=shadow.compare(self._repertoire.composites[0], trail.steps, final))
        run = trail.close(final, self.screenshot)
        if store:
            # What the application itself has not answered may yet land, whatever the check saw.
            over = all(w.reply and w.reply.status not in _GIVEN_UP for w in facts.writes)
            if facts.check or (facts.check is False and over):
                store.journal.settle(run.id)
            if self._skill_at_fault:
                feedback.count(store, run.stopped_skill, run, succeeded=False)
            feedback.count_verdict(store, run)
        return run

    def _keep_recording(self, run: Run) -> None:
        store, steps = self._plan.store, self._session.trail.steps
        assert store is not None
        exchanges, tokens = self._surface.recording()
        writes = {(w.method, w.url) for step in steps for w in step.sent}
        exchanges = [replace(e, is_write=(e.method, e.url) in writes) for e in exchanges]
        tokens += [
            v for s in steps for w in s.writes for k, v in w.fields.items() if k not in w.data
        ]
        try:
            store.recordings.save(
                run.id, credentials.strip(exchanges, tokens, self._session.redactor)
            )
        except OSError as error:
            log.warning("The recording of run %s could not be kept: %s", run.id, error)


def _same_task(stored: StoredTask, task: Task) -> bool:
    def same(redacted: object, given: object) -> bool:
        pieces = MARKER.split(squeeze(str(redacted)))[::2]
        return (
            re.fullmatch(".+".join(map(re.escape, pieces)), squeeze(str(given)), re.I) is not None
        )

    then, now = stored.to_task().values, task.values
    return same(stored.text, task.text) and all(
        same(then[k], now[k]) for k in then.keys() & now.keys()
    )
