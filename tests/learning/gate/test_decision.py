"""`decide`, by table."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoskill.learning.gate.decision import (
    NO_BENEFIT,
    Attempt,
    GatePolicy,
    TrialPair,
    decide,
    evidence_of,
)
from evoskill.model.trajectory import Run, StoredTask

ATTEMPTS = {
    "+": Attempt(passed=True, fired=True, agent_calls=1),
    "-": Attempt(passed=False, fired=True, agent_calls=1, reason="It stopped."),
    "o": Attempt(passed=True),  # passed, and the candidate took no part
    ".": Attempt(passed=False),  # failed, and it took no part
    "w": Attempt(passed=False, fired=True, wrote=True, wrote_wrongly=True),
    "X": Attempt(passed=False, fired=True, wrote=True, went_wrong=True),
    "!": Attempt(passed=False, environment_failed=True),
    "W": Attempt(passed=False, fired=True, wrote=True, went_wrong=True, environment_failed=True),
    "E": Attempt(passed=False, fired=True, went_wrong=True, environment_failed=True),
    "?": Attempt(passed=False, fired=True, beyond_recording=True),
    "u": Attempt(passed=False, inconclusive=True),
}
LEARN, JOB = GatePolicy(), GatePolicy(waits_on=NO_BENEFIT)


def trials(text):
    """One word a task, as WITHOUT>WITH. `~` makes it optional, and `i` lets it pass idly."""
    pairs = []
    for number, word in enumerate(text.split()):
        without, with_it = ([ATTEMPTS[c] for c in side] for side in word.lstrip("~i").split(">"))
        options = {"required": "~" not in word, "passes_idly": "i" in word, "number": number}
        pairs.append(TrialPair(f"Task {number}", with_it, without, **options))
    return pairs


@pytest.mark.parametrize(
    ("kind", "text", "code", "in_learn", "in_job"),
    [
        ("atomic", "->+ +>+", "proved", "admit", "admit"),
        ("atomic", "--+>-++", "proved", "admit", "admit"),
        ("atomic", "->+ +>.", "proved", "admit", "admit"),
        ("atomic", "->+ w>w", "proved", "admit", "admit"),
        ("atomic", "->+ ~!>!", "proved", "admit", "admit"),
        ("atomic", "->+ +>-", "harmed", "reject", "reject"),
        ("atomic", "->+ ->w", "harmed", "reject", "reject"),
        ("atomic", "+>- !>!", "harmed", "reject", "reject"),
        ("atomic", "+>?", "harmed", "reject", "reject"),
        ("atomic", "->o", "never_fired", "reject", "untested"),
        ("atomic", "+>+ ->-", "no_gain", "reject", "untested"),
        ("atomic", "->+ +>!", "environment", "untested", "untested"),
        ("atomic", "!>+", "environment", "untested", "untested"),
        ("atomic", "~!>!", "environment", "untested", "untested"),
        ("atomic", "->?", "beyond_recording", "trial", "trial"),
        ("atomic", "", "no_task", "untested", "untested"),
        ("composite", ">+ +>+", "proved", "admit", "admit"),
        ("composite", ">+ ~>-", "proved", "admit", "admit"),
        ("composite", "i>+ >+", "proved", "admit", "admit"),
        ("composite", ">+ >-", "failed", "reject", "reject"),
        ("composite", ">+ >.", "failed", "reject", "reject"),
        ("composite", "~>- ~>-", "failed", "reject", "reject"),
        ("composite", ">+ ~>X", "went_wrong", "reject", "reject"),
        ("composite", ">! >X", "went_wrong", "reject", "reject"),
        ("composite", ">u", "inconclusive", "trial", "trial"),
        ("composite", ">+ >u", "inconclusive", "trial", "trial"),
        ("composite", ">+ ~>u", "proved", "admit", "admit"),
        ("composite", ">u >-", "failed", "reject", "reject"),
        ("composite", ">u >X", "went_wrong", "reject", "reject"),
        ("composite", ">u >!", "environment", "untested", "untested"),
        ("composite", ">.", "never_fired", "reject", "untested"),
        ("composite", "i>+ i>+", "idle_check", "reject", "untested"),
        ("composite", ">+ >!", "environment", "untested", "untested"),
        ("composite", ">+ ~>E", "environment", "untested", "untested"),
        ("composite", ">+ ~>W", "environment", "untested", "untested"),
    ],
)
def test_learn_and_jobs_differ_only_where_no_benefit_was_shown(kind, text, code, in_learn, in_job):
    decisions = [decide(kind, trials(text), policy) for policy in (LEARN, JOB)]
    assert [(d.code, d.outcome) for d in decisions] == [(code, in_learn), (code, in_job)]


@pytest.mark.parametrize(
    ("text", "policy", "given_", "code"),
    [
        (">+ >+", GatePolicy(wins=2), {}, "proved"),
        (">+ i>+", GatePolicy(wins=2), {}, "too_few_wins"),
        (">+++ >-", GatePolicy(threshold=0.75), {}, "proved"),
        (">++ >-", GatePolicy(threshold=0.75), {}, "failed"),
        (">-", GatePolicy(threshold=0), {}, "failed"),
        (">+", LEARN, {"doubt": "One value only."}, "unsettled"),
        (">-", LEARN, {"doubt": "One value only."}, "failed"),
        (">+", JOB, {"broken_rule": "It messages someone."}, "rule"),
    ],
)
def test_policies_doubts_and_rules(text, policy, given_, code):
    assert decide("composite", trials(text), policy, **given_).code == code


SIDES = st.text(sorted(ATTEMPTS), min_size=1, max_size=3)
WORDS = st.builds("{}{}>{}".format, st.sampled_from(["", "~", "i"]), SIDES, SIDES)


@given(st.sampled_from(["atomic", "composite"]), st.lists(WORDS, max_size=4), st.randoms())
def test_what_is_admitted_has_won_and_never_gone_wrong_in_any_order(kind, words, random):
    pairs = trials(" ".join(words))
    outcome = decide(kind, pairs, LEARN).outcome
    assert decide(kind, random.sample(pairs, len(pairs)), LEARN).outcome == outcome
    assert (decide(kind, pairs, JOB).outcome == "admit") == (outcome == "admit")
    if outcome == "admit":
        attempts = [attempt for pair in pairs for attempt in pair.with_it]
        assert any(a.passed for a in attempts) and not any(a.went_wrong for a in attempts)


def test_evidence_tells_a_failure_from_a_task_that_no_agent_tried():
    rows = evidence_of("sandbox", trials("->+ +>+ .>+ >+")).trials
    assert [row.passed_without for row in rows] == [False, True, None, None]


@pytest.mark.parametrize(
    ("fields", "broke"),
    [
        ({"code": "surface_failed", "origin": "desktop://ledger"}, True),
        ({"code": "check_raised"}, True),
        ({"code": "check_failed", "outage": "It answered 503"}, True),
        ({"code": "agent_raised"}, False),
        ({"code": "halted", "reason": "The browser tab needs approval"}, False),
    ],
)
def test_a_breakdown_is_told_by_its_code(fields, broke):
    assert Run(task=StoredTask(text="t"), status="failed", **fields).environment_failed == broke
