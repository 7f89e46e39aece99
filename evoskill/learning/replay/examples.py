"""Which tasks may be tried in the user's sandbox, and what its pages may reach."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from evoskill.errors import InputError
from evoskill.learning.sandbox import Sandbox
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model.redaction import MARKER, restore
from evoskill.model.secret import texts_of
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app, is_loopback, origin_of, rebase
from evoskill.settings import Settings
from evoskill.surfaces.desktop.launch import data_of, words_of


def live_origins(history: Sequence[Run]) -> tuple[set[str], set[str]]:
    """Where live runs took place, and where their writes went: an API may have its own origin."""
    written = {origin for run in history for origin in run.written_to}
    return {run.origin for run in history if run.origin}, written


class SandboxExamples:
    """A sandbox's own tasks, and live tasks moved onto it. Refuses one that is the live system."""

    def __init__(
        self,
        sandbox: Sandbox,
        settings: Settings,
        live_origins: set[str],
        written: Collection[str] = (),
    ) -> None:
        self.sandbox, self.settings = sandbox, settings
        named = [sandbox.base_url] if sandbox.base_url else [task.url for task in sandbox.tasks]
        copied = {o for o in live_origins if bool(desktop_app(o)) == bool(sandbox.command)}
        self._origins = {origin_of(url) for url in named if url} or copied
        used = (*live_origins, *written)
        live = {alias for origin in used for alias in settings.origins_like(origin)}
        reachable = self._origins | set(map(origin_of, sandbox.allow))
        shared = sorted(o for o in reachable & live if o.startswith("http") and not is_loopback(o))
        if shared and not sandbox.shares_live_origin:
            raise InputError(
                f"the sandbox would reach {shared[0]}, which live runs use. Point `base_url` at a "
                "copy; or, if that really is no production system, set shares_live_origin=True."
            )
        own, apps = sandbox.command or "", settings.desktop_apps.values()
        is_live = (words_of(own) == words_of(app) or data_of(own) & data_of(app) for app in apps)
        if own and not sandbox.shares_live_origin and any(is_live):
            raise InputError(
                "the sandbox's command opens what live runs use. Have it open a copy of the "
                "data; or, if that really is no production system, set shares_live_origin=True."
            )
        self.reachable, self._live_origins = reachable, live_origins
        self._secrets = {name: s for task in sandbox.tasks for name, s in task.secrets.items()}

    @property
    def own(self) -> Sequence[Task]:
        return self.sandbox.tasks

    def live_origin(self, url: str) -> str:
        """The origin that a skill learned on a sandbox's task is for."""
        origin = origin_of(url)
        stands_in = (
            origin == origin_of(self.sandbox.base_url or "") and len(self._live_origins) == 1
        )
        return min(self._live_origins) if stands_in else origin

    def covers(self, run: Run, template: TaskTemplate) -> bool:
        """Whether this is a sandbox for the application that the run was on."""
        if desktop_app(run.origin) and not self.sandbox.command:
            return False
        has_template = any(template.bind(task) is not None for task in self.own)
        only_one = self._live_origins <= self.settings.origins_like(run.origin)
        return (
            (bool(self.sandbox.base_url) and only_one)
            or run.origin in self._origins
            or has_template
        )

    def tasks_for(self, template: TaskTemplate, runs: Sequence[Run]) -> list[Task]:
        """Tasks of this template with different values: the first run's, then the sandbox's."""
        own = [task for task in self.own if template.bind(task) is not None]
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
            if self.sandbox.check or task.expect:
                found.setdefault(
                    repr((task.text, sorted(task.values.items()), rebase(task.url or "", ""))),
                    self._moved(task),
                )
        return list(found.values())[: self.settings.gate_tasks]

    def _task_of(self, run: Run, own: list[Task]) -> Task | None:
        task, texts = run.task.to_task(), texts_of(self._secrets)
        params = {k: restore(v, texts) if isinstance(v, str) else v for k, v in task.params.items()}
        url = task.url or next(
            (step.screen.url for step in run.steps if step.screen.url.startswith("http")), None
        )
        if url and origin_of(url) not in self._origins and own and own[0].url:
            url = rebase(url, origin_of(own[0].url))
        secrets = {name: s for name, s in self._secrets.items() if name not in params}
        task = Task(
            restore(task.text, texts), url, params,
            secrets, task.expect,
            [restore(step, texts) for step in task.steps],
        )  # fmt: skip
        return None if MARKER.search(f"{task.text} {task.params}") else task

    def _moved(self, task: Task) -> Task:
        base = self.sandbox.base_url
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
