import gc
import json
from itertools import count

import pytest

from benchmarks import manual
from benchmarks.retrieval import __main__ as retrieval
from benchmarks.speed import ratio
from benchmarks.speed.ratio import Ratio, interleaved
from evoskill import Task
from evoskill.model.trajectory import Step
from tests.support.teaching import click


def test_sides_take_turns_at_going_first_and_the_warm_up_is_not_counted():
    order, ticks = [], count()

    def slow(number):
        order.append("slow")
        next(ticks)

    sides = [slow, lambda _: order.append("quick")]
    times = interleaved(sides, 2, warm_up=1, clock=ticks.__next__, before=lambda _: next(ticks))
    assert order == ["slow", "quick", "quick", "slow", "slow", "quick"]
    assert times == [[2000, 2000], [1000, 1000]]


def test_a_module_replaces_only_its_own_entry_and_a_miss_is_published_too(tmp_path, monkeypatch):
    monkeypatch.setattr(manual, "ROOT", tmp_path)
    monkeypatch.setattr(ratio, "RESULTS", tmp_path / "results.json")
    page = tmp_path / "docs/speed.md"
    page.parent.mkdir()
    page.write_text("Above\n<!-- ratios -->\n<!-- end -->\nBelow\n")
    ratio.publish("memory", Ratio("Stale", 1, "B", 1, 2))
    ratio.publish("listing", Ratio("List", 300, "Import", 200, 2))
    with pytest.raises(SystemExit, match="Missed: Late"):
        ratio.publish("memory", Ratio("Late", 3, "Early", 2, 1.2, "MB"))
    lines = page.read_text().splitlines()
    assert (lines[0], lines[-1]) == ("Above", "Below")
    assert [line for line in lines if "**" in line] == [
        "| List: 300 ms | Import: 200 ms | **1.50** | 2 |",
        "| Late: 3.0 MB | Early: 2.0 MB | **1.50** | 1.2, missed |",
    ]


@pytest.mark.parametrize(
    ("module", "page", "mark"),
    [(ratio, "speed.md", "ratios"), (retrieval, "retrieval.md", "accuracy")],
)
def test_the_published_table_is_that_of_the_results(module, page, mark):
    results = json.loads(module.RESULTS.read_text(encoding="utf-8"))
    assert manual.published(page, mark) == module.figures(results) + "\n"


def test_a_page_that_lives_on_keeps_no_step_of_the_runs_on_it(library, page, serve):
    site = serve({"/": "<button id=b onclick=\"post('add')\">Save</button>"})
    agent = library.wrap(lambda episode: click(episode, "#b", intent="Let go of me"))
    assert agent.run(Task("Save it", site.url), page=page).writes
    gc.collect()
    steps = (thing for thing in gc.get_objects() if type(thing) is Step)
    assert not [step for step in steps if step.action.intent == "Let go of me"]
