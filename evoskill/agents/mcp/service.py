"""What the tools do. There is one browser, so there is one task at a time."""

import shlex
from collections.abc import Mapping
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from evoskill.agents.mcp import replies
from evoskill.agents.mcp.job import Job, in_background
from evoskill.errors import InputError
from evoskill.learning.blame.diagnose import diagnose
from evoskill.learning.report import LearnReport
from evoskill.learning.sandbox import Sandbox
from evoskill.library import Library
from evoskill.model import template
from evoskill.model.action import ActResult
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.providers.text_encoder import load_encoder, similarities
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.runtime.hooks import Check
from evoskill.surfaces.awaiting import is_async
from evoskill.surfaces.desktop.launch import live_command

_LEARNING_PATIENCE = 45  # seconds; clients commonly give up on a call after 60
_LISTED = 8
_NEED_ELEMENT = ("click", "hover", "fill", "select", "check", "upload", "read")


class Desk:
    def __init__(
        self, library: Library, *, sandbox: Sandbox | None = None, check: Check | None = None,
        secrets: Mapping[str, str] | None = None, uploads: Path | None = None,
    ) -> None:  # fmt: skip
        if secrets and not library._settings.allowed_domains:
            raise InputError(
                "the model chooses where a task starts, so secrets need a list of the hosts that "
                "may see them: add --allow-domain HOST"
            )
        if any(map(is_async, (check, *((sandbox.reset, sandbox.check) if sandbox else ())))):
            raise InputError("the MCP server takes plain functions as check and reset, not async")
        self._library, self._sandbox, self._check = library, sandbox, check
        self._secrets, self._uploads = dict(secrets or {}), uploads
        self._job: Job | None = None
        self._learning: Future[LearnReport] | None = None
        self._progress = ""

    def start_task(self, text: str, url: str, params: Mapping[str, Any]) -> str:
        self._require_idle()
        if self._learning and not self._learning.done():
            raise InputError("Learning is still under way. Call propose_skill to wait for it.")
        if desktop_app(url):  # only the applications that the user has named can be started
            live_command(url, self._library._settings)
        task = Task(text, url if desktop_app(url) else _web_address(url), params, self._secrets)
        job = self._job = Job(self._library, task, self._check)

        def opening(episode: Episode) -> str:
            screen = job.outline.whole(episode.observe())
            return "" if episode.stopped else replies.opening(episode, screen)

        return job.do(opening) or self._outcome()

    def observe(self, find: str, offset: int) -> tuple[str, bytes]:
        job = self._open_job()

        def look(episode: Episode) -> tuple[str, bytes]:
            seen = episode.observe()
            return job.outline.whole(seen, find=find, offset=offset), seen.screenshot

        if (reply := job.do(look)) is None:
            raise InputError(self._outcome())
        return reply

    def act(self, element: int | None, **action: Any) -> str:
        job = self._open_job()
        if element is not None:
            action["ref"] = job.outline.ref(element)
        elif action["kind"] in _NEED_ELEMENT and "x" not in action:
            raise InputError(f"{action['kind']} needs `element`, a number from the screen.")
        if "url" in action:
            _web_address(action["url"])
        if "files" in action:
            action["files"] = [self._uploadable(name) for name in action["files"]]

        def perform(episode: Episode) -> str:
            if action["kind"] in ("type", "press") and (meant := action.pop("ref", None)):
                focus = DriverAccess(episode).peek().focus
                if focus is None or focus.ref != meant:
                    raise InputError(
                        f"Keys go to the focused field, and [{element}] is not it. "
                        "Use fill, or click it first."
                    )
            return _after(job, episode, episode.act(action))

        return job.do(perform) or self._outcome()

    def run_skill(self, name: str, values: Mapping[str, Any]) -> str:
        job = self._open_job()

        def use(episode: Episode) -> str:
            offer = next((offer for offer in episode.skills if offer.name == name), None)
            if offer is None:
                raise InputError(replies.not_on_offer(name, episode.skills))
            if set(values) != set(offer.parameters):
                raise InputError(f"{name} takes these values: {', '.join(offer.parameters)}.")
            return _after(job, episode, episode.use_skill(name, values))

        return job.do(use) or self._outcome()

    def finish(self, success: bool, outputs: dict[str, str], reason: str) -> str:
        self._open_job().finish(success, outputs, reason)
        return self._outcome()

    def find_skills(self, query: str) -> str:
        skills = self._library._store.skills.select(
            states=["active", "trial", "pending", "suspect"], kind="composite"
        )
        if query and len(skills) > 1:
            encoder = load_encoder(self._library._settings.encoder)
            scores = similarities(encoder, query, [template.show(s.skill.task) for s in skills])
            skills = [s for _, s in sorted(zip(scores, skills, strict=True), key=lambda p: -p[0])]
        return self._for_the_user(replies.listing(skills[:_LISTED], len(skills)))

    def diagnose(self, run_id: str) -> str:
        run = self._run(run_id)
        if run.status not in ("failed", "unknown"):
            return f"There is no failure to explain: the status of run {run.id} is {run.status}."
        return replies.diagnosis(run, run.diagnosis or diagnose(run, None))

    def propose_skill(self) -> str:
        self._require_idle()

        def progress(done: int, total: int, doing: str) -> None:
            self._progress = f" ({done} of {total} kinds of task done; {doing})"

        if self._learning is None:
            self._progress = ""
            self._learning = in_background(
                lambda: self._library.learn(self._sandbox, progress=progress)
            )
        if not wait([self._learning], _LEARNING_PATIENCE).done:
            return f"Still learning{self._progress}. Call propose_skill again for the result."
        learning, self._learning = self._learning, None
        return self._for_the_user(replies.learned(learning.result()))

    def close(self) -> None:
        if self._job and self._job.is_open:
            self._job.finish(False, {}, "The client left before it had finished.")
        if self._learning:
            wait([self._learning])

    def _outcome(self) -> str:
        assert self._job is not None
        run = self._library._store.runs.get(self._job.result().run_id)
        return self._for_the_user(replies.outcome(run, has_sandbox=self._sandbox is not None))

    def _for_the_user(self, reply: str) -> str:
        """The user's terminal is elsewhere. A database URL is not told: it may hold a password."""
        if "`evoskill " not in reply:
            return reply
        store, location = self._library._store, self._library._settings.library
        where = "" if "://" in location else f", with --library {shlex.quote(str(store.folder))}"
        return f"{reply}\nCommands are for the user to run{where}."

    def _open_job(self) -> Job:
        if self._job is None or self._job.broke:
            raise InputError("No task is open. Call start_task first.")
        if not self._job.is_open:
            raise InputError(f"No task is open; start_task opens one. {self._outcome()}")
        return self._job

    def _require_idle(self) -> None:
        if self._job and self._job.is_open:
            raise InputError(f"The task {quote(self._job.task.text)} is open. Call finish first.")

    def _run(self, run_id: str) -> Run:
        runs = self._library._store.runs
        if not run_id:
            self._require_idle()
            if not (latest := runs.summaries(limit=1)):
                raise InputError("There are no runs yet. Call start_task first.")
            run_id = latest[0].id
        return runs.get(run_id)

    def _uploadable(self, name: str) -> str:
        if self._uploads is None:
            raise InputError("Uploads are off. The user can start the server with --uploads DIR.")
        folder = self._uploads.resolve()
        if not (path := (folder / name).resolve()).is_relative_to(folder):
            raise InputError(f"Only files in {folder} can be uploaded.")
        return str(path)


def _after(job: Job, episode: Episode, result: ActResult) -> str:
    """Nothing if the run has been stopped, since its outcome then says why."""
    if result.stop:
        return ""
    changes = job.outline.changes(episode.observe())
    return "" if episode.stopped else f"{result}\n{changes}".strip()


def _web_address(url: str) -> str:
    if not url.lower().startswith(("http://", "https://")) or not urlsplit(url).netloc:
        raise InputError("`url` is a whole http or https address, such as https://example.com/.")
    return url
