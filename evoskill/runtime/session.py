"""What the parts of one run share, and how each of them looks and acts."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, Literal

from evoskill.errors import InputError
from evoskill.language.lexicon import code_of, lacks_file
from evoskill.model.action import Action
from evoskill.model.approval import ApprovalRequest, HelpRequest
from evoskill.model.redaction import Redactor
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.retry import is_worded_as_change
from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.task import Task
from evoskill.model.text import plain, quote, timeless
from evoskill.model.trajectory import Run, RunCode, Source
from evoskill.model.urls import origin_of, path_pattern
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.glances import Glances
from evoskill.runtime.guards import overlays
from evoskill.runtime.guards.limits import Limits
from evoskill.runtime.guards.rate_limit import RateLimiter
from evoskill.runtime.hooks import SANDBOX_UPLOADS, Hooks
from evoskill.runtime.recording.pictures import Pictures
from evoskill.runtime.recording.trajectory import TrajectoryRecorder
from evoskill.runtime.task_secrets import TaskSecrets
from evoskill.runtime.writes.approval import Approver
from evoskill.runtime.writes.firewall import WriteFirewall
from evoskill.runtime.writes.irreversible import IrreversibleWrites
from evoskill.runtime.writes.unseen import UnseenWrites
from evoskill.settings import Settings
from evoskill.store.store import LiveStore
from evoskill.surfaces.awaiting import resolve
from evoskill.surfaces.protocol import HasFrames, Surface, SurfaceError

log = logging.getLogger("evoskill")
GoesOn = Callable[[Screen, bool], bool]
"""Given a screen, and whether the page has reacted to the input: whether the next step can come."""
ENTERING = ("type", "fill", "select")
EVENT_POLL = 0.02  # seconds between turns of the browser's event loop, while waiting
_LAST_EVENTS = 0.05  # seconds for a person's last inputs to be reported
_MAX_RELOADS = 4  # of a page that was answered 429


@cache
def _warn_of_language(code: str) -> None:
    log.warning(
        "A page is in the language %r, which has no file. Its writes are classed as costly, and "
        "its Delete buttons are not known by their words. The setting `languages` adds a file.",
        code,
    )  # fmt: skip


class Session:
    """The shared state of one run.

    `store` is None in a sandbox or a recording, where nothing is stored and nobody is asked.
    """

    def __init__(
        self, run: Run, task: Task, redactor: Redactor, surface: Surface, *,
        settings: Settings, hooks: Hooks, rate_limiter: RateLimiter, store: LiveStore | None,
        irreversible: IrreversibleWrites,
    ) -> None:  # fmt: skip
        self.task, self.redactor, self.surface = task, redactor, surface
        self.settings, self.hooks, self.store, self.rate_limiter = (
            settings,
            hooks,
            store,
            rate_limiter,
        )
        self.recorder = TrajectoryRecorder(run, task, redactor, store.runs if store else None)
        self.secrets = TaskSecrets(task, redactor)
        self.limits = Limits(settings)
        self.glances = Glances(surface)
        self.pictures = Pictures(surface, redactor)
        approvals, journal = (store.approvals, store.journal) if store else (None, None)
        self.approver = Approver(
            task, redactor, hooks.approve, approvals, self._picture_for_person, self._await_answer
        )
        self.named_roles = NamedRoles(settings.reads, settings.writes)
        self.firewall = WriteFirewall(
            self.recorder,
            redactor,
            self.approver,
            journal,
            self.halt,
            origin=run.origin,
            values=task.values.values(),
            irreversible=irreversible,
            named=self.named_roles,
            cancellation=self._cancellation,
        )
        self.unseen = UnseenWrites(journal, run.id)
        self.halted: RunHalted | None = None
        self.outputs: dict[str, Any] = {}
        self.user_hook_running = False
        """A hook of the user's is driving the page, and its inputs are not recorded."""
        self.pending_events = 0
        """Event handlers that are still at work, which the run must wait for."""
        self.throttled = False
        """The page itself was answered 429, and must be loaded again."""
        self.page_statuses: dict[str, int] = {}
        """By address, the status with which a page last came."""
        self.written_at = self.answered_at = 0.0
        """When a write was last answered, and when any request was, by `monotonic`."""
        self.writing_since = 0.0
        """When a skill's latest step that commits began."""
        self.in_request = False
        """A request is being held for the firewall."""
        self.page_taken = False
        """The agent has asked for the page, and so may drive it."""
        self._is_held = False
        if hooks.began:
            hooks.began(run.id)

    @property
    def origin(self) -> str:
        return self.firewall.origin

    def halt(self, halt: RunHalted) -> None:
        """Stop the run. No further write leaves, even if an agent drives the page itself."""
        self.stop_soon(halt)
        self.surface.vet_from_now()

    def stop_soon(self, halt: RunHalted) -> None:
        """The part of halting that needs no browser, and so can be done from anywhere."""
        self.halted = self.halted or halt
        self.firewall.close()

    def fired(self, skill_id: str) -> None:
        """Note that a skill has acted in this run."""
        if skill_id not in self.recorder.run.skills:
            self.recorder.update_run(skills=[*self.recorder.run.skills, skill_id])

    def check_running(self) -> None:
        """Raise RunHalted if the run has been stopped, or has reached a cap."""
        if self.halted:
            raise self.halted
        if halt := self._cancellation():
            raise halt
        self.limits.check(len(self.recorder.steps), self.recorder.run.usage)

    def _cancellation(self) -> RunHalted | None:
        if self.hooks.cancelled and self.hooks.cancelled():
            return RunHalted("failed", "The caller cancelled it.", "cancelled")
        return None

    def enforce_limits(self) -> None:
        """Stop the run if it has reached a cap, without raising or touching the browser."""
        try:
            self.check_running()
        except RunHalted as halt:
            self.stop_soon(halt)

    def look(self, *, anew: bool = False) -> Screen:
        """The screen, after waiting out a rate limit and getting help with a CAPTCHA."""
        for _ in range(_MAX_RELOADS):
            if not self.throttled:
                break
            self.throttled = False
            self.await_rate_limit()
            self.surface.perform(Action(kind="reload"))
            self.surface.settle()
        screen = self.glances.screen(anew=anew)
        if lacks_file(screen.language):
            _warn_of_language(code_of(screen.language))
        if challenge := overlays.captcha(screen):
            self.ask_for_help("captcha", f"A CAPTCHA is in the way: {challenge}")
            screen = self.surface.screen()
            if overlays.captcha(screen):
                raise RunHalted("needs_approval", "The CAPTCHA is still there")
        return screen

    def await_rate_limit(self, url: str | None = None) -> None:
        if delay := self.rate_limiter.delay(url or self.surface.url):
            if delay > self.limits.remaining:
                raise RunHalted(
                    "failed", f"The site's request budget allows no more for {delay:.0f} s"
                )
            self.surface.pause(delay)

    def ask_for_help(self, cause: Literal["captcha", "question"], message: str) -> str:
        """Hand the page to a person. Returns what they typed; raises RunHalted if nobody helps."""
        request = HelpRequest(
            cause=cause, message=message, task=self.task.text, url=self.surface.url
        )
        request = self.redactor(request).but(screenshot=self._picture_for_person())
        log.warning("Run %s needs a person. %s", self.recorder.run.id, request.message)
        if self.hooks.help is None:
            raise RunHalted("needs_approval", f"Suspended until a person helps. {request.message}")
        self.surface.watch_inputs()
        with self.surface.vetting(paused=True):
            answer = resolve(self.hooks.help(request))
            if isinstance(answer, Future):
                self.wait_for(answer.done)
                answer = answer.result()
        self.surface.pause(_LAST_EVENTS)
        if answer is None or answer is False:
            raise RunHalted("needs_approval", f"Nobody helped. {request.message}")
        self.surface.settle()
        return "" if answer is True else str(answer)

    def wait_for(self, done: Callable[[], bool]) -> None:
        """Someone else has the page: keep recording until `done`. Raises RunHalted at a cap."""
        with self.surface.leaving_dialogs():
            while not done():
                self.check_running()
                self.surface.pause(EVENT_POLL)

    def _await_answer(self, request: ApprovalRequest) -> bool:
        """Stay at a queued request, if the caller can hold a run. False if no answer came."""
        if self.hooks.hold is None or self._is_held:
            return False
        answered, self._is_held = self.hooks.hold(request), True
        try:
            if self.in_request:  # to use the page now would let the run go on beside its write
                while not wait([answered], EVENT_POLL).done:
                    self.check_running()
            else:
                self.wait_for(answered.done)
            self.check_running()
        except RunHalted as halt:
            if halt.code != "limit":
                raise
            return False
        finally:
            self._is_held = False
            answered.cancel()
        return answered.result()

    def perform(
        self, source: Source, action: Action, screen: Screen, target: Element | None, *,
        goes_on: GoesOn | None = None, **more: Any,
    ) -> Screen:  # fmt: skip
        """Carry out and record one action. Returns the screen that it led to."""
        self.check_running()
        action = self._with_permitted_files(action)
        self.await_rate_limit(action.url)
        if action.kind in ENTERING and action.text:
            if why := self.secrets.objection(action.text, lambda: self.origin_at(target)):
                raise RunHalted("failed", why)
            self.firewall.add_values(action.text)
        if action.kind == "drag" and target:
            more["landings"] = self.surface.landings(target, (action.to_x or 0, action.to_y or 0))
        step = self.recorder.begin(source, action, screen, target=target, **more)
        if self.store and self.recorder.run.request_id and is_worded_as_change(step):
            # A kill during the click would leave no sign of it. The run's end overwrites this.
            self.store.runs.save(self.recorder.redacted().but(steps=[], changed_unseen=True))
        if self.hooks.acting:
            self.hooks.acting(str(self.redactor(step.but(screen=Screen()))))
        try:
            with self.surface.vetting():
                self._input(action, screen, target)
                after = self.settle(goes_on, briefly=source == "skill" and action.kind == "fill")
                if self.recorder.steps[-1].writes:
                    after = None
                    self.surface.await_writes()
                    self.surface.settle()
                if self._cancellation():  # the page may yet send what this action set off
                    self.surface.vet_from_now()
        except SurfaceError as error:
            self.recorder.amend(error=str(error))
            self.recorder.end(screen)
            raise
        if target and target.input == "password" and (entry := self.surface.entry(target)):
            self.recorder.amend(value=entry.value)
        after = after or self.glances.screen()
        self.recorder.end(after)
        return after

    def settle(self, goes_on: GoesOn | None = None, *, briefly: bool = False) -> Screen | None:
        """Wait for what the last input set off. Returns a screen if `goes_on` cut that short."""
        enough: list[Screen] = []

        def ready(reacted: bool) -> bool:
            screen = self.glances.screen()
            enough[:] = [screen] if goes_on and goes_on(screen, reacted) else []
            return bool(enough)

        looks = goes_on or self.glances.active
        ended_early = self.surface.settle(briefly=briefly, ready=ready if looks else None)
        return enough[0] if ended_early else None

    def _input(self, action: Action, screen: Screen, target: Element | None) -> None:
        """A secret that is meant for a row of boxes goes into them piece by piece."""
        is_entry = action.kind in ("type", "fill")
        pieces = self.secrets.pieces(action.text or "", screen, target) if is_entry else []
        for box, text, _ in pieces:
            self.surface.perform(Action(kind="fill", ref=box.ref, text=text), box)
        if not pieces:
            self.surface.perform(action, target)

    def origin_at(self, element: Element | None) -> str:
        """The origin of the frame that holds the element, or else of the page."""
        surface = self.surface
        if element and element.frame and isinstance(surface, HasFrames):
            return origin_of(surface.address_of(element))
        return origin_of(surface.url)

    def _with_permitted_files(self, action: Action) -> Action:
        in_sandbox = self.recorder.run.mode == "sandbox"
        uploadable = SANDBOX_UPLOADS.get() if in_sandbox else self.hooks.uploadable
        if not (action.files and uploadable):
            return action
        try:
            return action.but(files=[*map(uploadable, action.files)])
        except InputError as error:
            # A replay that could not be made is no evidence against its skill.
            code: RunCode = "surface_failed" if in_sandbox else "bad_value"
            raise RunHalted("failed", str(error), code) from None

    def dismiss_overlay(self, screen: Screen, spare: Element | None = None) -> Screen | None:
        """Close a cookie notice or an announcement. Returns the new screen, or None."""
        control = overlays.dismiss_control(screen, spare)
        if control is None:
            return None
        with self.firewall.as_background():
            return self.perform("guard", Action(kind="click", ref=control.ref), screen, control)

    def approve(self, what: str, screen: Screen, target: Element | None, skill: str = "") -> None:
        """Get approval for an irreversible action, or raise RunHalted.

        Raises SkillStopped if the page has changed while the run waited for the answer.
        """
        label = plain(target.title if target and not target.input else what)
        # Standing approvals hash the subject, so its wording must not change.
        subject = f"{label} on {path_pattern(screen.url, self.task.values)}"
        waited = self.approver.require(
            self.origin, subject, what[0].upper() + what[1:], Risk.IRREVERSIBLE,
            record=screen.record(target), values=_entered(screen), skill=skill,
            screen=screen, target=target,
        )  # fmt: skip
        # A skill finds its target again by itself.
        if waited and not skill and not _is_unchanged(screen, self.look(anew=True), target):
            raise SkillStopped(
                f"{quote(screen.record(target))} as it was approved",
                "the page has changed meanwhile", blames_skill=False,
            )  # fmt: skip
        self.firewall.grant_approval()

    def picture(self, raw: bytes | None = None, before: Screen | None = None) -> bytes:
        """A screenshot with no secret on it."""
        return self.pictures.take(raw, before)

    def _picture_for_person(
        self, screen: Screen | None = None, target: Element | None = None
    ) -> bytes | None:
        # A page that waits on its request cannot be pictured.
        return self.pictures.for_person(screen, target, anew=not self.in_request)


def _entered(screen: Screen) -> dict[str, str]:
    return {e.title: e.value for e in screen.controls if e.input and e.value and e.title}


def _is_unchanged(then: Screen, now: Screen, target: Element | None) -> bool:
    """Whether an input aimed at `target` would still do the same, to the same record."""
    same = target and now.element(target.ref)
    if target and not (same and (same.title, same.box) == (target.title, target.box)):
        return False
    is_same_record = timeless(now.record(same)) == timeless(then.record(target))
    return is_same_record and now.url == then.url and _entered(now) == _entered(then)
