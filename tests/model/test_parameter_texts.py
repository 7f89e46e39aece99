"""How lists and pinned parameters are written out, and read from a task."""

import pytest

from evoskill import Task
from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.retrieval.matching.exact import bind


def skill(task, *parameters):
    steps = [SkillStep(kind="reload")]
    return Skill(kind="composite", origin="", task=task, parameters=parameters, steps=steps)


def test_a_list_is_joined():
    assert template.render("{t|list:; }", {"t": "a, b", "t.0": "a", "t.1": "b"}) == "a; b"


@pytest.mark.parametrize("values", [{"t": "nothing"}, {"t": "a;b", "t.0": "a;b"}])
def test_a_list_that_would_be_read_as_another_is_not_joined(values):
    with pytest.raises(InputError):
        template.render("{t|list:; }", values)


def test_a_pinned_parameter_is_in_the_description():
    year = Parameter(name="year", example="2031")
    assert skill("Close {year}", year).describe() == 'To "Close {year}": reload.'
    assert skill("Close {year}", year.but(pinned=True)).describe() == (
        'To "Close {year}" (only for year = "2031"): reload.'
    )


def test_one_given_value_serves_a_skill_that_takes_its_parts():
    parts = [Parameter(name=f"who.{i}", example=part) for i, part in enumerate(["Park", "Ada"])]
    adding = skill("Add {who.0}, {who.1}", *parts)
    assert bind(adding, Task("Add Lind, Bo", params={"who": "Lind, Bo"})) == {
        "who": "Lind, Bo",
        "who.0": "Lind",
        "who.1": "Bo",
    }
    assert bind(adding, Task("Add Lind, Bo, Jr", params={"who": "Lind, Bo, Jr"})) is None
