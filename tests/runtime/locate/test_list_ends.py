"""What around a list may mean that it has more rows."""

import pytest

from evoskill.model.screen import Box, Element, Screen
from evoskill.model.table import Row, Table
from evoskill.runtime.locate import list_ends, pagination

TABLE = Table(
    headings=["Order", "City"],
    rows=[Row(texts={"0": "17", "1": "Berlin"})],
    width=2,
    box=(0, 300, 800, 200),
)


def at(y, role, name="", x=400, **more):
    box = Box(x=x, y=y, width=30, height=20)
    return Element(ref=f"{x}-{y}", role=role, name=name, box=box, **more)


def signs(*elements, value="Paid"):
    return set(list_ends.signs(Screen(elements=list(elements)), TABLE, [value]))


@pytest.mark.parametrize(
    ("element", "is_sign"),
    [
        (at(260, "button"), True),
        (at(260, "link", "Earlier orders"), True),
        (at(900, "button"), True),
        (at(520, "text", "Too many results. Refine your search."), True),
        (at(260, "button", disabled=True), False),
        (at(260, "link", "Berlin (3)"), False),
        (at(260, "button", "Status: Paid"), False),
        (at(260, "button", "City"), False),
        (at(20, "link", "Help"), False),
        (at(900, "link", "Imprint", landmark="contentinfo"), False),
        (at(520, "text", "Sum: 1,200.50"), False),
    ],
)
def test_signs_of_more(element, is_sign):
    assert bool(signs(element)) == is_sign


def test_one_icon_does_not_vouch_for_another():
    known = signs(at(260, "button", look="reload"))
    assert signs(at(260, "button", look="arrow")) - known
    assert signs(at(520, "button", look="reload")) - known


def test_a_remark_is_the_same_for_other_values():
    first = signs(at(260, "text", "Found 3 Open orders in 12 ms"), value="Open")
    assert first == signs(at(260, "text", "Found 20 Paid orders in 7 ms"))


@pytest.mark.parametrize(
    ("x", "y", "leads_on"),
    [(180, 520, True), (60, 520, False), (400, 520, False), (180, 600, False)],
)
def test_an_arrow_after_the_numbers(x, y, leads_on):
    arrow = at(y, "button", "right", x)
    screen = Screen(elements=[at(520, "link", "1", 100), at(520, "link", "2", 140), arrow])
    assert pagination.follows_numbers(screen, arrow) == leads_on


@pytest.mark.parametrize(
    ("first", "later", "is_same"),
    [
        ("/folders/2/", "/folders/2/?p=2", True),
        ("/orders", "/orders/2", True),
        ("/orders", "/customers/2", False),
    ],
)
def test_a_pages_number_is_told_from_an_id(first, later, is_same):
    def page(path, current):
        numbers = [at(520, "link", str(n), x=40 * n, current=n == current) for n in (1, 2, 3)]
        return Screen(url=f"http://shop.test{path}", elements=numbers)

    assert pagination.same_list(page(first, 1), page(later, 2)) == is_same
