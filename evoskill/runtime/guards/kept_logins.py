"""Log-ins that a hook or a skill has made, kept in memory for later runs as the same user."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Protocol

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.secret import as_secret
from evoskill.model.skill import ENTRIES, SkillStep
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import BoundSkill

_MAX_KEPT = 100


class BrowserState(Protocol):
    def read(self) -> Any: ...

    def refreshed(self, state: Any) -> Any: ...

    def restore(self, state: Any) -> None: ...


def user_by_skill(task: Task, bound: BoundSkill) -> Hashable:
    """Equal for two tasks with which the skill's log-in steps log in as the same user."""
    entries = [step for step in bound.skill.steps if step.login and step.kind in ENTRIES]
    typed = tuple(template.show(step.value, bound.values) for step in entries)
    # What precedes the password says who it is. Of a function, only the function itself can tell.
    who = [*entries[:1], *takewhile(lambda step: not _is_password(step), entries)]
    names = sorted({name for step in who for name in template.names(step.value)} & {*task.secrets})
    return typed, tuple(_Same(as_secret(task.secrets[name]).value) for name in names)


def _is_password(step: SkillStep) -> bool:
    captions = (step.target.name, step.target.label, step.target.field) if step.target else ()
    return any(map(wording.PASSWORD.search, captions))


def user_by_hook(task: Task, hook: object) -> Hashable:
    return _Same(hook), tuple(sorted(task._secret_texts.items()))


@dataclass(frozen=True)
class _Same:
    """Compares what need not be hashable."""

    value: object

    def __hash__(self) -> int:
        return 0


@dataclass
class KeptLogin:
    """One run's access to the log-ins that its library keeps."""

    kept: dict[Hashable, Any]
    browser: BrowserState
    _key: Hashable = None

    def restore(self, origin: str, user: Hashable) -> None:
        self._key = origin, user
        if state := self.kept.get(self._key):
            self.browser.restore(state)

    def keep(self, origin: str, user: Hashable) -> None:
        """Call it just after logging in, so that no draft or filter of the task's is kept too."""
        self._key = origin, user
        self.kept[self._key] = self.browser.read()
        for oldest in list(self.kept)[:-_MAX_KEPT]:
            self.kept.pop(oldest, None)

    def conclude(self, run: Run) -> None:
        """Take over the run's new cookies, unless it may have logged in as someone else."""
        if any(step.source != "skill" and step.screen.is_login for step in run.steps):
            self.kept.pop(self._key, None)
        elif run.passed and (state := self.kept.get(self._key)):
            self.kept[self._key] = self.browser.refreshed(state)
