"""One action of an agent, through the guards and the atomic skills."""

from contextlib import ExitStack, suppress
from typing import Literal

from evoskill.model.action import Action, ActResult
from evoskill.model.redaction import MARKER, restore
from evoskill.model.screen import Dialog, Element, Screen
from evoskill.model.text import plain, quote
from evoskill.model.urls import origin_of
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.agent.lifted_lessons import LiftedLessons
from evoskill.runtime.agent.starter_skills import StarterSkills
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.guards.anchor import Anchor
from evoskill.runtime.guards.irreversible import IrreversibleActionGuard
from evoskill.runtime.guards.login import Login
from evoskill.runtime.locate.match import find
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.session import Session
from evoskill.runtime.skills import outputs
from evoskill.runtime.skills.executor import Executor
from evoskill.surfaces.protocol import SurfaceError

_PRESSING = ("click", "check", "drag", "mouse_down", "fill", "select", "upload")
_BY_ELEMENT = ("fill", "select", "upload", "read")
_READ_WAIT = 1  # seconds of an idle screen before a value counts as unreadable


class Refusal(Exception):
    """An action is not carried out. The message tells the agent why, and the run goes on."""


class ActionHandler:
    """Carries out `Episode.act`. `drafts` are the ids of skills whose writes are not yet known."""

    def __init__(
        self, session: Session, atomic_skills: AtomicSkills, login: Login, drafts: set[str]
    ) -> None:
        self._session, self._atomic_skills = session, atomic_skills
        self._login, self._drafts = login, drafts
        self.anchor: Anchor | None = None
        self.screen = Screen()
        self.reported_dialogs: list[Dialog] = []
        """The native dialogs that the result of the latest action tells of."""
        self._last_logged_in_url: str | None = None
        self._last_pixels: bytes | None = None
        self._stops: dict[tuple[str, str], SkillStopped] = {}
        """By skill and screen, where one has waited in vain. It does not wait there again."""
        self._irreversible_guard = IrreversibleActionGuard(session)
        self._starter_skills = StarterSkills(session, atomic_skills)
        self._lifted_lessons = LiftedLessons(session, atomic_skills.lifted)

    def act(self, action: Action) -> ActResult:
        session, first = self._session, len(self._session.recorder.steps)
        self.reported_dialogs = []
        try:
            session.check_running()
            result = self._guarded(action)
            if session.halted:
                raise session.halted
        except RunHalted as halt:
            session.halt(halt)
            self.reported_dialogs = []
            result = ActResult(
                status="refused", reason=f"{halt.reason} The run is over.", stop=True
            )
        except (Refusal, SkillStopped, SurfaceError) as refusal:
            result = self._refused(action, refusal, first)
        return session.redactor(result)

    def prepare(self) -> None:
        """Apply the skills that the screen alone triggers, even for an agent that skips `act`."""
        self.screen = self._starter_skills.wait_until_idle(self.screen)
        for bound in self._atomic_skills.on(self.screen):
            trigger = bound.skill.trigger
            if trigger and not trigger.intent and not trigger.hit:
                with suppress(SkillStopped):
                    self.screen = self._apply(bound, self.screen, [])
        self.screen = self._lifted_lessons.follow_up(self.screen, [])

    def _refused(self, action: Action, refusal: Exception, first: int) -> ActResult:
        """Record a refusal, which counts towards the limit on actions with no effect."""
        session, reason = self._session, str(refusal)
        if not any(step.error == reason for step in session.recorder.steps[first:]):
            mismatch = isinstance(refusal, SkillStopped)
            session.recorder.begin("agent", action, self.screen, error=reason, mismatch=mismatch)
            session.recorder.end(self.screen)
        try:
            session.limits.progress(session.recorder.steps[-1].but(action=action), self.screen)
        except RunHalted as halt:
            session.halt(halt)
        return ActResult(status="refused", reason=reason, stop=session.halted is not None)

    def _guarded(self, action: Action) -> ActResult:
        session = self._session
        screen = self.screen = session.look()
        session.recorder.end(screen)
        self._stay_logged_in(screen)
        if action.kind == "ask_human":
            return ActResult(
                status="done", value=session.ask_for_help("question", action.text or "")
            )
        action, target = self._resolve(self._with_secrets(action, screen), screen)
        pixels = self._check_anchor(action, screen, target)
        obstructed = (
            action.kind in _PRESSING and target and (target.covered or not target.is_control)
        )
        applied: list[str] = []
        if obstructed and (cleared := self._clear(action, screen, target, applied)):
            screen = self.screen = cleared
            action, target = self._resolve_again(action, screen, target)
        triggered = self._atomic_skills.triggered(screen, action, target)
        for bound in _with_placement(triggered, "before"):
            if (after := self._apply(bound, screen, applied)) is not screen:
                screen = self.screen = after
                action, target = self._resolve_again(action, screen, target)
        first, before = len(session.recorder.steps), screen
        redirect = next(
            (b for b in _with_placement(triggered, "instead") if _redirects(b, screen, target)),
            None,
        )
        meant = None
        if redirect:
            screen = self._apply(redirect, screen, applied, intent=action.intent)
        else:
            screen, meant = self._aim_anew(action, screen, target, applied)
            if meant:
                action, target = action.but(x=None, y=None, ref=meant.ref), meant
            first = len(session.recorder.steps)
            screen = self._perform(action, screen, target, pixels)
        for bound in _with_placement(triggered, "after"):
            screen = self._apply(bound, screen, applied, before=before)
        screen = self._starter_skills.wait_until_idle(screen, before)
        self.screen = self._lifted_lessons.follow_up(screen, applied)
        return self._report(first, bool(redirect or meant), applied)

    def _aim_anew(
        self, action: Action, screen: Screen, target: Element | None, applied: list[str]
    ) -> tuple[Screen, Element | None]:
        """Let the lifted lessons choose another control. Whatever they move voids the anchor."""
        steps = self._session.recorder.steps
        first = len(steps)
        try:
            after, meant = self._lifted_lessons.aim(screen, action, target, applied)
        except SkillStopped:
            self.screen, self.anchor = self._session.look(), None
            raise
        if meant or len(steps) > first:
            self.screen, self.anchor = after, None
        if len(steps) > first and not meant:
            raise Refusal("The control that was meant is out of reach. Look at the screen again.")
        return after, meant

    def _clear(
        self, action: Action, screen: Screen, target: Element | None, applied: list[str]
    ) -> Screen | None:
        """Remove what covers the target. Returns the new screen, or None if nothing could."""
        if (cleared := self._session.dismiss_overlay(screen, target)) or target is None:
            return cleared
        return self._starter_skills.unblock(
            action, screen, target, lambda bound: self._apply(bound, screen, applied)
        )

    def _stay_logged_in(self, screen: Screen) -> None:
        logged_out = (
            screen.is_login and self._last_logged_in_url is not None and self._login.possible
        )
        if logged_out or self._login.expired():
            self.screen, self.anchor = self._login.renew(self._last_logged_in_url), None
            raise Refusal("The log-in had expired, and has been renewed. Look at the screen again.")
        if not screen.is_login:
            self._last_logged_in_url = screen.url

    def _with_secrets(self, action: Action, screen: Screen) -> Action:
        """The action, with each secret's marker replaced by its value."""
        session = self._session
        if action.kind not in ("type", "fill") or not MARKER.search(action.text or ""):
            return action
        names = dict.fromkeys(MARKER.findall(action.text or ""))
        field = screen.element(action.ref) if action.ref else screen.focus
        if quoted := session.secrets.quoted_in_data(names, field):
            raise Refusal(f"The parameter {quoted!r} holds a secret's marker, which is not typed.")
        if why := session.secrets.objection(action.text or "", lambda: session.origin_at(field)):
            raise Refusal(why)
        is_home = session.settings.same_system(session.origin, origin_of(screen.url))
        if session.origin and not (is_home or all(map(session.secrets.has_origins, names))):
            raise Refusal(f"A secret is typed only on {session.origin}.")
        session.secrets.ask(names)
        return action.but(text=restore(action.text or "", session.redactor.secrets))

    def _resolve(self, action: Action, screen: Screen) -> tuple[Action, Element | None]:
        """The action, and the element that it is aimed at."""
        if action.ref is not None:
            target = screen.element(action.ref)
            if target is None:
                raise Refusal(
                    f"There is no element {action.ref} any more. Look at the screen again."
                )
            seen = self.anchor and self.anchor.screen.element(action.ref)
            if self.anchor and seen and seen.row and not seen.input:
                then, now = self.anchor.screen.record(seen), screen.record(target)
                if then != now:
                    self.anchor = Anchor(screen, self._session.surface.screenshot())
                    raise Refusal(
                        f"Expected {seen} of {quote(then)}, but it is now of {quote(now)}."
                    )
            return action.but(x=None, y=None), target
        if (point := action.point) is None:
            return action, screen.focus if action.kind in ("type", "press") else None
        if 0 <= point[0] < screen.width and 0 <= point[1] < screen.height:
            target = self._session.surface.element_at(screen, point)
            if action.kind in _BY_ELEMENT and not self.anchor:
                action = action.but(x=None, y=None, ref=target.ref)
            return action, target
        for e in screen.controls:
            if 0 <= point[0] - e.box.x <= e.box.width and 0 <= point[1] - e.box.y <= e.box.height:
                return action.but(x=None, y=None, ref=e.ref), e
        raise Refusal(
            f"({point[0]:g}, {point[1]:g}) is outside the {screen.width}x{screen.height} screen."
        )

    def _resolve_again(
        self, action: Action, screen: Screen, target: Element | None
    ) -> tuple[Action, Element | None]:
        """After a guard or a skill has acted: follow the control if the page has moved it."""
        if target and target.is_control and action.has_target:
            if (same := screen.element(target.ref)) is None:
                raise Refusal(
                    f"{target} went away while the way was cleared. Look at the screen again."
                )
            return action.but(x=None, y=None, ref=target.ref), same
        return self._resolve(action, screen)

    def _check_anchor(self, action: Action, screen: Screen, target: Element | None) -> bytes | None:
        """Refuse a click on a spot that has changed since `observe`, and store a screenshot.

        Returns the screenshot if the page has a canvas, whose changes show only in pixels.
        """
        session, anchor, point = self._session, self.anchor, action.point
        anchored = anchor and point and target and action.kind in _PRESSING
        canvas = any(e.role == "canvas" for e in screen.elements)
        if not (anchored or canvas or (session.store and session.settings.screenshots)):
            return None
        pixels = session.surface.screenshot()
        if session.store and session.settings.screenshots:
            session.recorder.put_screenshot(
                len(session.recorder.steps), session.picture(pixels, screen)
            )
        if anchored and anchor and point and target:
            objection = anchor.objection(point, target, screen, pixels)
            if objection:
                self.anchor = Anchor(screen, pixels)
                raise Refusal(f"Not clicked: {objection}. Look at the screen again.")
        if anchor and target:
            anchor.touched.add(target.ref)
        return pixels if canvas else None

    def _perform(
        self, action: Action, screen: Screen, target: Element | None, pixels: bytes | None
    ) -> Screen:
        session = self._session
        if target and target.disabled and action.kind in _PRESSING:
            raise Refusal(f"{target} is disabled.")
        if action.kind == "read" and target:
            return self._read(action, screen, target)
        if action.kind == "check" and target and target.checked == action.checked:
            session.recorder.begin("agent", action, screen, target=target)
            session.recorder.end(screen)
            return screen
        self._irreversible_guard.check(action, screen, target)
        with ExitStack() as stack:
            if action.dialog:
                stack.enter_context(session.surface.answering(lambda d: self._answer(action, d)))
            after = session.perform("agent", action, screen, target)
        step = session.recorder.steps[-1]
        drawn = pixels is not None and pixels != self._last_pixels
        self._last_pixels = pixels
        try:
            session.limits.progress(step, after, pixels_changed=drawn)
        except RunHalted as halt:
            session.halt(halt)
        return after

    def _answer(self, action: Action, dialog: Dialog) -> Dialog:
        return dialog.but(accepted=action.dialog == "accept", answer=action.text or "")

    def _read(self, action: Action, screen: Screen, target: Element) -> Screen:
        session, waiter = self._session, Waiter(self._session)
        while True:
            try:
                text = outputs.read(target, "", action.pattern, action.choices)
                break
            except SkillStopped:
                later = waiter.wait(screen, limit=_READ_WAIT)
                if later is None or (again := later.element(target.ref)) is None:
                    raise
                screen, target = later, again
        session.recorder.begin("agent", action, screen, target=target, value=text)
        session.recorder.end(screen)
        session.outputs[action.name or ""] = text
        return screen

    def _apply(
        self, bound: BoundSkill, screen: Screen, applied: list[str], *,
        before: Screen | None = None, intent: str = "",
    ) -> Screen:  # fmt: skip
        """Run an atomic skill. If it acts, a line for the agent is added to `applied`."""
        session, first = self._session, len(self._session.recorder.steps)
        executor = Executor(session, bound, draft=bound.on_trial or bound.id in self._drafts)
        if known := self._stops.get((bound.id, screen.state)):
            raise known
        try:
            with ExitStack() as stack:
                if bound.on_trial:
                    stack.enter_context(session.firewall.skill_on_trial(lambda: executor.acted))
                return executor.after(before, screen) if before else executor.run(screen)
        except SkillStopped as stop:
            if len(session.recorder.steps) == first:
                self._stops[bound.id, screen.state] = stop
            raise
        finally:
            if executor.acted:
                applied.append(f"Skill {bound.name}: {bound.skill.describe(bound.values)}")
                session.fired(bound.id)
                recorder = session.recorder
                if intent and len(recorder.steps) > first:
                    recorder.amend(action=recorder.steps[-1].action.but(intent=intent))
                if bound.on_trial:
                    session.surface.vet_from_now()
                if bound.skill.steps[0].kind != "wait":
                    self.anchor = None

    def _report(self, first: int, redirected: bool, applied: list[str]) -> ActResult:
        """What the steps from index `first` on came to, for the agent."""
        session = self._session
        steps = session.recorder.steps[first:]
        # A scroll or a wait that came to nothing must not hide what the action did.
        telling = [s for s in steps if s.source == "agent" or s.effect.changed][-1:] or steps[-1:]
        effects = [str(step.effect) for step in telling if step.action.kind != "read"]
        for step in steps:
            effects += map(_describe_dialog, step.dialogs)
            effects += [f"{w} was answered {w.reply or 'nothing'} ({w.outcome})" for w in step.sent]
            effects += [f"downloaded {quote(name)}" for name in step.downloads]
        objections = (session.firewall.objection_to(w) for step in steps for w in step.writes)
        refusals = [objection for objection in objections if objection]
        refusals += [step.error for step in steps if step.error and not step.seeking]
        self.reported_dialogs = [dialog for step in steps for dialog in step.dialogs]
        status: Literal["done", "redirected", "refused"] = "redirected" if redirected else "done"
        return ActResult(
            status="refused" if refusals else status,
            reason=" ".join(refusals + applied),
            effect="; ".join(effects),
            value=next((step.value for step in steps if step.action.kind == "read"), None),
            hint=self._atomic_skills.fresh_hints(self.screen),
        )


def _describe_dialog(dialog: Dialog) -> str:
    said = f"a dialog said {quote(dialog.message, 200)}"
    if dialog.accepted:
        return f"{said} and was accepted"
    return f'{said} and was dismissed (repeat with dialog="accept" to accept it)'


def _with_placement(skills: list[BoundSkill], placement: str) -> list[BoundSkill]:
    return [b for b in skills if b.skill.trigger and b.skill.trigger.placement == placement]


def _redirects(bound: BoundSkill, screen: Screen, target: Element | None) -> bool:
    """Whether the skill replaces the action: not if the agent is right, or the control absent."""
    last = bound.skill.steps[-1]
    wanted = last.target
    if (
        wanted is None
        or last.dialogs
        or (last.kind == "fill" and bound.skill.cause in ("missing step", "misread"))
    ):
        return True
    match = find(wanted, screen, bound.values)
    if match.state == "hidden" and target and target.expanded is False:
        return plain(target.title) != plain(wanted.name)  # it opens the menu of its own name
    if match.element and target and match.element.ref == target.ref and match.state == "found":
        return False
    return match.state != "absent" or bool(wanted.parameters) or len(bound.skill.steps) > 1
