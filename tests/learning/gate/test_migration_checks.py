"""Neither a heal nor a second run takes a check away from a write."""

import pytest

from evoskill.learning.compiler.composite import Draft
from evoskill.learning.compiler.generalise import generalise_with
from evoskill.learning.gate import migration_checks
from evoskill.learning.proposers.redesign.matching import TargetMatcher
from evoskill.learning.proposers.redesign.proposer import inherit
from evoskill.model.action import Action
from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Condition, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.model.write import Write
from evoskill.providers.text_encoder import LexicalEncoder
from evoskill.runtime.locate import scenes
from tests.curation.samples import click, save, supplier

ADA = {"name": "Ada Park"}
SENT = Write(method="POST", url="/api/save")
TOTAL = SkillStep(kind="read", target=Target(role="text", label="Total"), output="total")


def skill(*before, **checks):
    return supplier(steps=[*before, save().but(scene=Scene(**checks))])


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        (skill(shows=["Edit {name}"]), skill(holds={"Name": "{name}"}), ""),
        (skill(holds={"Live": "ticked"}), skill(holds={"Active": "ticked"}), ""),
        (skill(shows=["Edit {name}"]), skill(headings=["Edit"]), "check 'name'"),
        (supplier(), skill(), "check 'name'"),
        (skill(says=["Draft"]), skill(), 'check "Draft"'),
        (skill(TOTAL), skill(), "read 'total'"),
        (skill(click("Undo", when=Condition(says="Late"))), skill(click("Undo")), "only if"),
        (supplier(steps=[click("Open")]), skill(), "It writes"),
    ],
)
def test_an_adaptation_may_check_in_another_way_but_not_less(old, new, lost):
    objection = migration_checks.compare_checks(new, ADA, old, ADA) or ""
    assert lost in objection and bool(objection) == bool(lost)


def test_the_risk_and_a_persons_checks_are_handed_on():
    screen = Screen(elements=[Element(role="text", name="Draft")])
    step = Step(index=0, source="skill", action=Action(kind="wait"), screen=screen, writes=[SENT])
    old = skill(TOTAL.but(choices=["0"]), says=["Draft"])
    old = old.but(steps=[old.steps[0], old.steps[1].but(risk=Risk.IRREVERSIBLE)])
    heir = inherit(skill(TOTAL), old, Run(task=StoredTask(text="t"), steps=[step]))
    assert heir == old


def test_a_reading_is_not_taken_from_under_another_caption():
    def found(*captions):
        elements = [Element(role="text", name="12", label=caption) for caption in captions]
        sought = TargetMatcher(TOTAL, TOTAL.target, {}, LexicalEncoder())
        return [e.label for _, e in sought.candidates(Screen(elements=elements))]

    assert found("Subtotal", "Total tax", "TOTAL:") == ["TOTAL:"]


HEADINGS = ["{name}", "Edit {name}", "{name} (new)", "{name} (old)", "Order 7", "Order 8"]


@pytest.mark.parametrize("at", [0, 1])
@pytest.mark.parametrize("ours", [HEADINGS[:1], HEADINGS[1:3], HEADINGS[3:5]])
def test_a_second_run_never_drops_the_record_that_is_shown_before_a_write(ours, at):
    def draft(shows, name):
        steps = [click("Open"), save()]
        steps[at] = steps[at].but(scene=Scene(shows=shows))
        return Draft(supplier(steps=steps), {"name": name}, [[], [SENT]])

    names = [text.format(name="Cy Dunn").replace("7", "9") for text in ours]
    another = Screen(elements=[Element(role="heading", name=name) for name in names])
    for theirs in ([], *([text] for text in HEADINGS), HEADINGS):
        kept = (
            generalise_with(draft(ours, "Ada Park"), draft(theirs, "Bo Lind")).skill.steps[at].scene
        )
        assert len(kept.shows) == len(ours) and scenes.mismatch(kept, another, ADA)
