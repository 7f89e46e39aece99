"""The rules by which a mistake is recognised, and the harmless actions that they leave alone."""

import pytest

from evoskill import Task
from evoskill.model.action import Action
from evoskill.model.screen import Cell, Element, Screen
from evoskill.model.trajectory import Step
from evoskill.runtime.agent import mistakes
from evoskill.runtime.agent.next_step import next_direction, unseen_control


def control(name, role="button", **more):
    return Element(**{"ref": name, "role": role, "name": name} | more)


def attempt(screen, hit, intent, earlier=(), text="Do it", **params):
    action = Action(kind="click", ref=hit, intent=intent)
    return mistakes.Attempt(Task(text, params=params), earlier, screen, action, screen.element(hit))


NAMES = ("Acme", "Bolt", "Acme Two", "Cole")
LIST = Screen(
    elements=[control("Edit", ref=name, row=name, column="Actions") for name in NAMES]
    + [control("Add")],
    rows={n: [Cell(column="Name", text=n), Cell(column="Actions", text="Edit")] for n in NAMES},
)


@pytest.mark.parametrize(
    ("hit", "intent", "name", "is_mistake"),
    [
        ("Bolt", "Edit Acme", "Acme", True),
        ("Acme Two", "Edit Acme", "Acme", True),
        ("Acme", "Edit Acme Two", "Acme Two", True),
        ("Bolt", "Edit Dunn", "Dunn", True),
        ("Acme", "Edit Acme", "Acme", False),
        ("Bolt", "Edit", "Acme", False),
        ("Bolt", "", "Acme", False),
        ("Add", "Add Acme", "Acme", False),
        ("Bolt", "Copy the row of Bolt for Dunn", "Dunn", False),
        ("Bolt", "Copy the row of Bolt for Acme", "Acme", False),
        ("Bolt", "Edit", "Edit", False),
        ("Bolt", 'the options menu in the row of "Acme"', "Acme", True),
        ("Bolt", "Edit this one, and move it to Acme", "Acme", False),
        ("Bolt", "Edit the first that is not Acme", "Acme", False),
        ("Bolt", "Edit, to change the city to Riga", "Riga", False),
    ],
)
def test_another_record(hit, intent, name, is_mistake):
    assert mistakes.is_other_record(attempt(LIST, hit, intent, name=name)) == is_mistake


@pytest.mark.parametrize(
    ("others", "intent", "meant"),
    [
        ([control("Save")], "Save", "Save"),
        ([control("Save", offscreen=True)], "the Save", "Save"),
        ([control("Save")], "Cancel", None),
        ([control("Save", disabled=True)], "Save", None),
        ([control("Save"), control("Close", dialog="Note")], "Save", None),
        ([control("Save as template")], "Save", None),
        ([control("Total with tax", "link")], "Total", "Total with tax"),
        (
            [control("Save", "link", href="/a"), control("Save", "link", ref="b", href="/b")],
            "Save",
            None,
        ),
    ],
)
def test_another_control(others, intent, meant):
    screen = Screen(elements=[control("Cancel"), *others])
    found = mistakes.named_control(attempt(screen, "Cancel", intent))
    assert (found and found.ref) == meant


FIELD = control("Search", "textbox", ref="field", input="text")


def done(action, target=None, screen=None):
    return Step(index=0, source="agent", action=action, screen=screen or Screen(), target=target)


@pytest.mark.parametrize(("entered", "meant"), [("Acme", "Search"), ("other", None)])
def test_a_click_in_a_field_is_idle_only_when_nothing_is_left_to_enter(entered, meant):
    screen = Screen(elements=[FIELD, control("Search")])
    earlier = [done(Action(kind="fill", ref="field", text=entered), FIELD)]
    found = mistakes.namesake(attempt(screen, "field", "Search", earlier, name="Acme"))
    assert (found and found.ref) == meant


MENU = Screen(url="http://a/", elements=[control("More")])


@pytest.mark.parametrize(
    ("after", "is_early"),
    [
        (MENU, True),
        (MENU.but(url="http://a/#more"), True),
        (MENU.but(url="http://a/more"), False),
        (MENU.but(elements=[control("More"), control("Export")]), False),
    ],
)
def test_a_click_that_has_brought_nothing(after, is_early):
    step = done(Action(kind="click", ref="More"), control("More"), MENU)
    assert mistakes.is_unanswered(step, after) == is_early


DIRECTIONS = Task("Add it", steps=["Click Add", 'Type "Save" into Name', "Click Save"])


@pytest.mark.parametrize(
    ("hit", "at"), [([], 0), (["Add"], 1), (["Name"], 2), (["Help"], 0), (["Add", "Name"], 2)]
)
def test_the_next_written_step(hit, at):
    steps = [done(Action(kind="click", ref=name), control(name)) for name in hit]
    assert next_direction(DIRECTIONS, steps) == DIRECTIONS.steps[at]


@pytest.mark.parametrize(
    ("elements", "unseen"),
    [
        ([control("Add", offscreen=True)], "Add"),
        ([control("Add")], None),
        ([control("Add", offscreen=True), control("Add", ref="near")], None),
        ([control("Save", offscreen=True)], None),
        ([control("Add", offscreen=True), control("North", "option")], None),
    ],
)
def test_a_control_out_of_view(elements, unseen):
    found = unseen_control(DIRECTIONS, [], Screen(elements=elements))
    assert (found and found.ref) == unseen


def staff(*rows):
    return Screen(
        elements=[control("Assign", ref=name, row=name, column="Actions") for name, _ in rows],
        rows={
            name: [Cell(column="Name", text=name), Cell(column="Boss", text=boss)]
            for name, boss in rows
        },
    )


@pytest.mark.parametrize(("own", "text"), [("T101", "Assign T101"), ("Ed Ray (ed)", "Do it")])
def test_a_value_in_another_column_does_not_outweigh_the_row_that_is_named(own, text):
    screen = staff((own, "Ada Park"), ("T102", "Ed Ray"), ("T103", "Ada Park"))
    assert not mistakes.is_other_record(attempt(screen, own, "Assign Ed Ray", (), text, n="Ed Ray"))


@pytest.mark.parametrize(
    ("hit", "intent", "meant"),
    [
        ("name", "Remove in the row of Acme", "remove"),
        ("name", "Open Acme to remove the old phone number", None),
        ("line", "Delete", None),
        ("draft", "Delete", None),
    ],
)
def test_a_harmless_or_narrow_click_is_not_turned_into_a_wider_one(hit, intent, meant):
    own = {"row": "Acme", "column": "Actions"}
    controls = [
        control("Acme", "link", ref="name", **own), control("Remove", ref="remove", **own),
        control("Delete line", ref="line", **own), control("Delete draft", ref="draft"),
        control("Delete"),
    ]  # fmt: skip
    screen = LIST.but(elements=controls)
    found = mistakes.named_control(attempt(screen, hit, intent, name="Acme"))
    assert (found and found.ref) == meant


@pytest.mark.parametrize(
    ("name", "intent", "meant"),
    [("Reports", "Reports", "item"), ("Reports", "Close Reports", None), ("Save", "Save", None)],
)
def test_a_click_that_closes_its_own_menu(name, intent, meant):
    screen = Screen(elements=[control(name, expanded=True), control(name, "link", ref="item")])
    found = mistakes.namesake(attempt(screen, name, intent))
    assert (found and found.ref) == meant
