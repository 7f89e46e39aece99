import re
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

from evoskill.model.base import now
from evoskill.model.evidence import Evidence
from evoskill.model.screen import Box, Element, Screen
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Signal, Usage
from evoskill.runtime.lifecycle.feedback import enabling_request
from evoskill.settings import Settings
from evoskill.store.store import Store
from evoskill.ui.frames import frames_of
from evoskill.ui.sketch import sketch
from tests.cli.records import DIAGNOSIS, HOSTILE, a_request, a_run, a_skill


def test_a_newcomer_is_told_what_to_do_until_there_is_a_library(start):
    ui = start()
    assert "There is no library at .evoskill" in ui.text("runs")
    assert not Path(".evoskill").exists()
    with closing(Store(Settings())) as store:
        assert "evoskill demo" in ui.text()
        assert "evoskill run" in ui.text("runs")
        assert "evoskill learn" in ui.text("skills")
        assert "Nothing waits" in ui.text("review")
        a_run(store)
    assert "1 unverified run to judge" in ui.text()


def test_long_lists_are_paged_and_lose_nothing(start, location):
    with closing(Store(Settings(library=location))) as store:
        at = now()
        wanted = {
            "runs": [a_run(store, started=at).id for _ in range(31)],
            "skills": [a_skill(store, task=f"Do job {n} {{name}}").id for n in range(31)],
            "review": [store.approvals.queue(a_request(f"Bo {n}")) for n in range(21)],
        }
    ui = start(library=location)
    for path, ids in wanted.items():
        pages = [
            re.findall(rf'/{path}/(\w+)">', ui.get(f"{path}?page={n}").text) for n in (1, 2, 9)
        ]
        assert sorted(pages[0] + pages[1]) == sorted(ids)
        assert len(pages[1]) == 1
        assert pages[2] == pages[1]
    assert "state=active&amp;page=2" in ui.get("skills?state=active").text
    assert "All 1 " in ui.text("skills?q=JOB+17")
    assert "No skill fits" in ui.text("skills?q=%25")
    assert "No run is failed" in ui.text("runs?status=failed")
    assert "0 of 31 runs" in ui.text()
    assert "What it does" in ui.text(f"skills/{wanted['skills'][0]}")


def test_a_long_run_shows_the_frames_around_the_chosen_one(ui, store):
    step = a_run(store).steps[0]
    run = a_run(store, steps=[step.but(index=n) for n in range(50)])
    shown = ui.text(f"runs/{run.id}?step=25")
    assert "20 earlier 21 type" in shown
    assert "11 later" in shown
    assert "The last screen" in ui.text(f"runs/{run.id}?step=999")
    assert "The last screen" in ui.text(f"runs/{a_run(store, steps=[], status='failed').id}")


def test_the_region_is_marked_on_the_screen_that_differed(store):
    run = a_run(store)
    tall = Signal(kind="screen", step=1, detail="", region=Box(10, -300, 100, 2000))
    diagnosis = DIAGNOSIS.but(signals=[tall])
    in_view = Box(10, 0, 100, 800)
    assert [f.region for f in frames_of(run, diagnosis)] == [None, None, in_view]
    covered = diagnosis.but(cause="overlay")
    assert [f.region for f in frames_of(run, covered)] == [None, in_view, None]


def test_a_sketch_is_valid_and_shows_no_password():
    said, field = "</text><b>&\uffff" + HOSTILE, Box(0, 100, 900, 20)
    elements = [
        Element(role="button", name=said, box=Box(0, 0, 900, 20)),
        Element(role="textbox", input="password", value="hunter2", box=field),
    ]
    drawn = "".join(ElementTree.fromstring(sketch(Screen(elements=elements))).itertext())
    assert "</text><b>&" in drawn
    assert "hunter2" not in drawn


def test_a_skill_leads_from_its_confidence_and_versions_back_to_runs(ui, store):
    source = a_run(store)
    a_skill(store)
    stored = a_skill(store, label="Save it", source_run=source.id)
    for run_id, passed in (("one", True), ("two", False)):
        latest = store.skills.record(stored.id, run_id, succeeded=passed)
    shown = ui.text(f"skills/{stored.id}")
    assert "80% when it was admitted 82% after a run that passed" in shown
    assert f"{latest.confidence:.0%} after a run that failed" in shown
    assert "Add the supplier Bo Li failed passed yes 0" in shown
    asked = store.approvals.queue(enabling_request(latest, "it fails"))
    assert "Failed in run two" in ui.text(f"review/{asked}")
    diff = ui.get(f"skills/{stored.id}/diff").text
    assert f'/runs/{source.id}"' in diff
    assert "run 0123456789ab, which is not in this library" in diff


def test_the_overview_counts_its_period(ui, store):
    stored = a_skill(store, source_run=a_run(store, mode="sandbox", usage=Usage(cost=0.5)).id)
    for days in (0, 2, 40):
        served = {"served_by": stored.id, "skills": [stored.id], "agent_calls": 0}
        a_run(store, status="success", started=now() - timedelta(days=days), **served)
    a_run(store, "Pay the bill", status="failed", diagnosis=DIAGNOSIS)
    assert "Success 75% 3 of 4 runs" in ui.text()
    week = ui.text("?span=week")
    assert "Agent calls saved 2 beside 1 made Cost saved, estimated $1.00" in week
    assert re.search("1 Pay the bill .* look-alike", week)


def test_a_partial_skill_shows_what_it_leaves_to_the_agent(ui, store):
    route = Skill(kind="composite", origin="http://a", task="Add", steps=[], remainder=["click Go"])
    stored = store.skills.add(route, Evidence(basis="recording"), "active")
    assert stored.name in ui.text("skills")
    assert "click Go" in ui.text(f"skills/{stored.id}")


def test_an_output_of_rows_is_a_table(ui, store):
    run = a_run(store, outputs={"orders": [{"Order": HOSTILE, "items": None}] * 102, "n": 3})
    page = ui.get(f"runs/{run.id}").text
    assert "<th>Order</th><th>items</th>" in page
    assert "and 2 more rows" in page
    assert HOSTILE not in page
