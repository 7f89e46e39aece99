"""What the tools do. There is one browser for tasks, so there is one task at a time."""

import shlex
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from evoskill.agents.mcp import replies
from evoskill.agents.mcp.call import Call, Reply
from evoskill.agents.mcp.current_task import CurrentTask, PageWork
from evoskill.agents.mcp.learning import Learning
from evoskill.agents.mcp.live_run import LiveRun
from evoskill.agents.mcp.skills import Skills
from evoskill.agents.mcp.unanswered import Asked, Unanswered
from evoskill.agents.mcp.uploads import Uploads
from evoskill.errors import InputError, NotFoundError
from evoskill.learning.blame.diagnose import diagnose
from evoskill.learning.sandbox import Sandbox
from evoskill.library import Library
from evoskill.model.secret import Secrets
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app, origin_of
from evoskill.runtime.hooks import Check, Hooks
from evoskill.runtime.result import RunResult
from evoskill.store.location import locate
from evoskill.surfaces.awaiting import is_async
from evoskill.surfaces.desktop.launch import live_command
from evoskill.wrapped import WrappedAgent

PATIENCE = 45  # seconds; clients commonly give up on a call after 60
_LISTED, _LISTED_WITHOUT_QUERY = 8, 40
_NEED_ELEMENT = ("click", "hover", "fill", "select", "check", "upload", "read")


class Service:
    """Its methods block, and may be called from any thread."""

    def __init__(
        self, library: Library, *, sandbox: Sandbox | None = None, check: Check | None = None,
        secrets: Secrets | None = None, uploads: Path | None = None,
    ) -> None:  # fmt: skip
        if secrets and not library._settings.allowed_domains:
            raise InputError(
                "the model chooses where a task starts, so secrets need a list of the hosts that "
                "may see them: add --allow-domain HOST"
            )
        if any(map(is_async, (check, *((sandbox.reset, sandbox.check) if sandbox else ())))):
            raise InputError("the MCP server takes plain functions as check and reset, not async")
        self._library, self._sandbox = library, sandbox
        self._secrets, self._uploads = dict(secrets or {}), Uploads(uploads)
        self._hooks = Hooks(check=check, uploadable=self._uploads.path_of)
        self._skills = Skills(library, self._secrets, self._uploads)
        self._unanswered = Unanswered(locate(library._settings).folder / "unanswered")
        self._current: CurrentTask | None = None
        self._learning: Learning | None = None
        self._task_lock, self._learning_lock = threading.Lock(), threading.Lock()

    # Starting a run

    def start_task(
        self, call: Call, text: str, url: str, params: Mapping[str, Any],
        request_id: str | None = None,
    ) -> Reply:  # fmt: skip
        task = Task(text, self._start_address(url), params, self._secrets)

        with self._turn(call):
            return self._resume_if_repeated(call) or self._start(
                call, task, Asked.of(text, params, url, url), request_id,
                lambda agent: agent.run(task, request_id=request_id),
                lambda page: page.opening(partial(self._skills.offers, task)),
            )  # fmt: skip

    def run_skill(
        self, call: Call, name: str, values: Mapping[str, Any], url: str | None = None,
        request_id: str | None = None, finish: bool = False,
    ) -> Reply:  # fmt: skip
        with self._turn(call):
            if reply := self._resume_if_repeated(call):
                return reply
            if self._is_meant_as_a_part(call):
                return self._run_as_part(call, name, values, url, request_id, finish)
            listed = self._skills.named(name)
            if listed.obstacle and request_id is None:  # a repeat gets its result all the same
                raise InputError(self._for_the_user(f"{name} was not run. {listed.obstacle}"))
            given = self._skills.checked(listed, values)
            task = Task(listed.text_for(given), url and self._start_address(url))
            return self._start(
                call, task, Asked.of(task.text, given, url or listed.info.origin, url), request_id,
                lambda agent: agent.call(
                    name, given, url=url, secrets=self._secrets, request_id=request_id
                ),
            )  # fmt: skip

    def _start(
        self, call: Call, task: Task, asked: Asked, request_id: str | None,
        how: Callable[[WrappedAgent], RunResult], opening: PageWork | None = None,
    ) -> Reply:  # fmt: skip
        self._require_idle()
        if self._current:  # one that waits for a person is given up
            self._current.run.await_end()
            self._current.end_told = True
        if request_id is None and (run := self._unanswered.that_wrote(asked, self._library._store)):
            return self._outcome_of(run, preface=replies.RETRIED)
        live = LiveRun(self._library, self._hooks, has_agent=opening is not None)
        current = self._current = CurrentTask(task, live, asked, request_id, self._unanswered)
        call.report("Opening the page")
        return current.start(call, how, opening) or self._state(call)

    # Inside a task

    def observe(self, call: Call, find: str, offset: int, screenshot: bool) -> Reply:
        with self._turn(call):
            reply = self._open(call).look(lambda page: page.observe(find, offset, screenshot))
            if reply is None:
                raise InputError(self._state(call).text)
            return reply

    def act(self, call: Call, element: int | None, **action: Any) -> Reply:
        with self._turn(call):
            if reply := self._resume_if_repeated(call):
                return reply
            current = self._open(call)
            if element is not None:
                action["ref"] = current.outline.ref(element)
            elif action["kind"] in _NEED_ELEMENT and "x" not in action:
                raise InputError(f"{action['kind']} needs `element`, a number from the screen.")
            if "url" in action:
                _web_address(action["url"])
            if "files" in action:
                action["files"] = [*map(self._uploads.path_of, action["files"])]
            if action["kind"] == "wait":
                return current.look(lambda page: page.act(action, element)) or self._state(call)
            return current.act(call, lambda page: page.act(action, element)) or self._state(call)

    def fill(self, call: Call, fields: Mapping[int, object], intent: str) -> Reply:
        with self._turn(call):
            return (
                self._resume_if_repeated(call)
                or self._open(call).act(call, lambda page: page.fill(fields, intent))
                or self._state(call)
            )

    def wait_for_text(self, call: Call, text: str, seconds: float) -> Reply:
        with self._turn(call):
            reply = self._open(call).look(lambda page: page.wait_for_text(text, seconds, call))
            return reply or self._state(call)

    def _run_as_part(
        self, call: Call, name: str, values: Mapping[str, Any], url: str | None,
        request_id: str | None, finish: bool,
    ) -> Reply:  # fmt: skip
        current = self._open(call)
        start = current.task.url or ""
        if url not in (None, start) or request_id not in (None, current.request_id):
            raise InputError(
                "A task is open, and has its own `url` and `request_id`. Leave them out to run the "
                "skill as a part of it, or call finish first."
            )
        try:
            listed = self._skills.named(name)
        except NotFoundError as error:
            raise InputError(f"Not run: {error}. Name another, or use act.") from None
        if listed.obstacle:
            raise InputError(self._for_the_user(f"{name} was not run. {listed.obstacle}"))
        if not self._library._settings.same_system(listed.info.origin, origin_of(start)):
            raise InputError(
                f"{name} works on {listed.info.origin}. Call finish first, or use act."
            )
        given = self._skills.checked(listed, values)
        asked = Asked.of(listed.text_for(given), given, start, start)
        earlier = self._unanswered.that_wrote(asked, self._library._store)
        if earlier and current.request_id is None:
            said = self._outcome_of(earlier, preface=replies.RETRIED).text
            raise InputError(f"{said}\nThe present task is still open.")
        reply = current.act(call, lambda page: page.use_skill(listed, given, finish), asked)
        return reply or self._state(call)

    def resume(self, call: Call, seconds: float = PATIENCE) -> Reply:
        with self._turn(call):
            current = self._current
            if current is None or current.run.broke:
                raise InputError("No task is open. Call start_task first.")
            if not current.run.is_open:
                return self._state(call)
            if not current.run.hold:
                raise InputError("Nothing waits for approval. Go on with act, or finish.")
            return self._resume(call, current, seconds)

    def finish(self, call: Call, success: bool, outputs: Mapping[str, Any], reason: str) -> Reply:
        with self._turn(call):
            gives_up = self._current if not success and self._is_held else None
            current = gives_up or self._open(call)
            current.end(call, lambda page: page.finish(success, outputs, reason))
            return self._state(call)

    # The library

    def find_skills(self, query: str, url: str | None = None) -> Reply:
        limit = _LISTED if query.strip() else _LISTED_WITHOUT_QUERY
        found, others = self._skills.search(query, url and self._start_address(url), limit)
        text = self._for_the_user(replies.listing(found, others, has_query=bool(query.strip())))
        return Reply(text, {"skills": [listed.to_dict() for listed in found], "others": others})

    def diagnose(self, run_id: str) -> Reply:
        runs = self._library._store.runs
        if not run_id:
            self._require_idle()
            if not (latest := runs.summaries(limit=1)):
                raise InputError("There are no runs yet. Call start_task first.")
            run_id = latest[0].id
        run = runs.get(run_id)
        if run.status not in ("failed", "unknown"):
            status = f"the status of run {run.id} is {run.status}"
            return Reply(f"There is no failure to explain: {status}.")
        return Reply(replies.diagnosis(run, run.diagnosis or diagnose(run, None)))

    def propose_skill(self, call: Call) -> Reply:
        with self._learning_lock:
            if self._learning is None:
                self._require_idle()
                self._learning = Learning(self._library._settings, self._sandbox, self._uploads)
            learning = self._learning
        if not learning.wait(call, PATIENCE):
            progress = f" ({learning.progress})" if learning.progress else ""
            return Reply(f"Still learning{progress}. Call propose_skill again for the result.")
        with self._learning_lock:
            if self._learning is learning:
                self._learning = None
        return Reply(self._for_the_user(replies.learned(learning.report())))

    def close(self) -> None:
        with self._task_lock:
            if (current := self._current) and current.run.is_open:
                left, call = "The client left before it had finished.", Call()
                current.end(call, lambda page: page.finish(False, {}, left))
                if not current.run.cancelled:
                    call.answer()
        if self._learning:
            self._learning.close()

    # The state of the current task

    @contextmanager
    def _turn(self, call: Call) -> Iterator[None]:
        """Calls that use the task take turns, and a cancelled run has ended before the next."""
        with self._task_lock:
            if call.cancelled:
                raise InputError("The call was cancelled before its turn.")
            if self._current and self._current.run.cancelled:
                self._current.run.await_end()
            yield

    @property
    def _is_held(self) -> bool:
        return bool(self._current and self._current.run.hold)

    def _is_meant_as_a_part(self, call: Call) -> bool:
        """Also if the task has ended unknown to the model: a skill alone would start elsewhere."""
        current = self._current
        if current is None or not current.is_by_hand or current.run.broke:
            return False
        is_retry = current.run.cancelled and current.is_repeat(call)
        return current.run.is_open or not current.end_told or is_retry

    def _resume_if_repeated(self, call: Call) -> Reply | None:
        current = self._current
        if current and current.run.hold and current.is_repeat(call):
            return self._resume(call, current, 0)
        return None

    def _resume(self, call: Call, current: CurrentTask, seconds: float) -> Reply:
        return current.resume(call, self._library._store.approvals, seconds) or self._state(call)

    def _open(self, call: Call) -> CurrentTask:
        current = self._current
        if current is None or current.run.broke:
            raise InputError("No task is open. Call start_task first.")
        if current.run.hold:
            raise InputError(self._state(call).text)
        if not current.run.is_open:
            raise InputError(f"No task is open; start_task opens one. {self._state(call).text}")
        return current

    def _require_idle(self) -> None:
        current = self._current
        if current and current.run.is_open and not (current.run.hold or current.run.cancelled):
            raise InputError(f"The task {quote(current.task.text)} is open. Call finish first.")

    def _state(self, call: Call) -> Reply:
        """What the run waits for, or else how it ended."""
        current = self._current
        assert current is not None
        if hold := current.run.hold:
            reply = replies.held(self._library._store.runs.get(current.run.run_id), hold.request)
            return Reply(self._for_the_user(reply.text), reply.data)
        current.run.await_end()
        run = self._library._store.runs.get(current.run.result().run_id, or_result=True)
        call.on_answer(lambda: setattr(current, "end_told", True))
        return self._outcome_of(run, preface="" if current.run.run_id else replies.STORED)

    def _outcome_of(self, run: Run, preface: str) -> Reply:
        if run.status == "running":
            run = run.but(status="unknown", code="interrupted", reason="It was never ended.")
        text = replies.outcome(run, has_sandbox=self._sandbox is not None)
        result = RunResult(run, self._library._mark)
        data = result.to_dict() | {"closest": result.closest, "repeated": bool(preface)}
        return Reply(self._for_the_user(f"{preface}\n{text}".strip()), data | {"open": False})

    def _for_the_user(self, reply: str) -> str:
        """The user's terminal is elsewhere. A database URL is not told: it may hold a password."""
        if "`evoskill " not in reply:
            return reply
        store, location = self._library._store, self._library._settings.library
        where = "" if "://" in location else f", with --library {shlex.quote(str(store.folder))}"
        return f"{reply}\nCommands are for the user to run{where}."

    def _start_address(self, url: str) -> str:
        if desktop_app(url):  # only the applications that the user has named can be started
            live_command(url, self._library._settings)
            return url
        return _web_address(url)


def _web_address(url: str) -> str:
    if not url.lower().startswith(("http://", "https://")) or not urlsplit(url).netloc:
        raise InputError("`url` is a whole http or https address, such as https://example.com/.")
    return url
