from dataclasses import replace

import pytest

from benchmarks.plan import EXAMPLE_SEEDS, FINAL_SEEDS, QUICK, ROUND_SEEDS, Plan
from benchmarks.tasks import TEMPLATES
from tests.benchmarks.scripted import Killed, ScriptedStage, measure

TAUGHT, HELD_OUT = "oscar.add-partner", "oscar.open-partner"
PLAN = Plan(only=(TAUGHT, HELD_OUT))
SMALL = replace(PLAN, rounds=2, finals=1)


def test_no_final_instance_occurs_in_a_round_or_the_sandbox():
    seeds = (*ROUND_SEEDS, *EXAMPLE_SEEDS, *FINAL_SEEDS)
    for template in TEMPLATES:
        assert len({template.instance(seed).text for seed in seeds}) == len(seeds)


def test_every_name_in_the_quick_plan_selects_one_thing():
    assert QUICK.applications == ["oscar4"]
    assert len(QUICK.templates("oscar4")) + len(QUICK.pages) == len(QUICK.only)


def test_learning_follows_each_round_and_never_meets_a_held_out_template(tmp_path):
    stage = ScriptedStage()
    measure(PLAN, stage, tmp_path)
    ours = [call for call in stage.calls if call[0] in ("practice", "learn", "final")]
    assert [call[0] for call in ours] == ["practice", "learn"] * 6 + ["final"] * 6
    assert HELD_OUT not in str(ours[:12])
    assert {call[2] for call in stage.calls if HELD_OUT in call} == set(FINAL_SEEDS)


def test_three_tries_add_up_their_costs_and_stop_at_a_pass(tmp_path):
    failing, passing = measure(replace(SMALL, finals=2), ScriptedStage([10]), tmp_path).finals[:2]
    retried = failing["retries"]
    assert (retried["agent_calls"], retried["seconds"]) == (3, 6)
    assert retried["wrong_writes"] == {"agent": 3}
    assert failing["agent"]["wrong_writes"] == {"agent": 1}
    assert passing["retries"] == passing["agent"]


def test_the_cache_repeats_the_latest_success_of_the_rounds_only(tmp_path):
    finals = measure(PLAN, ScriptedStage([1, 3, 9]), tmp_path).finals
    assert [final["cache"]["why"] for final in finals[:3]] == ["3"] * 3
    assert all(final["cache"] == final["agent"] for final in finals[3:])


def test_a_kill_at_any_point_loses_nothing_and_repeats_nothing(tmp_path):
    whole = ScriptedStage([0])
    expected = measure(SMALL, whole, tmp_path / "whole")
    for lives in range(len(whole.calls)):
        first, second = ScriptedStage([0], lives), ScriptedStage([0])
        with pytest.raises(Killed):
            measure(SMALL, first, tmp_path / str(lives))
        assert measure(SMALL, second, tmp_path / str(lives)) == expected
        assert first.calls + second.calls == whole.calls


def test_a_new_evoskill_arm_reuses_the_baselines(tmp_path):
    measure(SMALL, ScriptedStage([0]), tmp_path)
    again = ScriptedStage([0])
    measure(SMALL, again, tmp_path, evoskill="changed")
    assert {call[0] for call in again.calls} == {"practice", "learn", "inventory", "final"}


def test_held_out_templates_alone_have_no_rounds(tmp_path):
    measured = measure(replace(SMALL, only=(HELD_OUT,)), ScriptedStage(), tmp_path)
    assert (len(measured.rounds), len(measured.finals)) == (0, 1)
