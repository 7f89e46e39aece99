"""Keeps a sandbox up until standard input closes, so that a killed job leaves no server behind.

It is run as a script, with the start command and the stop command as its arguments.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

_GRACE, _STOPPING = 10, 120


def end_group(
    process: "subprocess.Popen[bytes]", *, gently: bool = False, started: float | None = None
) -> None:
    """End a process that was started in a session of its own, and its children."""
    if sys.platform == "win32":
        end_tree(process, started)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGTERM if gently else signal.SIGKILL)


def end_tree(process: "subprocess.Popen[bytes]", started: float | None = None) -> None:
    """A supervisor among its descendants is spared, so that it can run its stop command."""
    from evoskill.surfaces import process_trees  # only Windows runs this file with site-packages

    process_trees.end_tree(process, started, sparing=__file__)


def main(start: str, stop: str) -> int:
    started = time.time()
    server = subprocess.Popen(start, shell=True, stdin=subprocess.DEVNULL, start_new_session=True)
    over = threading.Event()

    def await_release() -> None:
        os.read(sys.stdin.fileno(), 1)
        over.set()

    threading.Thread(target=await_release, daemon=True).start()
    for interruption in (signal.SIGTERM, signal.SIGINT):  # on Windows, Ctrl-C reaches it too
        signal.signal(interruption, lambda *_: over.set())
    # A command that exits with 0 has put its server in the background.
    while not over.wait(0.05) and not server.poll():
        pass
    failure = server.returncode or 0
    if stop:
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(stop, shell=True, stdin=subprocess.DEVNULL, timeout=_STOPPING)
    end_group(server, gently=True, started=started)
    for _ in range(_GRACE * 20):
        if server.poll() is not None and not _lingers(server):
            break
        threading.Event().wait(0.05)
    else:
        end_group(server)
    return failure


def _lingers(process: "subprocess.Popen[bytes]") -> bool:
    """A shell ends at once, while the server under it may still be shutting down."""
    if sys.platform == "win32":
        return False
    try:
        os.killpg(process.pid, 0)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
