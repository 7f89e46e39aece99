import re
from types import SimpleNamespace

import pytest
import typer
from typer.testing import CliRunner

from evoskill.cli.commands.demo import demo
from evoskill.demo import tour
from evoskill.demo.chores import CHORES
from evoskill.demo.folder import claim
from evoskill.errors import EvoskillError
from evoskill.learning.report import LearnReport


def run_demo(monkeypatch, *names):
    monkeypatch.setattr(tour, "CHORES", [chore for chore in CHORES if chore.name in names])
    app = typer.Typer()
    app.command()(demo)
    return CliRunner().invoke(app, [], env={"COLUMNS": "200"})


@pytest.mark.heavy
@pytest.mark.long
def test_it_fails_learns_reuses_and_migrates(monkeypatch, tmp_path):
    ran = run_demo(monkeypatch, "End a coupon", "Change a price")
    assert ran.exit_code == 0, (ran.output, ran.exception)
    assert 'wrong: set cost price of product "Desk lamp"' in ran.output
    assert "Retail price" in ran.output
    for row in ("Tasks completed +1 of 2 +2 of 2", "Wrong writes +1 +0", "Agent calls +2 +0"):
        assert re.search(row, ran.output), ran.output
    migration = ran.output.partition("new theme")[2]
    assert re.search('nothing saved.*-ui2.*"Apply".*price +done +skill', migration, re.S), migration
    assert "evoskill skills list --library .evoskill-demo" in ran.output
    assert (tmp_path / ".evoskill-demo" / "library.db").is_file()
    assert len(list(claim(".evoskill-demo").iterdir())) == 1


@pytest.mark.heavy
def test_it_is_an_error_if_learning_fixed_nothing(monkeypatch):
    monkeypatch.setattr(tour.Tour, "learn", lambda self, progress: LearnReport())
    ran = run_demo(monkeypatch, "Note a phone number")
    assert isinstance(ran.exception, EvoskillError)
    assert "fixed none" in str(ran.exception)
    assert re.search("Tasks completed +0 of 1 +0 of 1", ran.output)


def test_a_wrong_write_by_a_skill_is_a_fault_whatever_else_was_fixed():
    def outcome(done, skills=(), stray=()):
        return tour.Outcome(CHORES[0], SimpleNamespace(skills=skills), done, list(stray))

    stray = [("supplier", None, {"name": "Wrong"})]
    before, mended = [outcome(False), outcome(False)], outcome(True, ["skill"])
    assert tour.faults(before, [mended, outcome(False, stray=stray)]) == []
    (fault,) = tour.faults(before, [mended, outcome(False, ["skill"], stray)])
    assert "wrong write" in fault
    stuck = tour.Migration([outcome(False, ["skill"], stray)], LearnReport(), [outcome(False)])
    unmoved, wrong = tour.faults(before, [mended, mended], stuck)
    assert "did not migrate" in unmoved and "wrong write" in wrong
