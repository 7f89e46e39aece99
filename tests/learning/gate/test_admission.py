"""What admission makes of a second verdict. The replays themselves are tested in a browser."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from evoskill.curation import changes, duplicates
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.report import LearnReport
from evoskill.model.risk import Risk
from evoskill.model.trajectory import Run, StoredTask
from evoskill.runtime.lifecycle import review
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.curation.samples import PROOF, supplier

COPY = "Create {name}"


@pytest.fixture
def store():
    with closing(Store(Settings())) as opened:
        yield opened


@pytest.fixture
def enter(store, monkeypatch):
    def enter(skill, merge_fails=""):
        candidate = Candidate(skill, Run(task=StoredTask(text="t")))
        passed = Ruling(candidate, GateDecision("admit", "proved", ""), PROOF)
        failed = Ruling(candidate, GateDecision("reject", "failed", merge_fails), PROOF)
        ruling = failed if merge_fails else passed
        monkeypatch.setattr("evoskill.learning.gate.admission.revalidate", lambda *_, **__: ruling)
        replayer = SimpleNamespace(settings=Settings())
        admission = Admission(store, LearnReport(), None, replayer)
        return admission.admit(passed)

    return enter


def test_a_merge_that_fails_leaves_two_skills(store, enter):
    first, second = enter(supplier()), enter(supplier(COPY), merge_fails="It failed.")
    assert store.skills.select(states=["active"]) == [first, second]
    assert "It failed." in store.skills.history(first.id)[-1].detail


def test_a_merge_that_was_undone_is_not_repeated(store, enter):
    first = enter(supplier())
    assert enter(supplier(COPY)).id == first.id
    duplicates.undo(store, first.id)
    assert enter(supplier(COPY)).id != first.id


def test_a_costly_skill_serves_on_while_its_merge_waits_for_a_person(store, enter):
    steps = [step.but(risk=Risk.COSTLY) for step in supplier().steps]
    first = store.skills.add(supplier(steps=steps), PROOF, "active")
    assert enter(supplier(COPY, steps=steps)).state == "pending"
    assert store.skills.select() == [first]
    review.decide(store, store.approvals.listing("waiting")[0].request.id, "rejected")
    assert (store.skills.select(), store.skills.waiting()) == ([first], [])


def test_a_retired_skill_is_not_relearned_behind_a_persons_back(store, enter):
    changes.retire(store, enter(supplier()).id)
    assert enter(supplier()).state == "pending"
