"""A step reads only the rows that can concern it, and a write still rests on the whole page."""

import pytest

from tests.support.teaching import stored_run

NAMES = [f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di", "Ed") for last in "FGHIJK"]


def listing(names, cell=lambda name: name):
    rows = "".join(
        f"<tr><td>{cell(name)}<td>Town<td><a href='/edit?id={n}'>Edit</a>"
        for n, name in enumerate(names, 100)
    )
    return f"<h1>Suppliers</h1><table><tr><th>Name<th>City<th>Actions{rows}</table>"


def editing(query):
    return f"""<h1>Edit supplier</h1><label>Phone <input id=p></label>
    <button onclick="post('save', {{id: {query["id"]}, phone: $('#p').value}})">Save</button>"""


def edit(page, name, phone):
    page.get_by_role("row", name=name).get_by_text("Edit").click()
    page.get_by_label("Phone").fill(phone)
    page.get_by_text("Save").click()


@pytest.fixture
def phones(lesson):
    pages = {"/": listing(NAMES), "/edit": editing}
    return lesson("Set the phone of {name} to {phone}", pages).teach(edit, name="Bo H", phone="555")


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Zoë O'Neil", lambda name: name),
        ("Zed Park", lambda name: "<b>{}</b>\n  <i>{}</i>".format(*name.split())),
        ("Zed Park", lambda name: f"<input readonly value='{name}'>"),
    ],
)
def test_the_tasks_row_is_found_among_those_that_are_left_out(phones, name, cell):
    phones.site.pages["/"] = listing([*NAMES[:20], name, *NAMES[20:]], cell)
    assert phones.replay(None, name=name, phone="777").status == "success"
    assert phones.site.writes == [("save", {"id": 120, "phone": "777"})]


@pytest.mark.parametrize("twin", ["Cy J", "<b>Cy</b> J", "<x-name></x-name>"])
def test_a_twin_far_down_the_list_is_seen(phones, twin):
    shadow = "<script>$('x-name')?.attachShadow({mode: 'open'}).append('Cy J')</script>"
    names = [*NAMES[:25], "twin", *NAMES[25:]]
    phones.site.pages["/"] = listing(names, lambda n: twin if n == "twin" else n)
    phones.site.pages["/"] += shadow
    result = phones.replay(None, name="Cy J", phone="777")
    assert (result.status, phones.site.writes) == ("failed", [])


FORM = """<label>Name <input id=n></label><label>City <input id=c></label>
<button onclick="post('add', {name: $('#n').value, city: $('#c').value})">Save</button>"""


def add(page, name, city):
    page.get_by_label("Name").fill(name)
    page.get_by_label("City").fill(city)
    page.get_by_text("Save").click()


@pytest.fixture
def adding(lesson):
    return lesson("Add {name} in {city}", FORM + listing(NAMES)).teach(add, name="Flo", city="Oslo")


def test_entries_rest_on_a_glance_and_the_write_on_the_whole_page(adding):
    result = adding.replay(None, name="Gus", city="Riga")
    assert (result.status, len(adding.site.writes)) == ("success", 1)
    screens = [step.screen for step in stored_run(adding.library, result).steps]
    assert [len(screen.rows) > len(NAMES) for screen in screens] == [False, False, True]


def test_an_entry_that_the_page_changes_a_moment_later_is_not_sent(adding):
    spoil = "<script>$('#c').oninput = () => setTimeout(() => $('#n').value = 'Flo', 10)</script>"
    adding.site.pages["/"] += spoil
    assert (adding.replay(None, name="Gus", city="Riga").status, adding.site.writes) == (
        "failed",
        [],
    )
