"""Old runs go only when asked, and nothing that rests on them changes."""

from contextlib import closing
from datetime import timedelta

import pytest

from evoskill import Library
from evoskill.calling.once import Once
from evoskill.errors import InputError, NotFoundError
from evoskill.model.action import Action
from evoskill.model.alias import Alias
from evoskill.model.base import now
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.model.workflow import WorkflowResult, WorkflowStep
from evoskill.model.write import Write
from evoskill.runtime.lifecycle.undo import undo
from evoskill.runtime.lifecycle.verdicts import mark
from evoskill.runtime.result import RunResult
from evoskill.settings import Settings
from evoskill.store.maintenance.integrity import damaged_runs
from evoskill.store.maintenance.pruning import prune, studying
from evoskill.store.store import Store
from tests.store.samples import EVIDENCE, ORIGIN, skill
from tests.support.suppliers import PAGES, TEXT, add_supplier, added


def write(outcome):
    return Write(method="POST", url=f"{ORIGIN}/add", outcome=outcome)


def put(store, run_id, days=20, *, studied=True, writes=(), **fields):
    step = Step(index=0, source="agent", action=Action(kind="press", key="a"), writes=list(writes))
    fields = {"status": "success", "origin": ORIGIN, "steps": [step]} | fields
    run = Run(id=run_id, task=StoredTask(text="Add"), started=now() - timedelta(days), **fields)
    store.runs.save(run)
    store.runs.amend(run_id, studied=studied)
    store.runs.save_screenshot(run_id, 0, b"jpeg")
    return run


def listed(store):
    return {run.id for run in store.runs.summaries(live_only=False)}


def pictured(store):
    return {file.name.split("/")[1] for file in store.files.under("runs")}


def test_only_what_nothing_needs_is_pruned(store):
    for run_id in ("r1", "aliased", "last-success", "in-doubt", "in-workflow", "judged", "old"):
        put(store, run_id)
    put(store, "new", 1)
    put(store, "running", status="running")
    put(store, "unjudged", status="unverified")
    put(store, "unstudied", studied=False)
    put(store, "elsewhere", origin="https://crm.test")
    put(store, "written-elsewhere", written_to=["https://api.test"])
    put(store, "long-unjudged", 41, status="unverified", studied=False)
    stored = store.skills.add(skill(), EVIDENCE, "active")
    for run_id in ("old", "last-success"):
        stored = store.skills.record(stored.id, run_id, succeeded=True)
    store.aliases.add(Alias(skill=stored.id, wording="New {name}", source="matcher", run="aliased"))
    store.journal.enter("in-doubt", ORIGIN, write("unknown"))
    store.workflows.start(workflow := WorkflowResult(name="w"), "identity")
    step = WorkflowStep(position=0, what="Add", digest="d", run_id="in-workflow")
    store.workflows.put_step(workflow.id, step, None)
    mark(store, "judged", True, None, None)
    store.runs.amend("judged", studied=True)
    everything = listed(store)

    assert prune(store, None, None).runs == 0
    foreseen = prune(store, 10, None, dry_run=True)
    with studying(store):
        assert not prune(store, 10, None).finished
    assert listed(store) == pictured(store) == everything
    pruned = prune(store, 10, None)
    assert (pruned.runs, pruned.screenshots) == (foreseen.runs, foreseen.screenshots) == (2, 2)
    assert listed(store) == pictured(store) == everything - {"old", "long-unjudged"}
    after = store.skills.record(stored.id, "last-success", succeeded=True)  # which recounts
    assert (after.confidence, after.successes) == (stored.confidence, 2)
    assert damaged_runs(store.database) == []

    decision = store.decisions.listing()[0]
    store.decisions.save(decision.but(at=now() - timedelta(11)))
    assert prune(store, 10, None).runs == 1
    with pytest.raises(InputError, match="its verdict stands"):
        undo(store, decision.id)


def test_a_request_id_keeps_its_result_and_only_a_safe_one_runs_again(store):
    cases = {
        "done": ("success", "accepted"), "wrote": ("failed", "accepted"),
        "refused": ("failed", "refused"),
    }  # fmt: skip
    runs = {}
    for name, (status, outcome) in cases.items():
        runs[name] = put(store, name, status=status, writes=[write(outcome)], outputs={"n": 7})
        store.request_ids.assign(name, "digest", name, after=None)
    put(store, "new", 1)
    assert (prune(store, 10, None).runs, prune(store, 10, None).runs) == (3, 0)
    assert listed(store) == pictured(store) == {"new"}
    assert Once(store, "refused", "digest").earlier() is None
    for name in ("done", "wrote"):
        again = Once(store, name, "digest").earlier()
        assert vars(RunResult(again, None)) == vars(RunResult(runs[name], None))
    with pytest.raises(NotFoundError, match="has been pruned"):
        mark(store, "done", False, None, None)


def test_remote_files_and_their_local_copies_go(tmp_path):
    settings = Settings(library=f"sqlite:///{tmp_path}/a.db", files=f"memory://{tmp_path.name}")
    with closing(Store(settings)) as store:
        for run_id, days in {"old": 20, "faded": 5, "new": 1}.items():
            put(store, run_id, days)
            store.recordings.save(run_id, [])
            assert store.runs.screenshot_path(run_id, 0).exists()
        prune(store, 10, 3)
        assert (listed(store), pictured(store)) == ({"faded", "new"}, {"new"})
        assert [path.parent.name for path in store.folder.rglob("*.jpg")] == ["new"]
        assert (store.recordings.load("old"), store.recordings.load("faded")) == (None, [])


def test_an_unattended_library_prunes_and_writes_nothing_twice(lesson, library, page, tmp_path):
    taught = lesson(TEXT, PAGES).teach(add_supplier, name="Acme", region="Europe", limit=500)

    def add(opened, name):
        values = {"name": name, "region": "Asia", "limit": 20}
        return opened.wrap(None).call(taught.stored.name, values, page=page, request_id=name)

    first, _ = add(library, "Birch"), add(library, "Cedar")
    assert first.run_id in listed(library._store)
    with Library(tmp_path / "library", run_days=1e-9) as pruning:
        add(pruning, "Dale")
    assert first.run_id not in listed(library._store)
    again = add(library, "Birch")
    assert (again.to_dict(), again.writes) == (first.to_dict(), first.writes)
    library.learn()
    assert taught.site.writes == [added("Birch"), added("Cedar"), added("Dale")]
