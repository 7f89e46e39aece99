import pytest

from evoskill.learning.compiler.targets import describe_target, without_details
from evoskill.learning.errors import Unlearnable
from evoskill.model.screen import Box, Cell, Element, Screen
from evoskill.runtime.locate.match import find


def screen_of(*elements, **more):
    return Screen(elements=[e.but(ref=str(i)) for i, e in enumerate(elements)], **more)


def test_two_like_links_are_told_apart_by_their_neighbours():
    roles = Element(role="link", name="Roles")
    texts = [Element(role="text", name=name) for name in ("Account", "Name", "Email", "Password")]
    screen = screen_of(texts[0], roles, *texts[1:], roles)
    target = describe_target(screen, screen.elements[1].but(), {})  # a copy, as a step holds
    assert find(target, screen, {}).element.ref == "1"
    assert find(target, screen_of(*texts, roles), {}).state == "absent"


def test_a_forms_choices_do_not_name_the_record_of_its_button():
    def row_of(*choices):
        boxes = [Element(role="checkbox", name=name, checked=False, form="f") for name in choices]
        save = Element(role="button", name="Save", submits=True, form="f", row="card")
        cells = [Cell(column=f"p:{i}", text=name) for i, name in enumerate(("Buyers", "Sales"))]
        screen = screen_of(*boxes, save, rows={"card": cells})
        return describe_target(screen, screen.elements[-1], {"group": "Buyers"}).parameters

    assert row_of("Buyers", "Sales") == set()
    assert row_of("Buyers") == {"group"}


def test_a_child_is_told_from_the_parent_of_its_own_name():
    def tree(*items):
        return screen_of(*(
            Element(role="treeitem", name=name, indent=16 * level, box=Box(0, 30 * n, 200, 30))
            for n, (name, level) in enumerate(items)
        ))  # fmt: skip

    opened = tree(("Parties", 0), ("Setup", 1), ("Parties", 1), ("Goods", 0))
    parent, child = (describe_target(opened, opened.elements[n], {}) for n in (0, 2))
    other = tree(("Banks", 0), ("Parties", 0), ("Parties", 1))
    assert [find(target, other, {}).element.ref for target in (parent, child)] == ["1", "2"]
    assert find(child, tree(("Banks", 0), ("Parties", 0)), {}).state == "absent"


def listing(texts, *controls):
    rows = {f"r{n}": [Cell(column="Name", text=text)] for n, text in enumerate(texts)}
    elements = (c.but(row=row, column="Do") for row in rows for c in controls)
    return screen_of(*elements, rows=rows)


def test_one_of_a_rows_unnamed_icons_is_known_by_its_place():
    icon = Element(role="clickable")
    screen = listing(["Acme", "Bolt"], icon, icon, icon)
    target = describe_target(screen, screen.elements[1], {"name": "Acme"})
    assert "2 of 3" in target.describe()
    assert find(target, screen, {"name": "Bolt"}).element.ref == "4"
    assert find(target, listing(["Bolt"], icon, icon), {"name": "Bolt"}).state == "absent"


def test_a_short_value_names_a_row_if_the_other_rows_differ_in_it():
    button = Element(role="button", name="Close")
    threads = listing(["Thread 33", "Thread 34", "Thread 134"], button)
    target = describe_target(threads, threads.elements[1], {"n": "34"})
    assert find(target, threads, {"n": "33"}).element.ref == "0"
    chance = listing(["Lift", "Room 34 lamp", "Boiler"], button)
    assert not describe_target(chance, chance.elements[1], {"n": "34"}).parameters


def test_a_link_that_is_read_is_not_held_to_its_address():
    def page(name):
        link = Element(role="link", name=name, href=f"http://a.test/people/{name}", column="Owner")
        return screen_of(link.but(row="r"), rows={"r": [Cell(column="Name", text="Lift")]})

    target = describe_target(page("ada"), page("ada").elements[0], {"n": "Lift"}, reading=True)
    assert "ada" not in target.model_dump_json()
    assert find(target, page("bo"), {"n": "Lift"}).state == "found"


def test_a_page_too_large_to_read_is_blamed_for_its_size():
    screen = listing(["Acme", "Bolt"], Element(role="button", name="Edit")).but(truncated=True)
    with pytest.raises(Unlearnable, match="too many elements"):
        describe_target(screen, screen.elements[0], {"name": "Acme"})


@pytest.mark.parametrize(
    ("role", "texts", "is_data"),
    [
        ("clickable", ["Lyon", "Porto", "Oslo", "Bern"], True),
        ("link", ["#17", "#18", "#19", "#20"], True),
        ("clickable", ["Disable", "Enable", "Disable", "Enable"], False),
        ("button", ["Charge 120.00", "Refund 80.00", "Charge 5.00", "Charge 9.00"], False),
    ],
)
def test_a_cell_may_say_anything_but_a_command_may_not(role, texts, is_data):
    rows = {
        f"r{n}": [Cell(column="Name", text=f"Firm {name}"), Cell(column="More", text=text)]
        for n, (name, text) in enumerate(zip("ABCD", texts, strict=True))
    }
    cells = (Element(role=role, name=t, row=f"r{n}", column="More") for n, t in enumerate(texts))
    screen = screen_of(*cells, rows=rows)
    target = describe_target(screen, screen.elements[0], {"n": "Firm A"}, opened=Screen())
    assert (find(target, screen, {"n": "Firm B"}).state == "found") == is_data


@pytest.mark.parametrize(
    ("own", "other", "wanted"),
    [
        ("{n} (ada)", "Bo Lind (bo)", "{n} ({*})"),
        ("{n} (staff)", "Bo Lind (staff)", "{n} (staff)"),
        ("{n}, Paris", "Smith, Jones, Leeds", "{n}, Paris"),
    ],
)
def test_only_an_items_own_details_in_brackets_may_vary(own, other, wanted):
    assert without_details(own, [other]) == wanted
