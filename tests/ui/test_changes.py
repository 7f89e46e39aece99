"""A change applies to exactly what the person saw."""

import pytest

from evoskill.errors import InputError
from evoskill.runtime.lifecycle.feedback import enabling_request
from evoskill.runtime.lifecycle.review import decide
from tests.cli.records import a_request, a_run, a_skill
from tests.curation.samples import PROOF, supplier


def answer(ui, request_id, decision, form=None):
    form = form or seen_of(ui, request_id)
    return ui.post(f"review/{request_id}", form | {"decision": decision}).status_code


def seen_of(ui, request_id):
    # The answer's form comes first; a skill's remedies follow it.
    page = ui.get(f"review/{request_id}").text
    return ui.form(f"review/{request_id}") | {"seen": page.split('"seen" value="')[1][:64]}


def test_an_action_is_approved_once_and_for_the_values_shown(ui, store):
    long = "Ada " + "very " * 60 + "Park"
    ada, bo = (store.approvals.queue(a_request(name)) for name in (long, "Bo Li"))
    assert f"Record {long} | Oslo Values name {long}" in ui.text(f"review/{ada}")
    form = seen_of(ui, ada)
    assert answer(ui, bo, "approved", form) == 409
    assert answer(ui, ada, "maybe", form) == 400
    assert answer(ui, ada, "approved", form) == 303
    assert answer(ui, ada, "standing", form) == 409
    assert [store.approvals.use(a_request(n)) for n in ("Bo Li", long, long)] == [0, 1, 0]
    assert "already used" in ui.text(f"review/{ada}")


def test_a_standing_approval_can_be_withdrawn(ui, store):
    asked = store.approvals.queue(a_request())
    answer(ui, asked, "standing")
    assert store.approvals.use(a_request("Bo Li"))
    assert "Standing approvals" in ui.text("review")
    answer(ui, asked, "rejected")
    assert not store.approvals.use(a_request("Bo Li"))


def test_an_approval_of_one_version_does_not_enable_the_next(ui, store):
    first = a_skill(store, "pending")
    old = store.approvals.queue(enabling_request(first, "costly"))
    form = seen_of(ui, old)
    second = a_skill(store, "pending", label="Save and pay")
    new = store.approvals.queue(enabling_request(second, "costly"))
    assert "Save and pay" not in ui.text(f"review/{old}")
    assert [answer(ui, old, "approved", form), answer(ui, old, "approved")] == [409, 409]
    assert store.skills.get(first.id).state == "pending"
    assert answer(ui, new, "approved") == 303
    assert store.skills.get(first.id, 2).state == "active"


def test_an_old_form_does_not_revive_a_skill_that_has_since_failed(ui, store):
    stored = a_skill(store, "pending")
    asked = store.approvals.queue(enabling_request(stored, "costly"))
    form = seen_of(ui, asked)
    answer(ui, asked, "approved", form)
    store.skills.set_state(stored.id, "suspect", "it failed twice")
    assert answer(ui, asked, "approved", form) == 409
    assert store.skills.get(stored.id).state == "suspect"


def test_a_request_for_other_content_enables_nothing(ui, store):
    stored = a_skill(store, "pending")
    asked = store.approvals.queue(enabling_request(stored.but(content_hash="other"), "costly"))
    assert "cannot be approved" in ui.text(f"review/{asked}")
    with pytest.raises(InputError, match="no longer what"):
        decide(store, asked, "approved")
    assert answer(ui, asked, "approved") == 409
    assert store.skills.get(stored.id).state == "pending"


def test_a_waiting_version_is_shown_against_the_one_in_service(ui, store):
    stored = a_skill(store)
    a_skill(store, "candidate", label="Save and pay")
    asked = store.approvals.queue(
        enabling_request(a_skill(store, "pending", label="Save and pay"), "costly")
    )
    shown = ui.text(f"review/{asked}")
    assert "Why costly " in shown
    assert "- name: Save supplier + name: Save and pay" in shown
    answer(ui, asked, "rejected")
    assert (store.skills.get(stored.id), store.skills.waiting()) == (stored, [])


@pytest.mark.parametrize("change", ["retire", "regenerate", "rollback", "drop"])
def test_a_skill_that_has_moved_on_is_not_changed(ui, store, change):
    stored = a_skill(store)
    a_skill(store, label="Save it")
    a_skill(store, "candidate", label="Save that")
    path = f"skills/{stored.id}"
    stale = ui.form(path) | {"to": "1"}
    a_skill(store, "candidate", label="Save now")
    before = store.skills.versions(stored.id)
    assert ui.post(f"{path}/{change}", stale).status_code == 409
    assert store.skills.versions(stored.id) == before
    assert ui.post(f"{path}/{change}", ui.form(path) | {"to": "1"}).status_code == 303
    now = store.skills.get(stored.id)
    wanted = {"rollback": (1, "active"), "drop": (2, "active")}.get(change, (2, "retired"))
    assert ((now.version, now.state), store.skills.waiting()) == (wanted, [])


def test_regenerating_has_the_source_run_studied_anew(ui, store):
    run = a_run(store)
    store.runs.amend(run.id, studied=True)
    path = f"skills/{a_skill(store, source_run=run.id).id}"
    ui.post(f"{path}/regenerate", ui.form(path))
    assert [r.id for r in store.runs.summaries(studied=False)] == [run.id]


def test_a_merge_is_of_the_versions_that_were_compared(ui, store):
    tasks = ("Add the supplier {name}", "Create the supplier {name}")
    a, b = (store.skills.add(supplier(task), PROOF, "active") for task in tasks)
    path = f"duplicates/{a.id}/{b.id}"
    stale = ui.form("duplicates")
    assert ui.post(f"duplicates/{b.id}/{a.id}", stale).status_code == 409
    store.skills.add(b.skill.but(pitfalls=["Mind the city"]), PROOF, "active")
    assert ui.post(path, stale).status_code == 409
    assert store.skills.waiting() == []
    assert "+ - Mind the city" in ui.text(path)
    assert ui.post(path, ui.form(path)).status_code == 303
    assert store.skills.waiting(a.id)[0].skill.pitfalls == ["Mind the city"]
    assert "waits already" in ui.text("duplicates")


def test_a_verdict_does_not_overwrite_one_that_came_meanwhile(ui, store):
    run = a_run(store)
    path = f"runs/{run.id}"
    form = ui.form(path)
    blame = {"verdict": "blamed", "step": "2", "instead": "Save supplier"}
    assert ui.post(f"{path}/mark", form | blame | {"step": "²"}).status_code == 400
    assert ui.post(f"{path}/mark", form | blame).status_code == 303
    assert ui.post(f"{path}/mark", form | {"verdict": "success"}).status_code == 409
    marked = store.runs.get(run.id)
    assert (marked.status, marked.correction.instead) == ("failed", "Save supplier")
