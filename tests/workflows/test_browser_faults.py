"""A browser that dies under a workflow's task, judged by what the server has stored."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from evoskill import Library, Workflow
from tests.workflows.test_skills import PAGES, each, enter, names


@pytest.mark.parametrize(
    ("deaths", "status", "loads", "stored"),
    [
        (["loading"], "success", 2, ["Al"]),
        (["saving"], "unknown", 1, ["Al"]),
        pytest.param(["loading"] * 3, "failed", 2, [], marks=pytest.mark.long),
    ],
)
def test_a_task_is_tried_once_more_only_if_nothing_was_written(
    lesson,
    tmp_path,
    deaths,
    status,
    loads,
    stored,
):
    site = lesson("Add the supplier {name}", PAGES).teach(enter, name="Ada Park").site
    due = list(deaths)
    others = set(psutil.Process().children(recursive=True))

    def die_when(moment):
        if moment in due:
            due.remove(moment)
            for child in set(psutil.Process().children(recursive=True)) - others:
                with suppress(psutil.NoSuchProcess):
                    # Not a page's process of the browser that the tests share.
                    if "chrom" in child.name().lower() and not others & set(child.parents()):
                        child.kill()

    def run():
        with Library(tmp_path / "library") as library:
            return Workflow(each("Al")).run(library.wrap(None))

    site.pages = {"/": lambda query: die_when("loading") or PAGES["/"]}
    site.on_post = lambda path, data: die_when("saving")
    with ThreadPoolExecutor(1) as pool:  # this thread holds the tests' Playwright
        result = pool.submit(run).result()
    assert (result.status, site.requests.count("GET /"), names(site)) == (status, loads, stored), (
        result.reason
    )
