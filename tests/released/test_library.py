"""library-0007.zip was made by commit 805a405, and is never made again."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evoskill import Library
from evoskill.runtime.lifecycle.verdicts import follow_verdict
from evoskill.settings import Settings
from evoskill.store.maintenance import backup
from evoskill.store.store import Store
from tests.released.desk import Desk, by_hand, through_act
from tests.support.teaching import yes

FIXTURE = Path(__file__).with_name("library-0007.zip")


@pytest.fixture
def then(tmp_path):
    shutil.unpack_archive(FIXTURE, tmp_path / "old")
    return json.loads((tmp_path / "old/as-listed-then.json").read_bytes())


@pytest.fixture
def library(then):
    with Library("old", recording_days=100_000) as opened:
        yield opened


@pytest.fixture
def desk():
    site = Desk()
    yield site
    site.stop()


def test_it_opens_whole(then, library):
    store = library._store
    assert [(s.id, s.state, s.reason or None) for s in store.skills.select()] == [
        (s["id"], s["state"], s["reason"]) for s in then["skills"]
    ]
    assert [(r.id, r.status, r.reason) for r in store.runs.summaries()] == [
        (r["id"], r["status"], r["reason"]) for r in then["runs"]
    ]
    assert all(store.skills.key(s.id) == s.skill.key for s in store.skills.select())


def test_its_skills_rest_on_the_verdicts_of_their_runs(library):
    store = library._store
    stored = store.skills.select(states=["active"], kind="composite")[0]
    library._mark(stored.skill.source_run, False, None, None)
    assert store.skills.get(stored.id).state == "rejected"
    library._mark(stored.skill.source_run, True, None, None)
    assert store.skills.get(stored.id) == stored


def test_a_skill_whose_run_had_been_marked_as_failed_is_withdrawn_by_the_next_learn(then):
    with closing(sqlite3.connect(next(Path("old").glob("*.db")))) as old, old:
        name, run_id = old.execute(
            "SELECT name, source_run FROM skills JOIN skill_versions ON id = skill_id "
            "WHERE state = 'active' AND kind = 'composite'"
        ).fetchone()
        marked = "json_set(body, '$.status', 'failed', '$.judge', 'person')"
        old.execute(f"UPDATE runs SET status = 'failed', body = {marked} WHERE id = ?", [run_id])
    with closing(Store(Settings(library="old"))) as store:
        assert run_id in [run.id for run in store.runs.summaries(studied=False)]
        follow_verdict(store, run_id)
        assert store.skills.get(name).state == "rejected"


def test_codes_are_derived_from_its_prose(then, location):
    backup.restore(FIXTURE, Settings(library=location), replace=False)
    with closing(Store(Settings(library=location))) as store:
        skills, runs = store.skills.select(), store.runs.summaries()
        requests = store.approvals.listing("rejected")
    assert {s.name: s.code for s in skills if s.code} == {
        "pay": "rejected_by_person", "invite": "retired_by_person",
    }  # fmt: skip
    assert {r.task.text: r.code for r in runs if r.code} == {
        "Greet Ada Park": "agent_raised", "Note Ada Park": "check_raised",
    }  # fmt: skip
    assert sorted(name for r in runs for name in r.taught) == ["add", "invite", "pay", "remove"]
    assert [q.request.why for q in requests] == ["irreversible; 3/3 in the recording (weaker)"]


@pytest.mark.parametrize(
    ("verb", "agent"), [("add", None), ("remove", None), ("purge", through_act)]
)
def test_its_skills_serve_and_its_standing_approvals_hold(library, desk, browser, verb, agent):
    desk.run(browser, library, verb, "Cy Dunn", agent)
    assert desk.writes == [(verb, "Cy Dunn")]


def test_its_unknown_write_is_not_repeated(library, desk, browser):
    assert desk.run(browser, library, "add", "Lost Reply").status == "needs_approval"
    assert desk.writes == []


def test_what_a_person_refused_stays_refused_and_its_recording_teaches(library, desk, browser):
    for verb in ("pay", "invite"):
        desk.run(browser, library, verb, "Cy Dunn", by_hand, approve=yes).mark(True)
    report = library.learn()
    states = {s.name: s.state for s in report.skills}
    # What the release rejected is studied again, and this one is still wrong.
    assert states == {"enrol": "active", "invite": "pending", "tag": "rejected"}
    assert "a person had retired it" in str(report) and "a person has rejected that" in str(report)
    desk.run(browser, library, "enrol", "Di Fox")
    assert desk.writes == [("enrol", "Di Fox")]
