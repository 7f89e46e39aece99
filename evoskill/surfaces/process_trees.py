"""Ending a process with all that it started, where there are no process groups."""

import subprocess
from contextlib import suppress

import psutil


def end_tree(
    process: "subprocess.Popen[bytes]", started: float | None = None, sparing: str | None = None
) -> None:
    """Kill a process and its descendants, but for any with the argument `sparing`, and theirs.

    Given the time when it was `started`, also those that outlived it: Windows keeps their parent's
    id.
    """
    waiting = []
    with suppress(psutil.Error):
        if process.poll() is None:
            waiting = [psutil.Process(process.pid)]
        elif started is not None:  # an older process may be the child of an earlier owner of the id
            waiting = [
                other
                for other in psutil.process_iter(["ppid", "create_time"])
                if other.info["ppid"] == process.pid and (other.info["create_time"] or 0) >= started
            ]
    while waiting:
        member = waiting.pop()
        with suppress(psutil.Error):
            if sparing is None or sparing not in member.cmdline():
                waiting += member.children()
                member.kill()
