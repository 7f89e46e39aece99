import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from benchmarks.apps.application import TETHER
from benchmarks.inputs import Inputs
from benchmarks.journal import Journal
from benchmarks.lesson import Lesson
from benchmarks.plan import Plan
from evoskill import Sandbox
from tests.benchmarks.scripted import Killed


def test_a_line_that_was_half_written_is_dropped(tmp_path):
    Journal(tmp_path).put("first", 1)
    with (tmp_path / "journal.jsonl").open("a") as file:
        file.write('["second", {"pas')
    assert Journal(tmp_path).once("second", lambda: 2) == 2
    assert [Journal(tmp_path).get(key) for key in ("first", "second")] == [1, 2]


def test_none_is_a_result_too(tmp_path):
    Journal(tmp_path).once("reward", lambda: None)
    assert Journal(tmp_path).once("reward", lambda: 1) is None


def learner(replays, killed):
    def learn(sandbox, agent, approve, progress):
        for _ in range(replays):
            sandbox.reset()
            agent(SimpleNamespace(spend=lambda *_: None))
        progress(1, 1, "done")
        if killed:
            raise Killed

    return SimpleNamespace(learn=learn)


def test_interrupted_learning_still_counts_as_cost(tmp_path):
    sandbox = Sandbox(reset=lambda: None, check=lambda task, page: True)

    def agent(episode):
        episode.spend(10, 10, cost=0.25)

    first = Lesson(Journal(tmp_path), "round 1")
    with pytest.raises(Killed):
        first.learn(learner(3, killed=True), sandbox, agent)
    second = Lesson(Journal(tmp_path), "round 1")
    cost = second.learn(learner(2, killed=False), sandbox, agent)
    assert (first.resumed, second.resumed) == (False, True)
    assert (cost["replays"], cost["agent_calls"], cost["dollars"]) == (5, 5, 1.25)


@pytest.fixture
def changed(tmp_path):
    """Says which journals a change gives new names to."""

    def names(plan, chromium="1"):
        inputs = Inputs(
            plan, {"chromium": chromium}, product=tmp_path / "evoskill", harness=tmp_path / "bench"
        )
        return {
            "baselines": inputs.baselines("oscar4"),
            "evoskill": inputs.evoskill("oscar4"),
            "miniwob": inputs.page("click-tab"),
        }

    before = names(Plan())

    def compare(chromium="1", **options):
        after = names(replace(Plan(), **options), chromium)
        return {name for name in before if before[name] != after[name]}

    return compare


EVERYTHING = {"baselines", "evoskill", "miniwob"}


@pytest.mark.parametrize(
    ("file", "stale"),
    [
        ("evoskill/learning/pipeline.py", {"evoskill", "miniwob"}),
        ("evoskill/agents/local/agent.py", EVERYTHING),
        ("evoskill/surfaces/browser/describe.js", EVERYTHING),
        ("evoskill/cli/main.py", set()),
        ("evoskill/runtime/__pycache__/runner.pyc", set()),
        ("bench/tasks/oscar/forms.py", EVERYTHING),
        ("bench/miniwob/episode.js", {"miniwob"}),
        ("bench/report/figures.py", set()),
        ("bench/results.json", set()),
    ],
)
def test_a_journal_is_reused_until_its_source_changes(changed, tmp_path, file, stale):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("new")
    assert changed() == stale


def test_a_journal_is_reused_until_its_options_change(changed, monkeypatch):
    assert changed(finals=1, unseen=1) == set()
    assert changed(rounds=2) == changed(only=("add-partner",)) == {"evoskill"}
    assert changed(learning={"search_runs": 2}) == {"evoskill", "miniwob"}
    assert changed(agent="claude") == {"baselines", "evoskill"}
    assert changed(chromium="2") == EVERYTHING
    monkeypatch.setenv("EVOSKILL_MAX_STEPS", "7")
    assert changed() == EVERYTHING


def test_a_server_ends_when_its_owner_lets_go():
    sleeper = [sys.executable, "-c", "import time; print(flush=True); time.sleep(600)"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*TETHER, *sleeper], **pipes) as tether:
        assert tether.stdout.readline()
        # The output ends only when the sleeper, which shares it, has ended too.
        assert tether.communicate(timeout=120) == (b"", None)
