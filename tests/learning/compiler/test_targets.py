from evoskill.learning.compiler.targets import describe_target
from evoskill.model.screen import Cell, Element, Screen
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
