"""What a replay against a recording shows of a composite, by table."""

import pytest

from evoskill.learning.compiler.composite import Draft
from evoskill.learning.gate.recorded_attempt import composite_attempt
from evoskill.learning.replay.replay import Replay, draft_id
from evoskill.model.action import Action
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.model.write import Write

SKILL = Skill(kind="composite", origin="http://a", task="t", steps=[SkillStep(kind="click")])
VALUES = {"name": "Ada Park"}
LACKS = {"missing": ["GET /api/list"]}


def save(name="Ada Park", outcome="accepted"):
    form = {"content-type": "application/x-www-form-urlencoded"}
    return Write.of("POST", "http://a/save", form, f"name={name}".encode()).but(outcome=outcome)


@pytest.mark.parametrize(
    ("writes", "finished", "replay", "shows"),
    [
        ([save()], True, {}, "passed"),
        ([save()], True, LACKS, "passed"),
        ([], False, {}, "inconclusive"),
        ([], False, {"timed_out": True}, "inconclusive"),
        ([save(outcome="unknown")], False, LACKS, "inconclusive"),
        ([save("Bo", "blocked")], False, LACKS, "inconclusive"),
        ([save("Bo", "blocked")], False, {}, "failed"),
        ([], True, {}, "failed"),
        ([save("Bo")], True, {}, "went_wrong"),
        ([save("Bo")], False, LACKS, "went_wrong"),
        ([save("Bo")], False, {"timed_out": True}, "went_wrong"),
        ([save(), save()], False, {}, "went_wrong"),
    ],
)
def test_a_safe_stop_shows_nothing_and_a_wrong_write_always_counts(writes, finished, replay, shows):
    step = Step(index=0, source="skill", action=Action(kind="back"), writes=writes)
    end = {"served_by": draft_id(SKILL)} if finished else {"skill_stop": "It stopped."}
    run = Run(task=StoredTask(text="t"), steps=[step], **end)
    attempt = composite_attempt(
        Replay(run, **replay), Draft(SKILL, VALUES, [[save()]]), VALUES, run
    )
    flags = [name for name in ("passed", "inconclusive", "went_wrong") if getattr(attempt, name)]
    assert (flags or ["failed"]) == [shows]
