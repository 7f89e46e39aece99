from datetime import timedelta

from evoskill.model.base import now
from evoskill.runtime.lifecycle.verdicts import mark
from evoskill.store.maintenance.pruning import prune
from tests.cli.records import a_run, a_skill


def test_pages_cope_with_pruned_runs(ui, store):
    skill = a_skill(store)
    old = {"started": now() - timedelta(days=90), "status": "unverified", "skills": [skill.id]}
    kept, gone = a_run(store, **old), a_run(store, **old)
    store.request_ids.assign("T-1", "digest", kept.id, after=None)
    for run in (kept, gone, a_run(store, status="unverified", skills=[skill.id])):
        mark(store, run.id, True, None, None)
    assert prune(store, 0, None).runs == 2
    changes = [f"changes/{change.id}" for change in store.decisions.listing()]
    for path in ("", "runs", "skills", f"skills/{skill.id}", "changes", "learn", *changes):
        assert ui.get(path).status_code == 200, path
    assert [ui.get(f"runs/{run.id}").status_code for run in (kept, gone)] == [404, 404]
    assert "has been pruned" in ui.get(f"runs/{kept.id}").text
