"""Eight processes, each with a browser, run and learn one task while its page is redesigned."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from benchmarks.manual import publish, table
from evoskill import Library, Sandbox, Task
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.support.site import Site
from tests.support.teaching import scripted

_PROCESSES = 8
_FORM = """<h1>New supplier</h1><label>Name <input id=n></label>
<button id=s onclick="post('save', {name: $('#n').value})">%s</button>"""
_DESIGNS = (_FORM % "Save", _FORM % "Save supplier")


def _save(page, name):
    page.fill("#n", name)
    page.click("#s")


def _check(task, page):
    if page.input_value("#n") != task.params["name"]:
        return False
    page.get_by_text("Saved.").wait_for()
    return True


def _shift(location: str, url: str, design: str, who: str) -> list[tuple[str, str, list[str]]]:
    def add(name: str) -> Task:
        return Task(f"Add the supplier {name}", url, {"name": name})

    copy, agent = Site({"/": design}), scripted(_save)
    with Library(location, encoder="lexical", gate_variations=[], gate_tasks=2) as library:
        wrapped = library.wrap(agent, check=_check)
        results = [wrapped.run(add(f"Ada {who}"))]
        tasks = [add("Cy Dunn"), add("Di Fox")]
        library.learn(Sandbox(reset=copy.reset, check=_check, base_url=copy.url, tasks=tasks))
        results.append(wrapped.run(add(f"Bo {who}")))
    return [(result.run_id, result.status, result.skills) for result in results]


def main() -> None:
    site, results = Site(), []
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(_PROCESSES, get_context("spawn")) as pool,
    ):
        location = sys.argv[1] if sys.argv[1:] else folder
        for design, initial in zip(_DESIGNS, "PQ", strict=True):
            site.pages["/"] = design
            names = [initial + letter * 3 for letter in "abcdefgh"]
            shifts = [pool.submit(_shift, location, site.url, design, name) for name in names]
            results += [result for shift in shifts for result in shift.result()]
        with closing(Store(Settings(library=location))) as store:
            runs = [store.runs.get(run_id) for run_id, *_ in results]
            skills = [store.skills.versions(stored.id) for stored in store.skills.select()]
            with store.database.connection() as connection:
                query = "SELECT skill_id, run_id FROM skill_feedback WHERE succeeded"
                counted = set(map(tuple, connection.exec_driver_sql(query)))
    served = {(run.served_by, run.id) for run in runs if run.served_by}
    active = Counter(v.id for versions in skills for v in versions if v.state == "active")
    assert all(run.passed for run in runs), [run.reason for run in runs if not run.passed]
    assert len(site.writes) == len({data["name"] for _, data in site.writes}) == len(runs)
    assert set(active.values()) == {1}, active
    assert served and counted == served, (counted - served, served - counted)
    headers = [
        "Runs",
        "Passed",
        "Writes",
        "Served by a skill",
        "Counted",
        "Skills",
        "Versions",
        "Active",
    ]
    figures = (
        len(runs),
        sum(run.passed for run in runs),
        len(site.writes),
        len(served),
        len(counted),
    )
    figures += (len(skills), sum(map(len, skills)), active.total())
    publish("team.md", "browsers", table(headers, [list(map(str, figures))]))


if __name__ == "__main__":
    main()
