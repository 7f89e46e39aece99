import pytest

from evoskill.model.action import Action
from evoskill.model.choices import choices_of
from evoskill.model.screen import Cell, Element, Screen
from evoskill.model.trajectory import Step

ROWS = {name: [Cell(column="Name", text=name)] for name in ("Ada", "Bo")}


def button(name="Edit", **more):
    return Element(**{"role": "button", "name": name} | more)


@pytest.mark.parametrize(
    ("others", "labels"),
    [
        ([button("Save"), button("Undo", hidden=True), button(""), button(role="text")], ["Save"]),
        ([button(row="Bo")], ["Edit (row Bo)"]),
        ([button(row="Ada")], ["Edit (2 of 2)"]),
        ([button(row="Bo"), button(row="Bo")], ["Edit (row Bo, 2 of 3)", "Edit (row Bo, 3 of 3)"]),
        ([button("EDIT", row="Ada", role="link")], ["EDIT (link)"]),
        ([button("Go", section="Bills"), button("Go")], ["Go (in Bills)", "Go (2 of 2)"]),
        ([button("x" * 70 + end) for end in "ab"], [f"{'x' * 59}… ({n} of 2)" for n in (1, 2)]),
    ],
)
def test_each_choice_is_told_apart_and_none_is_the_control_that_was_used(others, labels):
    elements = [e.but(ref=str(n)) for n, e in enumerate([button(row="Ada"), *others])]
    step = Step(
        index=0, source="agent", action=Action(kind="click", ref="0"),
        screen=Screen(elements=elements, rows=ROWS), target=elements[0].but(focused=True),
    )  # fmt: skip
    choices = choices_of(step)
    assert [choice.label for choice in choices] == labels
    assert all(elements[choice.element].name == choice.name for choice in choices)
