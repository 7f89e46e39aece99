from datetime import timedelta

from evoskill.model.base import now
from evoskill.store.runs import FINAL
from tests.cli.commands.support import add
from tests.cli.records import a_run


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
        assert done == {"dormant": ["add-supplier"], "screenshots": 1, "bytes": 4}
    assert [bool(store.runs.screenshot(r.id, FINAL)) for r in (source, spent, unseen)] == [
        True,
        False,
        True,
    ]
    assert "add-supplier dormant" in cli("skills", "list").text
    monkeypatch.setenv("EVOSKILL_FROZEN", "1")
    for command in (["gc"], ["skills", "retire", "add-supplier"], ["learn"]):
        assert "frozen" in cli(*command).error
