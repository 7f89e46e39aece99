"""Which runs are studied again, by table."""

from dataclasses import replace

import pytest

from evoskill import Sandbox, Task
from evoskill.learning import restudy
from evoskill.learning.restudy import Circumstances
from evoskill.model.trajectory import Run, StoredTask
from evoskill.settings import Settings

SANDBOX = Sandbox(reset=print, check=print)


def now(sandbox=None, agent=None, again=False, **settings):
    return Circumstances.of(Settings(**settings), sandbox, agent, again=again)


def run(**fields):
    return Run(task=StoredTask(text="t"), **{"status": "success", "agent_calls": 1} | fields)


@pytest.mark.parametrize(
    ("before", "after", "due"),
    [
        ({}, {}, False),
        ({}, {"again": True}, True),
        ({}, {"reads": ["POST /rpc"]}, True),
        ({}, {"headed": True}, False),
        ({}, {"sandbox": SANDBOX}, True),
        ({"sandbox": SANDBOX}, {"sandbox": SANDBOX}, False),
        ({"sandbox": SANDBOX}, {"sandbox": SANDBOX, "agent": print}, True),
        ({"sandbox": SANDBOX}, {"sandbox": replace(SANDBOX, tasks=[Task("t")])}, True),
        ({"sandbox": SANDBOX}, {"sandbox": replace(SANDBOX, allow=["http://127.0.0.1:1"])}, True),
        ({"sandbox": SANDBOX}, {}, False),
    ],
)
def test_what_counts_as_a_change(before, after, due):
    assert bool(now(**after).due([run(studied_with=[now(**before).name])])) == due


def test_a_release_is_a_change(monkeypatch):
    studied = run(studied_with=[now().name])
    monkeypatch.setattr(restudy, "version", lambda name: "99")
    assert now().due([studied])


@pytest.mark.parametrize(
    ("fields", "due"),
    [
        ({}, True),  # as an earlier release left it
        ({"status": "failed"}, True),
        ({"taught": ["add"], "studied_with": ["x"]}, True),  # on trial
        ({"taught": ["add"]}, False),
        ({"agent_calls": 0, "served_by": "add"}, False),
        ({"status": "failed", "outage": "It answered 503"}, False),
        ({"status": "needs_approval"}, False),
    ],
)
def test_only_a_run_that_gave_no_proved_skill_is_studied_again(fields, due):
    assert bool(now(again=True).due([run(**fields)])) == due
