"""A served run on a form of eight steps above a table of 100 rows, against its script."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.browser import fresh_page, launch
from benchmarks.shelf import approve
from benchmarks.speed.ratio import Ratio, Side, interleaved, publish
from evoskill import Episode, Library, Sandbox, Task
from tests.support.site import Site

ROUNDS = 15
_FIELDS = ("name", "contact", "street", "city", "phone")
_REGIONS = ("North", "South", "West")
_ROW = """<tr><td><a href="/suppliers/{n}">Supplier {n}</a><td>Contact {n}<td>Town {n}
<td>{n}.50<td><button>Edit</button>"""
_PAGE = f"""<h1>Suppliers</h1>
<form onsubmit="post('add', Object.fromEntries(new FormData(this))); return false">
{"".join(f"<label>{name.title()} <input name={name}></label>" for name in _FIELDS)}
<label>Region <select name=region><option>{"<option>".join(("", *_REGIONS))}</select></label>
<label><input type=checkbox name=active> Active</label><button>Save</button></form>
<table><tr><th>Name<th>Contact<th>City<th>Balance<th>Actions
{"".join(_ROW.format(n=n) for n in range(1, 101))}</table>"""


def task_of(site: Site, number: int) -> Task:
    values = {name: f"{name.title()} of {chr(65 + number % 26)}cme" for name in _FIELDS}
    values["region"] = _REGIONS[number % len(_REGIONS)]
    said = ", ".join(f'{name} "{value}"' for name, value in values.items())
    return Task(f"Add an active supplier with {said}", site.url, values)


def script(page: Page, values: Mapping[str, str]) -> None:
    for name in _FIELDS:
        page.get_by_label(name.title()).fill(values[name])
    page.get_by_label("Region").select_option(values["region"])
    page.get_by_label("Active").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved.").wait_for()


@contextmanager
def sides(page: Page) -> Iterator[list[Side]]:
    """The served run and the script. Each is held to the server's record."""
    site = Site({"/": _PAGE})

    def is_done(task: Task, _: Page) -> bool:
        return site.writes == [("add", task.values | {"active": "on"})]

    def demonstrate(episode: Episode) -> None:
        script(episode.page, episode.task.values)

    def served(number: int) -> None:
        site.reset()
        result = wrapped.run(task := task_of(site, number), page=page)
        if result.status != "success" or not is_done(task, page):
            raise SystemExit(f"The skill did not do the task: {result.reason}")

    def scripted(number: int) -> None:
        site.reset()
        page.goto(site.url)
        script(page, (task := task_of(site, number)).values)
        if not is_done(task, page):
            raise SystemExit("The script did not do the task.")

    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        examples = [task_of(site, number) for number in (23, 24)]
        sandbox = Sandbox(reset=site.reset, check=is_done, tasks=examples)
        library.learn(sandbox, agent=demonstrate, approve=approve)
        wrapped = library.wrap(None, approve=approve)
        yield [served, scripted]
    site.stop()


if __name__ == "__main__":
    with (
        sync_playwright() as playwright,
        fresh_page(launch(playwright)) as tab,
        sides(tab) as both,
    ):
        ours, theirs = map(median, interleaved(both, ROUNDS))
    figure = "A served run on a form above 100 rows"
    publish("form", Ratio(figure, ours, "Its script", theirs, target=1))
