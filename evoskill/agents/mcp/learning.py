"""`learn` in the background, with a library and so a browser of its own."""

from concurrent.futures import Future, wait
from contextlib import suppress
from time import monotonic

from evoskill.agents.mcp.call import Call, in_background
from evoskill.agents.mcp.uploads import Uploads
from evoskill.learning.report import LearnReport
from evoskill.learning.sandbox import Sandbox
from evoskill.library import Library
from evoskill.runtime.hooks import SANDBOX_UPLOADS
from evoskill.settings import Settings

_POLL = 0.1


class Learning:
    """One `learn`. It goes on when a call that waits for it is cancelled."""

    def __init__(self, settings: Settings, sandbox: Sandbox | None, uploads: Uploads) -> None:
        self._settings, self._sandbox, self._uploads = settings, sandbox, uploads
        self.progress = ""
        self._report: Future[LearnReport] = in_background(self._learn)

    def wait(self, call: Call, seconds: float) -> bool:
        """Whether it is done."""
        deadline, told = monotonic() + seconds, ""
        while not wait([self._report], _POLL).done:
            if call.cancelled or monotonic() > deadline:
                return False
            if told != self.progress:
                call.report(told := self.progress)
        return True

    def report(self) -> LearnReport:
        return self._report.result()

    def close(self) -> None:
        with suppress(Exception):  # nobody is left to tell
            self.report()

    def _learn(self) -> LearnReport:
        def on_browser_thread(library: Library) -> LearnReport:
            SANDBOX_UPLOADS.set(self._uploadable)
            return library.learn(self._sandbox, progress=self._note)

        with Library(**self._settings.model_dump()) as library:
            return library._host.run(lambda: on_browser_thread(library))

    def _note(self, done: int, total: int, doing: str) -> None:
        self.progress = f"{done} of {total} kinds of task done; {doing}"

    def _uploadable(self, name: str) -> str:
        """A replay takes its values from the user's own tasks, or else from a client's."""
        tasks = self._sandbox.tasks if self._sandbox else ()
        is_users = any(name in task.values.values() for task in tasks)
        return name if is_users else self._uploads.path_of(name)
