"""A user's sandbox: which tasks may be tried in it, and trying them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from evoskill.errors import EvoskillError, InputError
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.sandbox import Sandbox
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.redaction import MARKER, restore
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app, is_loopback, origin_of, rebase
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.settings import Variation
from evoskill.surfaces.awaiting import resolve
from evoskill.surfaces.desktop.launch import data_of, words_of


def live_origins(history: Sequence[Run]) -> tuple[set[str], set[str]]:
    """Where live runs took place, and where their writes went: an API may have its own origin."""
    written = {origin for run in history for origin in run.written_to}
    return {run.origin for run in history if run.origin}, written


class SandboxReplayer:
    def __init__(
        self,
        sandbox: Sandbox,
        arena: ConfinedRunner,
        live_origins: set[str],
        written: Collection[str] = (),
    ) -> None:
        self.arena, self._sandbox = arena, sandbox
        named = [sandbox.base_url] if sandbox.base_url else [task.url for task in sandbox.tasks]
        copied = {o for o in live_origins if bool(desktop_app(o)) == bool(sandbox.command)}
        self._origins = {origin_of(url) for url in named if url} or copied
        used = (*live_origins, *written)
        live = {alias for origin in used for alias in arena.settings.origins_like(origin)}
        reachable = self._origins | set(map(origin_of, sandbox.allow))
        shared = sorted(o for o in reachable & live if o.startswith("http") and not is_loopback(o))
        if shared and not sandbox.shares_live_origin:
            raise InputError(
                f"the sandbox would reach {shared[0]}, which live runs use. Point `base_url` at a "
                "copy; or, if that really is no production system, set shares_live_origin=True."
            )
        own, apps = sandbox.command or "", arena.settings.desktop_apps.values()
        is_live = (words_of(own) == words_of(app) or data_of(own) & data_of(app) for app in apps)
        if own and not sandbox.shares_live_origin and any(is_live):
            raise InputError(
                "the sandbox's command opens what live runs use. Have it open a copy of the "
                "data; or, if that really is no production system, set shares_live_origin=True."
            )
        self._reachable, self._live_origins = reachable, live_origins
        self._secrets = {name: s for task in sandbox.tasks for name, s in task.secrets.items()}

    @property
    def tasks(self) -> Sequence[Task]:
        return self._sandbox.tasks

    def live_origin(self, url: str) -> str:
        """The origin that a skill learned on a sandbox's task is for."""
        origin = origin_of(url)
        stands_in = (
            origin == origin_of(self._sandbox.base_url or "") and len(self._live_origins) == 1
        )
        return min(self._live_origins) if stands_in else origin

    def hosts(self, run: Run, kind: TaskTemplate) -> bool:
        """Whether this is a sandbox for the application that the run was on."""
        if desktop_app(run.origin) and not self._sandbox.command:
            return False
        has_kind = any(kind.bind(task) is not None for task in self.tasks)
        only_one = self._live_origins <= self.arena.settings.origins_like(run.origin)
        return (
            (bool(self._sandbox.base_url) and only_one) or run.origin in self._origins or has_kind
        )

    def examples(self, kind: TaskTemplate, runs: Sequence[Run]) -> list[Task]:
        """Tasks of this kind with different values: those that failed live, then the sandbox's."""
        own = [task for task in self.tasks if kind.bind(task) is not None]
        by_text = {task.text: task for task in own}
        by_start = {(task.text, rebase(task.url or "", "")): task for task in own}
        live = [
            by_start.get((run.task.text, rebase(run.task.url or "", "")))
            or by_text.get(run.task.text)
            or self._task_of(run, own)
            for run in runs
        ]
        # A live task is worth replaying only if the sandbox can hold its data and judge it.
        ordered = [*live[:1], *own, *live[1:]]
        found: dict[str, Task] = {}
        for task in filter(None, ordered):
            if self._sandbox.check or task.expect:
                found.setdefault(
                    repr((task.text, sorted(task.values.items()), rebase(task.url or "", ""))),
                    self._moved(task),
                )
        return list(found.values())[: self.arena.settings.gate_tasks]

    def _task_of(self, run: Run, own: list[Task]) -> Task | None:
        task = run.task.to_task(self._secrets)
        params = {
            k: restore(v, self._secrets) if isinstance(v, str) else v
            for k, v in task.params.items()
        }
        url = task.url or next(
            (step.screen.url for step in run.steps if step.screen.url.startswith("http")), None
        )
        if url and origin_of(url) not in self._origins and own and own[0].url:
            url = rebase(url, origin_of(own[0].url))
        secrets = {name: s for name, s in self._secrets.items() if name not in params}
        task = Task(
            restore(task.text, self._secrets), url, params,
            secrets, task.expect,
            [restore(step, self._secrets) for step in task.steps],
        )  # fmt: skip
        return None if MARKER.search(f"{task.text} {task.params}") else task

    def _moved(self, task: Task) -> Task:
        base = self._sandbox.base_url
        if base is None:
            return task
        folder, asked = (f"{urlsplit(url or base).path}/".split("/")[1] for url in (base, task.url))
        if (
            folder not in ("", asked)
            and "." not in folder
            and origin_of(base) in self._live_origins
        ):
            raise InputError(
                f"the sandbox at {base} would replay /{asked}, on the origin of live runs. It is "
                "confined by origin and not by path: give the copy a host or port of its own."
            )
        return replace(task, url=rebase(task.url, origin_of(base)) if task.url else base)

    def replay(
        self,
        task: Task,
        agent: Agent | None,
        skills: Sequence[Skill] = (),
        *,
        unproven: Sequence[Skill] = (),
        patience: float | None = None,
        variation: Variation | Sequence[Variation] | None = None,
    ) -> Run:
        sandbox = self._sandbox
        try:
            resolve(self.arena.host.on_caller(sandbox.reset)())
        except Exception as error:
            raise EvoskillError(
                f"the sandbox's reset raised {error!r}; learning stopped"
            ) from error
        hooks = Hooks(check=sandbox.check, login=sandbox.login)
        return self.arena.replay(
            task, agent, skills, mode="sandbox", hooks=hooks,
            origins=self._reachable, options=sandbox.context, command=sandbox.command,
            unproven=unproven, patience=patience, variation=variation,
        )  # fmt: skip
