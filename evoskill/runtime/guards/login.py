"""Noticing that the log-in has expired, and getting it back."""

from time import monotonic

from evoskill.model.action import Action
from evoskill.model.screen import Screen
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.guards.kept_logins import KeptLogin, user_by_hook, user_by_skill
from evoskill.runtime.session import Session
from evoskill.runtime.skills.executor import Executor
from evoskill.surfaces.awaiting import resolve

_MAX_ATTEMPTS = 2  # more could lock the account


class Login:
    """Renews a run's log-in, by the user's hook or else by a skill's log-in steps."""

    def __init__(
        self, session: Session, skills: list[BoundSkill], kept: KeptLogin | None = None
    ) -> None:
        self._session, self._kept = session, kept
        self._skills = [
            bound
            for bound in skills
            if all(step.needs <= bound.values.keys() for step in bound.skill.steps if step.login)
        ]
        self._attempts = self._checked_step = 0
        self._checked_at = monotonic()

    @property
    def possible(self) -> bool:
        """Whether there is a way to log in, and an attempt left."""
        return bool(self._session.hooks.login or self._skills) and self._attempts < _MAX_ATTEMPTS

    def restore(self, bound: BoundSkill | None) -> None:
        """Start logged in, if that skill or the hook would log in as they have in an earlier run.

        An agent that logs in by itself expects the log-in page, and so gets it.
        """
        session = self._session
        if self._kept and bound and bound.skill.steps[0].login:
            self._kept.restore(session.origin, user_by_skill(session.task, bound))
        elif self._kept and session.hooks.login:
            self._kept.restore(session.origin, user_by_hook(session.task, session.hooks.login))
        elif self._kept and bound and self._skills:
            self._kept.restore(session.origin, user_by_skill(session.task, self._skills[0]))

    def keep(self, by: BoundSkill | None) -> None:
        """Keep the log-in that has just been made by that skill, or else by the hook."""
        session, task = self._session, self._session.task
        if self._kept:
            user = user_by_skill(task, by) if by else user_by_hook(task, session.hooks.login)
            self._kept.keep(session.origin, user)

    def expired(self) -> bool:
        """Whether the user's `logged_in` says no. It is asked only when a check is due."""
        session = self._session
        steps, settings = len(session.recorder.steps), session.settings
        due = steps - self._checked_step >= settings.login_check_steps or (
            monotonic() - self._checked_at >= settings.login_check_minutes * 60
        )
        if not due or session.hooks.logged_in is None:
            return False
        self._checked_step, self._checked_at = steps, monotonic()
        return not resolve(session.hooks.logged_in(session.surface.native))

    def renew(self, return_to: str | None) -> Screen:
        """Log in, and go back to `return_to`. Returns that screen, or raises RunHalted."""
        session = self._session
        if not self.possible:
            raise RunHalted(
                "failed", "The log-in has expired, and no login hook or skill restored it"
            )
        self._attempts += 1
        with session.firewall.restricted_to(None):
            if session.hooks.login:
                self._by_hook()
            else:
                self._by_skill()
        if return_to and session.surface.url != return_to:
            with session.firewall.as_background():
                session.surface.perform(Action(kind="navigate", url=return_to))
                session.surface.settle()
        screen = session.look()
        if screen.is_login:
            raise RunHalted("failed", f"Logging in did not get past {screen}")
        self.keep(None if session.hooks.login else self._skills[0])
        return screen

    def _by_hook(self) -> None:
        session = self._session
        assert session.hooks.login is not None
        session.user_hook_running = True
        try:
            with session.firewall.as_background(), session.surface.vetting(paused=True):
                resolve(session.hooks.login(session.surface.native))
                session.surface.settle()
        except Exception as error:
            raise RunHalted("failed", f"The login hook raised {error!r}") from error
        finally:
            session.user_hook_running = False

    def _by_skill(self) -> None:
        session, bound = self._session, self._skills[0]
        if not session.look().is_login:
            session.surface.perform(Action(kind="navigate", url=session.surface.url))
            session.surface.settle()
        try:
            Executor(session, bound).run(session.look(), [s for s in bound.skill.steps if s.login])
        except SkillStopped as stop:
            raise RunHalted("failed", f"Logging in with {bound.name} stopped: {stop}") from None
