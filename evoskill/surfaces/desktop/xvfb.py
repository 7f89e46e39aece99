"""A virtual display that only this user can reach, and that ends with this process."""

import os
import secrets
import shutil
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evoskill.errors import EvoskillError

# The server is ended when its input closes, which happens even if this process is killed.
_TETHER = '"$@" </dev/null & exec >&-; read _; kill $! 2>/dev/null; wait'
_ANY_HOST = 0xFFFF


def require(program: str, package: str) -> str:
    if (path := shutil.which(program)) is None:
        raise EvoskillError(
            f"a desktop application needs {program}. On Debian or Ubuntu: apt-get install {package}"
        )
    return path


@contextmanager
def virtual_display(folder: Path, size: tuple[int, int]) -> Iterator[dict[str, str]]:
    """Gives the environment variables that lead to it."""
    authority = folder / "Xauthority"
    parts = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
    entry = b"".join(struct.pack(">H", len(part)) + part for part in parts)
    authority.write_bytes(struct.pack(">H", _ANY_HOST) + entry)
    command = [
        require("Xvfb", "xvfb"), "-displayfd", "1", "-screen", "0", f"{size[0]}x{size[1]}x24",
        "-dpi", "96", "-auth", str(authority), "-nolisten", "tcp", "-noreset",
    ]  # fmt: skip
    log = folder / "xvfb.log"
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            ["sh", "-c", _TETHER, "sh", *command],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, start_new_session=True,
        ) as server,
    ):  # fmt: skip
        assert server.stdout is not None
        if not (number := server.stdout.readline().strip()):
            raise EvoskillError(f"Xvfb did not start: {log.read_text(errors='replace')[-300:]}")
        # python-xlib does not understand an entry for any host.
        named = (os.uname().nodename.encode(), number, *parts[2:])
        local = b"".join(struct.pack(">H", len(part)) + part for part in named)
        authority.write_bytes(struct.pack(">H", 256) + local + authority.read_bytes())
        yield {"DISPLAY": f":{number.decode()}", "XAUTHORITY": str(authority)}
