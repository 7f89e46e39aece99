"""Any program that drives Chromium over CDP, as an agent."""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time
from typing import Any

from evoskill.errors import InputError
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.surfaces.browser.host import BrowserNeeds
from evoskill.surfaces.browser.pages import debugging_endpoint, target_id
from evoskill.surfaces.browser.tabs import listen, undo
from evoskill.surfaces.process_trees import end_tree

_STDERR = 2
_GRACE = 2  # seconds between asking a process to end and killing it
_OWN_CONTEXT = "what the command did in a browser context of its own"


class CommandAgent:
    """Runs `argv`, with no shell, once for each task. Exit status 0 claims success.

    The process finds the browser and the task in its environment: see docs/other-agents.md.
    `env` adds variables to those that it inherits.
    """

    _browser_needs = BrowserNeeds(debugging_port=True)

    def __init__(
        self, argv: Sequence[str | os.PathLike[str]], *, env: Mapping[str, str] | None = None
    ) -> None:
        listed = isinstance(argv, Sequence) and not isinstance(argv, str)
        if not listed or not argv or not all(isinstance(a, str | os.PathLike) for a in argv):
            raise InputError('a command is a list of its words, such as ["node", "agent.js"]')
        self._argv, self._env = [os.fspath(word) for word in argv], dict(env or {})
        if shutil.which(self._argv[0], path=self._env.get("PATH")) is None:
            raise InputError(f"the command {self._argv[0]!r} is not a program that can be run")

    def __call__(self, episode: Episode) -> None:
        driver = DriverAccess(episode)
        # Events flow for as long as the process runs, so every write can be held and vetted.
        driver.hold_all_writes()
        with TemporaryDirectory(prefix="evoskill-") as folder, _noting_other_contexts(episode):
            outputs = Path(folder) / "outputs.json"
            environment = os.environ | self._env | _briefing(episode, outputs)
            with _running(self._argv, environment) as process:
                if not driver.wait_for(lambda: process.poll() is not None):
                    return
            status = process.returncode
            how = f"exited with status {status}" if status >= 0 else f"died of signal {-status}"
            episode.finish(status == 0, _read_outputs(outputs), f"The command {how}.")


def _briefing(episode: Episode, outputs: Path) -> dict[str, str]:
    task = episode.task
    directions = (f"{n}. {step}" for n, step in enumerate(task.steps, 1))
    briefing = {
        "EVOSKILL_CDP_URL": debugging_endpoint(episode.page),
        "EVOSKILL_TARGET_ID": target_id(episode.page),
        "EVOSKILL_TASK": "\n".join([task.text, *directions]),
        "EVOSKILL_PARAMS": json.dumps(task.params, ensure_ascii=False, default=str),
        "EVOSKILL_SECRETS": json.dumps(dict(task.secrets), ensure_ascii=False),
        "EVOSKILL_HINTS": episode.hints,
        "EVOSKILL_OUTPUTS": str(outputs),
    }
    return {name: value.replace("\0", "") for name, value in briefing.items()}


def _read_outputs(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    with suppress(ValueError):
        if isinstance(outputs := json.loads(path.read_bytes()), dict):
            return outputs
    raise InputError("the command must write one JSON object to the file in EVOSKILL_OUTPUTS")


@contextmanager
def _running(argv: list[str], environment: dict[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
    started = time()
    try:
        # Its output goes to standard error, since ours may be JSON that something reads.
        process = subprocess.Popen(
            argv, env=environment, stdin=subprocess.DEVNULL, stdout=_STDERR, start_new_session=True
        )
    except OSError as error:
        raise InputError(f"the command could not be started: {error.strerror}") from None

    def end() -> None:
        _end(process, started)

    atexit.register(end)  # the browser's thread may be abandoned before it gets to `finally`
    try:
        yield process
    finally:
        end()
        atexit.unregister(end)


def _end(process: "subprocess.Popen[bytes]", started: float) -> None:
    """End the process, and any of its children that could still drive the browser."""
    if sys.platform == "win32":
        end_tree(process, started)
    else:
        for how in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, how)
                process.wait(_GRACE)
    process.wait()


@contextmanager
def _noting_other_contexts(episode: Episode) -> Iterator[None]:
    browser = episode.page.context.browser.new_browser_cdp_session()

    def contexts_in_use() -> set[str]:
        targets = browser.send("Target.getTargets")["targetInfos"]
        return {target.get("browserContextId", "") for target in targets}

    def created(event: dict[str, Any]) -> None:
        target = event["targetInfo"]
        if target["type"] == "page" and target["browserContextId"] not in known:
            DriverAccess(episode).note_unrecorded(_OWN_CONTEXT)

    with ExitStack() as stack:
        undo(stack, browser.detach)
        known = contexts_in_use()
        listen(stack, browser, "Target.targetCreated", created)
        browser.send("Target.setDiscoverTargets", {"discover": True})
        yield
