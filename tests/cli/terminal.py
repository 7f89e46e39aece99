import os
import pty
import select
import subprocess
import sys


def converse(args, script):
    """Runs `evoskill` on a terminal, answering each prompt of `script` when it appears."""
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")  # typed ahead, and so the answer to nothing
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    command, seen = [sys.executable, "-m", "evoskill", *args], b""
    with subprocess.Popen(command, start_new_session=True, **streams) as process:
        try:
            for prompt, answer in script:
                while prompt.encode() not in seen:
                    assert select.select([ours], [], [], 120)[0], seen
                    seen += os.read(ours, 4096)
                os.write(ours, f"{answer}\n".encode())
            out = process.communicate(timeout=120)[0]
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    return process.returncode, out, seen.decode(errors="replace")
