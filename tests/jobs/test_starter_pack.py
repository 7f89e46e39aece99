import pytest
import yaml

from evoskill import Task
from evoskill.model.skill import ANY_ORIGIN
from evoskill.retrieval.starter_pack import starter_pack
from tests.jobs.support import ROOT
from tests.support.teaching import click, stored_run

JOBS = sorted((ROOT / "replay").glob("*.yaml"))


def test_every_starter_skill_is_harmless_and_has_a_job():
    jobs = [yaml.safe_load(path.read_text(encoding="utf-8")) for path in JOBS]
    named = {file for job in jobs if job["wins"] >= 2 for file in job["skills"]}
    assert named == {f"../skills_store/{bound.name}.yaml" for bound in starter_pack()}
    for bound in starter_pack():
        assert (bound.skill.origin, bound.skill.writes) == (ANY_ORIGIN, [])
        assert bound.skill.trigger.symptom


@pytest.mark.parametrize("job", JOBS, ids=lambda path: path.stem)
@pytest.mark.heavy
@pytest.mark.long
def test_each_skill_wins_twice_and_stays_out_of_every_other_run(cli, job, monkeypatch):
    monkeypatch.delenv("EVOSKILL_PATIENCE")
    ran = cli("replay", "run", job, "--json")
    assert (ran.status, ran.json["problems"]) == (0, [])
    controls = {case["task"]: case["result"] for case in ran.json["cases"] if case["control"]}
    unaided = [case for case in ran.json["cases"] if controls[case["task"]]["status"] == "passed"]
    assert unaided
    for case in unaided:
        assert case["result"]["fired"] == []
        assert case["result"]["steps"] == controls[case["task"]]["steps"]


def test_in_a_live_run_a_starter_skill_gives_no_hint_and_sends_no_write(library, page, serve):
    site = serve(
        {
            "/": """<button id=go onclick="this.textContent = 'Went'">Go</button><dialog>
            <button onclick="post('snooze', {ticket: 7}); this.parentNode.close()">Remind me later</button>
            </dialog><script>$('dialog').showModal()</script>"""
        }
    )
    hints = []

    def agent(episode):
        hints.extend([episode.hints, click(episode, "#go").hint])

    result = library.wrap(agent).run(Task("Go", site.url, expect={"text": "Went"}), page=page)
    assert (result.status, result.skills) == ("success", ["starter-remind-me-later"])
    assert (hints, site.writes) == (["", ""], [])


def test_a_page_that_never_stops_loading_is_waited_for_once(library, page, serve):
    site = serve({"/": "<a id=again href='/?again'>Again</a><p>Loading…</p>"})
    result = library.wrap(lambda episode: click(episode, "#again")).run(
        Task("Go", site.url), page=page
    )
    assert [step.action.kind for step in stored_run(library, result).steps] == ["wait", "click"]
