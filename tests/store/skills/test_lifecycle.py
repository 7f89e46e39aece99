"""Versions, states and counts of skills, on each kind of database."""

import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine, text

from evoskill.errors import InputError, LibraryError
from evoskill.model.base import now
from evoskill.model.trajectory import Run, StoredTask
from evoskill.runtime.lifecycle import feedback
from evoskill.settings import Settings
from evoskill.store.skills.repository import USABLE
from evoskill.store.skills.rows import body_of, hash_of
from evoskill.store.store import Store
from tests.curation.samples import PROOF, supplier


@pytest.fixture
def store(location):
    with closing(Store(Settings(library=str(location)))) as opened:
        yield opened


def use(store, skill, passed, **changes):
    status = "success" if passed else "failed"
    run = Run(task=StoredTask(text="t"), status=status, judge="check", skills=[skill.id])
    feedback.count_verdict(store, run := run.but(**changes))
    return run


def kinds(store, skill):
    return [event.kind for event in store.skills.history(skill.id)]


def test_streaks_move_confidence_and_an_outage_does_not(store):
    skill, seen = store.skills.add(supplier(), PROOF, "active"), []
    for passed in (True, True, True, False):
        use(store, skill, passed)
        seen.append(store.skills.get(skill.id).confidence)
    assert seen[2] - seen[1] > 2 * (seen[1] - seen[0]) > 0
    use(store, skill, False, outage="503 from the application")
    assert (store.skills.get(skill.id).state, store.skills.get(skill.id).failures) == ("active", 1)
    last = use(store, skill, False)
    suspect = store.skills.get(skill.id)
    assert (suspect.state, suspect.confidence < seen[3] / 2) == ("suspect", True)
    assert [queued.request.skill for queued in store.approvals.listing("waiting")] == [skill.id]

    assert feedback.discount_failures(store, skill.id, [last.id], "another UI").state == "active"
    assert store.approvals.listing("waiting") == []
    assert kinds(store, skill) == ["learned", "suspect", "forgiven"]


def test_a_late_verdict_counts_for_the_version_that_ran(store):
    first = store.skills.add(supplier(), PROOF, "active")
    began = now()
    store.skills.add(supplier(pitfalls=["new"]), PROOF, "active")
    use(store, first, False, started=began)
    assert store.skills.get(first.id).failures == 0
    assert store.skills.roll_back(first.id).failures == 1


def test_a_candidate_waits_beside_the_version_that_serves(store):
    skills, edited = store.skills, supplier("Enrol the supplier {name}")
    first = skills.add(supplier(), PROOF, "active")
    skills.add(edited, None, "candidate", into=first.id)
    assert [s.version for s in skills.select(states=USABLE)] == [1]
    with pytest.raises(InputError, match="never in service"):
        skills.roll_back(first.id, 2)
    skills.add(edited, PROOF, "pending")
    assert [(s.version, s.state) for s in skills.versions(first.id)] == [
        (1, "active"),
        (2, "pending"),
    ]
    skills.decide(first.id, 2, approved=True)
    assert [(s.id, s.skill) for s in skills.select()] == [(first.id, edited)]
    assert skills.find_existing(supplier()) is None
    assert skills.roll_back(first.id).skill == supplier()
    assert skills.find_existing(supplier()).id == first.id


def test_an_adaptation_serves_beside_the_skill_that_it_adapts(store):
    skills = store.skills
    old = skills.add(supplier(fingerprint="old"), PROOF, "active")
    new = skills.add(supplier(fingerprint="new"), PROOF, "active", adapts=old.id)
    assert (new.name, new.version) == ("add-supplier-ui2", 2)
    assert {s.id for s in skills.select(states=USABLE)} == {old.id, new.id}
    use(store, new, False)
    assert [kin.failures for kin in skills.family(new.id)] == [0, 1]
    for ui, home in (("old", old), ("new", new)):
        assert skills.add(supplier(fingerprint=ui, pitfalls=["x"]), PROOF, "active").id == home.id
    assert skills.add(supplier(fingerprint="new"), PROOF, "active", adapts=old.id).id == new.id


def test_an_unused_skill_goes_dormant_and_wakes(store, monkeypatch):
    idle, busy = (store.skills.add(supplier(t), PROOF, "active") for t in ("A {name}", "B {name}"))
    assert store.skills.sweep(90) == []
    for module in ("repository", "transitions"):
        monkeypatch.setattr(
            f"evoskill.store.skills.{module}.now", lambda: now() + timedelta(days=91)
        )
    use(store, busy, True)
    assert store.skills.sweep(90, dry_run=True) == store.skills.sweep(90) == [idle.name]
    assert store.skills.get(idle.id).state == "dormant"
    use(store, idle, True)
    assert kinds(store, idle) == ["learned", "dormant", "woke"]
    assert store.skills.sweep(90) == []


def test_a_frozen_library_changes_no_skill(store, location):
    skill = store.skills.add(supplier(), PROOF, "active")
    store.skills.set_state(skill.id, "dormant")
    before = store.skills.get(skill.id)
    with closing(Store(Settings(library=str(location), frozen=True))) as frozen:
        for _ in range(3):
            use(frozen, skill, False)
        with pytest.raises(LibraryError, match="frozen"):
            frozen.skills.add(supplier(), PROOF, "active")
        with pytest.raises(LibraryError, match="frozen"):
            frozen.skills.retire(skill.id, "")
    assert (store.skills.get(skill.id), store.approvals.listing("waiting")) == (before, [])


def test_a_library_of_format_1_gains_a_history_and_can_roll_back(tmp_path, pytestconfig):
    config, engine = Config(), create_engine(f"sqlite:///{tmp_path}/library.db")
    config.set_main_option(
        "script_location", str(pytestconfig.rootpath / "evoskill/store/migrations")
    )
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        skill = "('a', 'k', 'old', 'composite', 'o', 'g', 2, 'active', '', 0.8, 0, 0)"
        connection.execute(text(f"INSERT INTO skills VALUES {skill}"))
        version = "('a', :n, :body, :hash, :proof, :why, 'reversible', 0, '', :at, '', '')"
        for n, why in ((1, ""), (2, ""), (3, "It broke.")):
            body = body_of(supplier(pitfalls=[str(n)]))
            values = {"n": n, "body": body, "hash": hash_of(body), "why": why}
            values |= {"proof": PROOF.model_dump_json(), "at": f"2025-01-0{n} 00:00:00.000000"}
            connection.execute(text(f"INSERT INTO skill_versions VALUES {version}"), values)
    engine.dispose()
    with closing(Store(Settings(library=str(tmp_path)))) as store:
        assert kinds(store, store.skills.get("old")) == ["learned", "learned", "rejected"]
        assert store.skills.roll_back("old").skill.pitfalls == ["1"]


WORKER = """
import sys
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.curation.samples import PROOF, supplier
skills = Store(Settings(library=sys.argv[1])).skills
print(flush=True); sys.stdin.read()
for n in range(10):
    skills.add(supplier("Race {name}"), PROOF, "active")
    skills.record(skills.get("add-supplier").id, f"{sys.argv[2]}-{n}", succeeded=True)
"""


def test_processes_keep_exact_counts_and_one_active_version(store, location, pytestconfig):
    store.skills.add(supplier(), PROOF, "active")
    workers = [
        subprocess.Popen(
            [sys.executable, "-c", WORKER, str(location), str(n)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=pytestconfig.rootpath,
        )
        for n in range(2)
    ]  # fmt: skip
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
    assert [worker.wait(60) for worker in workers] == [0, 0]
    assert store.skills.get("add-supplier").successes == 20
    assert [v.state for v in store.skills.versions("race")] == ["retired"] * 19 + ["active"]
