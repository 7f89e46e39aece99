"""The listed pages of the `miniwob` wheel, served on loopback. Its other pages are never read."""

import mimetypes
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from filelock import FileLock
from playwright.sync_api import Page

from benchmarks.apps.application import free_port
from benchmarks.apps.install import CACHE, SetupError, find_uv

RELEASE = "1.1.0"
PAGES = (
    "click-button", "click-checkboxes", "click-collapsible", "click-dialog", "click-link",
    "click-menu", "click-option", "click-tab", "choose-date-easy", "choose-list", "copy-paste",
    "enter-date", "enter-text", "email-inbox-forward", "email-inbox-reply", "login-user",
    "login-user-popup", "multi-layouts", "search-engine", "use-autocomplete",
)  # fmt: skip


def install(cache: Path = CACHE) -> Path:
    """Unpack the wheel without its dependencies. Returns the folder of its web files."""
    home = cache / f"miniwob-{RELEASE}"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "miniwob.lock"):
        if not (home / "finished").exists():
            shutil.rmtree(home, ignore_errors=True)
            pip = [sys.executable, "-m", "pip", "install"]
            if uv := find_uv():
                pip = [*uv, "pip", "install", "--python", sys.executable]
            command = [*pip, "--no-deps", "--target", str(home), f"miniwob=={RELEASE}"]
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                raise SetupError(f"Installing miniwob failed:\n{done.stderr}")
            (home / "finished").touch()
    return home / "miniwob" / "html"


def content(root: Path, path: str) -> bytes | None:
    """What is served at `path`: a listed page, or a file that pages share."""
    root = root.resolve()
    file = (root / path.lstrip("/")).resolve()
    if file in [root / "miniwob" / f"{name}.html" for name in PAGES]:
        start = Path(__file__).with_name("episode.js").read_bytes()
        return file.read_bytes() + b"<script>" + start + b"</script>"
    shared = any(file.is_relative_to(root / folder) for folder in ("core", "common"))
    return file.read_bytes() if shared and file.is_file() else None


class Server(ThreadingHTTPServer):
    """A context manager."""

    def __init__(self, port: int | None = None) -> None:
        self.root = install()
        super().__init__(("127.0.0.1", free_port(port)), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def url(self, name: str, seed: int) -> str:
        return f"{self.origin}/miniwob/{name}.html?seed={seed}"

    def __exit__(self, *raised: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        path = unquote(urlsplit(self.path).path)
        if (body := content(self.server.root, path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.guess_type(path)[0] or "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def utterance(page: Page) -> str:
    return str(page.evaluate("core.getUtterance()"))


def reward(page: Page) -> float | None:
    """From -1 to 1, without the penalty for time. None while the episode has not ended."""
    found = page.evaluate("window.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null")
    return None if found is None else float(found)
