"""A step that concerns no row skips long tables. Picking a record and writing do not."""

import json

import pytest

from tests.support.teaching import click, stored_run

NAMES = [f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di", "Ed") for last in "FGHIJK"]


def listing(names):
    rows = "".join(
        f"<tr><td>{name}<td>Town<td><a href='/edit?id={n}'>Edit</a>"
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


def in_batches(names):
    rows = listing(names).partition("Actions")[2].removesuffix("</table>").split("<tr>")[1:]
    return f"""{listing([])}<script>const rows = {json.dumps(rows)};
    (function more() {{
      for (const row of rows.splice(0, 3)) $('tbody').insertAdjacentHTML('beforeend', row);
      if (rows.length) requestAnimationFrame(more);
    }})()</script>"""


@pytest.mark.parametrize("page_of", [listing, in_batches])
def test_a_step_that_picks_a_record_sees_the_whole_list(phones, page_of):
    phones.site.pages["/"] = page_of(NAMES)
    assert phones.replay(None, name="Ada G", phone="777").status == "success"
    assert phones.site.writes == [("save", {"id": 101, "phone": "777"})]
    phones.site.pages["/"] = page_of([*NAMES[:25], "Ada G", *NAMES[25:]])
    result = phones.replay(None, name="Ada G", phone="777")
    assert (result.code, phones.site.writes) == ("ambiguous", [])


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
    run = stored_run(adding.library, result)
    screens = [*(step.screen for step in run.steps), run.final]
    assert [len(screen.rows) > len(NAMES) for screen in screens] == [False, False, True, True]


def test_rows_that_a_glance_left_out_are_not_learned_as_a_filters_answer(adding):
    adding.site.pages["/"] = adding.site.pages["/"].replace(">Save<", ">Create<")
    draft = adding.draft(lambda episode: click(episode, "text=Create"), name="Gus", city="Riga")
    assert [step.changes for step in draft.skill.steps[:2]] == [False, False]


def test_an_entry_that_the_page_changes_a_moment_later_is_not_sent(adding):
    spoil = "<script>$('#c').oninput = () => setTimeout(() => $('#n').value = 'Flo', 10)</script>"
    adding.site.pages["/"] += spoil
    assert (adding.replay(None, name="Gus", city="Riga").status, adding.site.writes) == (
        "failed",
        [],
    )
