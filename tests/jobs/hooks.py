"""The sandbox of the tests' jobs. Files in the job's folder steer it, and record what it saw."""

import json
import os
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.support.site import Site

FORM = """<h1>New supplier</h1><label>Name <input id=name></label>
<button onclick="post('add', {name: $('#name').value})">%s</button>"""


class Suppliers(Site):
    def __init__(self, port=0, folder=Path()):
        self._port, redesigned = port, folder / "redesigned"
        super().__init__(
            {
                "/": lambda _: FORM % (redesigned.read_text() if redesigned.exists() else "Save"),
                "/writes": lambda _: (200, {}, json.dumps(self.writes)),
                "/reset": lambda _: self.reset() or "",
            }
        )

    def server_bind(self):
        self.server_address = ("127.0.0.1", self._port)
        super().server_bind()


def _get(url):
    with build_opener(ProxyHandler({})).open(url) as reply:
        return reply.read()


def _note(*words):
    with Path("log").open("a") as log:
        print(*words, file=log)


def start(instance):
    Suppliers(instance.port)


def reset(instance):
    print("What a hook prints is no part of the conversation.")
    _note("reset", instance.port)
    _get(f"{instance.url}/reset")


def check(task, page):
    name = task.params["name"]
    if Path(f"crash at {name}").exists():
        Path(f"crash at {name}").unlink()
        os.kill(os.getpid(), 9)
    if Path(f"hang at {name}").exists():
        Path(f"hang at {name}").rename("hanging")
        _note("hanging", os.getpid())
        page.wait_for_timeout(100_000)
    if Path(f"hold at {name}").exists():
        _note("holding", os.getpid())
    while Path(f"hold at {name}").exists():
        page.wait_for_timeout(100)
    deadline = time.monotonic() + 60
    while Path("in pairs").exists() and time.monotonic() < deadline:
        if len({line for line in Path("log").read_text().splitlines() if "reset" in line}) > 1:
            break
        time.sleep(0.05)
    _note("checked", name)
    return json.loads(_get(f"{page.url}writes")) == [["add", {"name": name}]]


if __name__ == "__main__":
    _note("serving", os.getpid())
    Suppliers(int(sys.argv[1]))
    time.sleep(600)
