"""What is special about a skill's log-in steps: some are left out, and codes go stale."""

from evoskill.model import template
from evoskill.model.screen import Screen
from evoskill.model.skill import SkillStep
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.session import Session


def is_past_login(bound: BoundSkill, step: SkillStep, screen: Screen) -> bool:
    """Whether the log-in has ended without this step, as on a device that it remembers."""
    work = next((s for s in bound.skill.steps if not (s.login or s.optional)), None)
    if screen.is_login or not (work and step.target):
        return False
    if find(step.target, screen, bound.values).element:
        return False
    return scenes.mismatch(work.scene, screen, bound.values) is None and bool(
        work.target and find(work.target, screen, bound.values).element
    )


class SecretEntries:
    """Asks the secrets that are functions for their values, and adds these to `values`."""

    def __init__(self, session: Session, values: dict[str, str]) -> None:
        self._session, self._values = session, values
        self._asked_at: SkillStep | None = None

    def ask(self, entry: SkillStep, at: SkillStep | None) -> None:
        """Once `at` each step of the skill, which is taken again if its field was out of reach."""
        if self._asked_at is not at:
            self._asked_at = at
            self._values |= self._session.secrets.ask(template.names(entry.value))

    def renew(self, stopped: SkillStep) -> tuple[SkillStep, Screen] | None:
        """Get a new code in place of a refused one, which may have been spent or have expired.

        Returns the entry to make again, and its screen. None if there is no new code to try.
        """
        session, entry = self._session, stopped if stopped.kind == "fill" else self._asked_at
        sent = session.recorder.steps[-1].sent if session.recorder.steps else []
        if not (entry and entry.target and sent and sent[-1].outcome == "refused"):
            return None
        screen = session.look()
        if screen.is_login or not find(entry.target, screen, self._values).element:
            return None
        fresh = session.secrets.ask(template.names(entry.value))
        if fresh.items() <= self._values.items():
            return None
        self._values |= fresh
        self._asked_at = stopped
        return entry, screen
