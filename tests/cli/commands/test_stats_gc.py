from datetime import timedelta

from evoskill.cli.commands.run import report
from evoskill.model.base import now
from evoskill.model.workflow import WorkflowResult
from evoskill.model.write import Write
from evoskill.runtime.result import RunResult
from evoskill.store.runs import FINAL
from tests.cli.commands.support import add
from tests.cli.records import ORIGIN, a_request, a_run, a_skill


def test_stats_and_gc(cli, store, monkeypatch, documented):
    old = {"started": now() - timedelta(days=40), "status": "success"}
    source, spent, unseen = (a_run(store, **old) for _ in range(3))
    skill = add(store, source_run=source.id)
    a_run(store, status="success", agent_calls=0, served_by=skill.id, skills=[skill.id])
    for run in (source, spent, unseen):
        store.runs.amend(run.id, studied=run is not unseen)
        store.runs.save_screenshot(run.id, FINAL, b"jpeg")
    assert "Done by a skill alone 1 (25%)" in cli("stats").text
    figures = cli("stats", "--days", 7, "--json").json
    assert (figures["runs"], figures["most_used"]) == ({"success": 1}, {"add-supplier": 1})
    documented(dict.fromkeys(figures))

    teacher = a_run(store, started=source.started, studied=True, taught=["add-supplier"])
    store.runs.save_screenshot(teacher.id, FINAL, b"jpeg")
    monkeypatch.setenv("EVOSKILL_DORMANT_DAYS", "1e-9")
    for dry in (["--dry-run"], []):
        done = documented(cli("gc", "--screenshot-days", 30, "--json", *dry).json)
        assert done == {
            "dormant": ["add-supplier"],
            "screenshots": 1,
            "bytes": 4,
            "runs": 0,
            "finished": True,
        }
    assert [bool(store.runs.screenshot(r.id, FINAL)) for r in (source, spent, unseen)] == [
        True,
        False,
        True,
    ]
    assert "add-supplier dormant" in cli("skills", "list").text
    monkeypatch.setenv("EVOSKILL_FROZEN", "1")
    for command in (["gc"], ["skills", "retire", "add-supplier"], ["learn"]):
        assert "frozen" in cli(*command).error


def test_stats_give_what_an_alert_needs(cli, store, documented):
    empty = cli("stats", "--json").json
    assert (empty["success_rate"], empty["last_run"], empty["oldest_review_seconds"]) == (None,) * 3
    yesterday, skill = now() - timedelta(days=1), a_skill(store, state="suspect")
    dead = a_run(store, status="running", started=yesterday)
    a_run(store, status="success", code="passed")
    a_run(store, status="failed", code="not_found", stopped_skill=skill.id)
    at_work = a_run(store, status="running", code="")
    for run in (dead, at_work):
        store.journal.enter(run.id, ORIGIN, Write(method="POST", url=ORIGIN, outcome="pending"))
    store.approvals.queue(a_request())
    for name, fields in {
        "killed": {"started": yesterday},
        "busy": {},
        "bad": {"status": "failed"},
    }.items():
        store.workflows.start(WorkflowResult(id=name, name=name, **fields), name)
    figures = cli("stats", "--since", "12h", "--json").json
    expected = {
        "codes": {"passed": 1, "not_found": 1}, "success_rate": 0.5, "writes_in_doubt": 1,
        "stops_by_skill": {skill.name: 1}, "runs_in_doubt": [dead.id], "dead_runs": [dead.id],
        "suspect_skills": [skill.name], "stopped_workflows": ["killed", "bad"], "outbox": 0,
        "last_run": at_work.started.isoformat(),
    }  # fmt: skip
    assert {key: figures[key] for key in expected} == expected
    assert figures["oldest_review_seconds"] >= 0 < figures["database_bytes"]
    assert f"Runs with a write in doubt {dead.id}" in cli("stats", "--since", "2020-01-01").text
    assert "12h" in cli("stats", "--since", "soon").error


def test_commands_cope_with_pruned_runs(cli, store, monkeypatch, capsys):
    old = {"started": now() - timedelta(days=90), "status": "success"}
    kept, gone = a_run(store, **old), a_run(store, **old)
    store.request_ids.assign("T-1", "digest", kept.id, after=None)
    skill = a_skill(store)
    for run in (kept, gone, a_run(store, status="success")):
        store.skills.record(skill.id, run.id, succeeded=True)
    assert cli("gc", "--json").json["runs"] == 0
    monkeypatch.setenv("EVOSKILL_RUN_DAYS", "30")
    assert "Pruned 2 runs" in cli("gc").text
    for as_json in (True, False):  # as `run --request-id T-1` prints it
        report(RunResult(kept, None), None, as_json)
        printed = capsys.readouterr().out
        assert kept.id in printed
        assert ('"safe_to_retry"' if as_json else "Wrote") in printed
    for command in (["skills", "show", skill.name], ["runs", "list"], ["backup", "all.zip"]):
        assert cli(*command).status == 0
    assert cli("restore", "all.zip", "--library", "copy").status == 0
    for library in ([], ["--library", "copy"]):
        assert "has been pruned" in cli("runs", "show", kept.id, *library).error
        assert "no run" in cli("runs", "show", gone.id, *library).error
        assert cli("stats", "--json", *library).json["runs"] == {"success": 1}
