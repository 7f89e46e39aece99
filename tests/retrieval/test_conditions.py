"""A request with a condition is served by no skill for another condition, or for none."""

import pytest

from evoskill.model.skill import Condition, SkillStep, Trigger
from evoskill.model.target import Scene
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from tests.support.retrieval import add, served, skill

PLAIN = "Approve the claim {claim}"
UNDER = "Approve the claim {claim} if its amount is under 500"


@pytest.mark.parametrize(
    ("learned", "asked"),
    [
        (PLAIN, 'Approve the claim "Taxi" if its amount is under 500'),
        (PLAIN, 'If it is small, approve the claim "Taxi"'),
        (PLAIN, "Approve the claim Taxi under 500"),
        (PLAIN, "Approve the claim Taxi <500"),
        (PLAIN, "Approve the claim Taxi Unless Late"),
        (PLAIN, "Approve the claim Taxi wenn klein"),
        (UNDER, 'Approve the claim "Taxi"'),
        (UNDER, 'Approve the claim "Taxi" if its amount is under 5000'),
        (UNDER, 'Approve the claim "Taxi" if its amount is under -500'),
        (UNDER, 'Approve the claim "Taxi" if its amount is over 500'),
        (UNDER, 'Approve the claim "Taxi" if its amount is not under 500'),
        (UNDER, 'Approve the claim "Taxi" unless its amount is under 500'),
        ("Approve {claim} if amount ≤ 500", "Approve Taxi if amount ≥ 500"),
        ("Approve {claim} if amount < 500", "Approve Taxi if amount <= 500"),
    ],
)
def test_another_condition_is_another_task(store, learned, asked):
    stored = add(store, learned, examples={"claim": "Taxi to town"})
    assert served(store, asked) == []
    assert served(store, learned.format(claim="Lunch")) == [stored.name]


def test_a_skill_that_ignores_the_condition_gives_way_to_one_that_does_not(store):
    under = Condition(value="{compared}", compare="<", to=["500"])
    steps = [SkillStep(kind="read", output="compared"), SkillStep(kind="back", requires=under)]
    add(store, UNDER)
    guarded = add(store, UNDER, steps=steps)
    assert served(store, UNDER.format(claim="Lunch")) == [guarded.name]


def test_a_lesson_does_not_choose_a_side_for_the_agent():
    at_hand, trigger = SkillSet(), Trigger(scene=Scene(), placement="instead")
    for task in (PLAIN, UNDER):
        at_hand.add(BoundSkill(task, task, skill(task, kind="atomic", trigger=trigger), {}))
    assert [bound.name for bound in at_hand.atomics] == [PLAIN]
