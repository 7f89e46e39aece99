"""Starting, resetting and stopping one instance of a job's sandbox."""

import asyncio
import inspect
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from time import monotonic, sleep
from typing import IO, Any
from urllib.parse import urlsplit

from evoskill.agents.loading import load
from evoskill.errors import EvoskillError, InputError
from evoskill.jobs import sandbox_supervisor
from evoskill.jobs.spec import SandboxSpec, is_hook
from evoskill.model.text import squeeze
from evoskill.model.urls import origin_of

_PLACEHOLDER = re.compile(r"(?<!\$)\{(port|url|worker|scratch|python)\}")
_VACATING = 5  # seconds for the server of a job that was just killed to go away
_LOG_TAIL = 600
_ISOLATED = "-P" if sys.platform == "win32" else "-IS"  # there, it needs site-packages


@dataclass(frozen=True)
class Instance:
    """What the Python hooks `start`, `reset` and `stop` are given."""

    url: str
    port: int
    worker: int
    scratch: Path

    @classmethod
    def new(cls, spec: SandboxSpec, worker: int, cleanup: ExitStack) -> "Instance":
        url = spec.url.replace("{worker}", str(worker))
        if "{port}" in url:
            with socket.create_server(("127.0.0.1", 0)) as free:
                url = url.replace("{port}", str(free.getsockname()[1]))
        scratch = Path(tempfile.mkdtemp(prefix="evoskill-sandbox-"))
        cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        parts = urlsplit(url)
        return cls(url, parts.port or (443 if parts.scheme == "https" else 80), worker, scratch)

    def fill(self, command: str) -> str:
        values = {**vars(self), "python": sys.executable}

        def quoted(found: re.Match[str]) -> str:
            value = str(values[found[1]])
            return f'"{value}"' if sys.platform == "win32" else shlex.quote(value)

        return _PLACEHOLDER.sub(quoted, command)


def load_function(reference: str) -> Callable[..., Any]:
    function: Callable[..., Any] = load(reference)
    if not callable(function):
        raise InputError(f"{reference} must be a function, not {type(function).__name__}")
    return function


class SandboxProcess:
    def __init__(self, spec: SandboxSpec, instance: Instance) -> None:
        self._spec, self._instance = spec, instance
        named = filter(None, (spec.start, spec.reset, spec.stop))
        self._hooks = {name: load_function(name) for name in named if is_hook(name)}
        self._running = ExitStack()
        self._used = False

    def start(self) -> None:
        spec, where = self._spec, origin_of(self._instance.url)
        if spec.is_desktop:
            if spec.stop:
                self._running.callback(self._do, "stop", spec.stop)
            return
        # Whatever is there already would be taken for the sandbox, and be written to.
        if spec.start and not _until(lambda: not self._answers(), _VACATING):
            raise EvoskillError(
                f"something already answers at {where}: stop it, or leave `start` out of the job"
            )
        log = self._running.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        start, stop = (c if c and not is_hook(c) else "" for c in (spec.start, spec.stop))
        holder = self._tether(start, stop, log) if start or stop else None
        if spec.stop and not stop:
            self._running.callback(self._do, "stop", spec.stop)
        if spec.start and not start:
            self._do("start", spec.start)

        def is_up() -> bool:
            if holder and holder.poll() is not None:
                raise EvoskillError(_failure("start", holder.returncode, log))
            return self._answers()

        patience = spec.startup if spec.start else min(spec.startup, _VACATING)
        if not _until(is_up, patience):
            raise EvoskillError(
                f"the sandbox did not answer at {where}{spec.ready} within {patience:g} s. "
                f"{_tail(log)}".strip()
            )

    def reset(self) -> None:
        how, used, self._used = self._spec.reset, self._used, True
        if how.lower() == "restart":
            if used:
                self.stop()
                shutil.rmtree(self._instance.scratch)
                self._instance.scratch.mkdir(mode=0o700)
                self.start()
        elif how.lower() != "none":
            self._do("reset", how)

    def stop(self) -> None:
        self._running.close()

    def _tether(self, start: str, stop: str, log: IO[bytes]) -> "subprocess.Popen[bytes]":
        commands = [self._instance.fill(command) for command in (start, stop)]
        holder = subprocess.Popen(
            [sys.executable, _ISOLATED, sandbox_supervisor.__file__, *commands],
            stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True,
        )  # fmt: skip
        return self._running.enter_context(holder)  # leaving closes its input, and waits

    def _do(self, what: str, how: str) -> None:
        if how in self._hooks:
            try:
                if inspect.iscoroutine(outcome := self._hooks[how](self._instance)):
                    _await_apart(outcome)
            except (Exception, SystemExit) as error:
                raise EvoskillError(f"the sandbox's {what} raised {error!r}") from error
            return
        with tempfile.TemporaryFile() as log:  # a pipe would stay open in a daemon's hands
            command = self._instance.fill(how)
            if status := subprocess.call(command, shell=True, stdout=log, stderr=log):
                raise EvoskillError(_failure(what, status, log))

    def _answers(self) -> bool:
        parts = urlsplit(self._instance.url)
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        try:
            with closing(kind(parts.hostname or "", self._instance.port, timeout=5)) as link:
                link.request("GET", self._spec.ready)
                return link.getresponse().status < 500
        except ssl.SSLCertVerificationError:
            return True  # whether to trust it is for the browser to say
        except (OSError, HTTPException):
            return False


def _await_apart(coroutine: Any) -> None:
    """On a thread of its own, since this one's event loop may be the browser's."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, coroutine).result()


def _until(holds: Callable[[], bool], seconds: float) -> bool:
    deadline = monotonic() + seconds
    while not holds():
        if monotonic() > deadline:
            return False
        sleep(0.05)
    return True


def _tail(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, 2) - _LOG_TAIL))
    said = squeeze(log.read().decode(errors="replace"))
    return said and f"It said: {said}"


def _failure(what: str, status: int, log: IO[bytes]) -> str:
    return f"the sandbox's {what} command ended with status {status}. {_tail(log)}".strip()
