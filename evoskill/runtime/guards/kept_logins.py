"""Log-ins that a hook or a skill has made, kept in memory for later runs as the same user."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Protocol

from evoskill.model import template
from evoskill.model.secret import as_secret
from evoskill.model.skill import ENTRIES
from evoskill.model.task import Task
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
    # The first entry says who it is. If a function gives that, only the function itself can tell.
    names = sorted(template.names(entries[0].value) & task.secrets.keys()) if entries else []
    return typed, tuple(_Same(as_secret(task.secrets[name]).value) for name in names)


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

    def refresh(self) -> None:
        if state := self.kept.get(self._key):
            self.kept[self._key] = self.browser.refreshed(state)
