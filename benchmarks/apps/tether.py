"""Run a command until standard input closes, so that a killed benchmark leaves no server behind."""

import os
import signal
import subprocess
import sys
import threading


def _stop_when_released(server: subprocess.Popen[bytes]) -> None:
    os.read(sys.stdin.fileno(), 1)
    server.terminate()
    try:
        server.wait(40)  # gunicorn gives its worker 30 s; killing it sooner would orphan that
    except subprocess.TimeoutExpired:
        server.kill()


def main() -> int:
    server = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server by itself
    threading.Thread(target=_stop_when_released, args=(server,), daemon=True).start()
    return server.wait()


if __name__ == "__main__":
    sys.exit(main())
