"""The memory of one process after 1,000 runs, against that after 100."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.ratio import Ratio, publish
from evoskill import Episode, Library, Task
from evoskill.providers.text_encoder import LexicalEncoder, load_encoder
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import VIEWPORT, launch
from tests.support.site import Site
from tests.support.teaching import Lesson, click, yes

_EARLY, _LATE, _MAX_MEGABYTES = 100, 1000, 600
_FORM = """<h1>New supplier</h1><label>Name <input id=name></label>
<button id=save onclick="post('add', {name: $('#name').value})">Save</button>"""
_TAUGHT, _REWORDED = 'Add the supplier "{name}"', 'Create a vendor called "{name}"'
_NEW = 'Put "{name}" on the {aside} list'
"""No skill does it, and each such task has words of its own for the text model."""
_ROUND = (_TAUGHT, _REWORDED, _TAUGHT, _NEW, _REWORDED)
_OWN_BROWSER_EVERY = 24


def _drive(page: Page, name: str) -> None:
    page.fill("#name", name)
    page.click("#save")


def _agent(episode: Episode) -> None:
    """In turn through `act`, and on the page itself."""
    name = episode.task.params["name"]
    if int(name.split()[-1]) % 2:
        _drive(episode.page, name)
        return
    episode.observe()
    click(episode, "#name", intent="Name")
    episode.act({"kind": "type", "text": name})
    click(episode, "#save", intent="Save")


@contextmanager
def runs(folder: str) -> Iterator[Callable[[int], None]]:
    """Gives a function that makes the run of that number, and holds it to the server's record."""
    if isinstance(load_encoder(Settings().encoder), LexicalEncoder):
        raise SystemExit("The text model could not be loaded.")
    site = Site({"/": _FORM})
    with sync_playwright() as playwright, Library(folder) as library:
        page = launch(playwright, Settings()).new_page(viewport=VIEWPORT)
        Lesson(library, page, site, _TAUGHT).teach(_drive, name="Ada Park")

        def check(task: Task, page: Page) -> bool:
            page.get_by_text("Saved.").wait_for()
            return site.writes == [("add", task.params)]

        agent = library.wrap(_agent, check=check, approve=yes)

        def run(number: int) -> None:
            site.reset()
            wording, name = _ROUND[number % len(_ROUND)], f"Supplier {number}"
            aside = "".join(chr(ord("k") + int(digit)) for digit in str(number))
            task = Task(wording.format(name=name, aside=aside), site.url, {"name": name})
            result = agent.run(task, page=page if number % _OWN_BROWSER_EVERY else None)
            if (result.status, result.agent_calls) != ("success", wording == _NEW):
                raise SystemExit(f"Run {number} went wrong: {result}")

        yield run
    site.stop()


def megabytes() -> float:
    """Resident now. The browsers and Playwright's drivers are other processes."""
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) * 1024 / 1e6


def measure(folder: str) -> list[Ratio]:
    held = {}
    with runs(folder) as run:
        for number in range(1, _LATE + 1):
            run(number)
            if number % _EARLY == 0:
                held[number] = megabytes()
                print(f"{held[number]:.1f} MB after {number} runs", flush=True)
    figure = f"Memory after {_LATE:,} runs"
    return [
        Ratio(figure, held[_LATE], f"After {_EARLY}", held[_EARLY], 1.2, "MB"),
        Ratio("Its highest reading", max(held.values()), "The limit", _MAX_MEGABYTES, 1, "MB"),
    ]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        publish("memory", *measure(scratch))
