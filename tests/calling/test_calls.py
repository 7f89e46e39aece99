"""Skills called by name."""

import asyncio
from datetime import date

import jsonschema
import pytest

from evoskill import EvoskillError, Task
from tests.support.suppliers import add_supplier, added, form
from tests.support.teaching import scripted
from tests.support.threads import run_async

BIRCH = {"name": "Birch", "region": "Asia", "limit": 20}
ORDERS = {
    "/": """<h1>Orders</h1><table><tr><th>Order<th>Customer<th>
    <tr><td>17<td>Ada<td><button onclick="post('ship', {order: 17})">Save</button>
    <tr><td>18<td>Bo<td><button onclick="post('ship', {order: 18})">Save</button>
    <tr><td>19<td>Bo<td><button onclick="post('ship', {order: 19})">Save</button></table>"""
}


def test_a_skill_lists_its_inputs_and_takes_any_text(taught, library, page):
    (skill,) = library.skills()
    assert (skill.name, skill.risk, skill.state, skill.outputs) == (taught.name, "reversible", "active", [])  # fmt: skip
    jsonschema.Draft202012Validator.check_schema(skill.input_schema)
    inputs = skill.input_schema["properties"]
    assert inputs["region"]["enum"] == ["Africa", "Europe", "Asia"]
    assert (inputs["limit"]["type"], inputs["name"]["type"]) == ("number", "string")
    assert library.skills(origin=f"{taught.site.url}any/page") == [skill]
    assert library.skills(origin="https://other.example") == []

    name = 'smith and "sons", if {region} is not in Asia'
    result = library.wrap(None).call(
        skill.name, {**BIRCH, "name": name, "region": "asia"}, page=page
    )
    assert (result.status, result.code, result.safe_to_retry) == ("success", "passed", False)
    assert taught.site.writes == [added(name)]


def test_bad_input_is_refused_before_a_page_opens(taught, library):
    agent = library.wrap(None)
    for name, values, more, message in [
        ("add-suplier", BIRCH, {}, f"no skill 'add-suplier'; this library has {taught.name}"),
        (taught.stored.id[:4], BIRCH, {}, "no skill"),
        (taught.name, {**BIRCH, "city": "Oslo"}, {}, "no input 'city'"),
        (taught.name, {"name": "Birch"}, {}, "needs a value for 'region', 'limit'"),
        (taught.name, {**BIRCH, "region": "Mars"}, {}, 'one of "Africa", "Europe", "Asia"'),
        (taught.name, {**BIRCH, "limit": "lots"}, {}, "is a number"),
        (taught.name, {**BIRCH, "name": " "}, {}, "is empty"),
        (taught.name, BIRCH, {"url": "http://localhost:1/"}, "the setting `aliases`"),
        (taught.name, BIRCH, {"request_id": ""}, "request_id"),
    ]:
        with pytest.raises(EvoskillError, match=message):
            agent.call(name, values, **more)
    assert (taught.site.requests, len(library._store.runs.summaries())) == ([], 1)


def test_a_list_that_has_changed_is_no_longer_fixed(taught, library, page):
    taught.site.pages = {"/": form(("Africa", "Europe", "Asia", "Oceania"))}
    assert taught.replay(name="Birch", region="Oceania", limit=20).status == "success"
    result = library.wrap(None).call(taught.name, {**BIRCH, "region": "Oceania"}, page=page)
    assert result.status == "success"
    assert "enum" not in library.skills()[0].input_schema["properties"]["region"]


def test_a_result_says_why_it_ended(lesson, library, page):
    def ship(page, customer):
        page.get_by_role("row").filter(has_text=customer).get_by_role("button").click()

    taught = lesson("Ship the order of {customer}", ORDERS).teach(ship, customer="Ada")
    library._settings = library._settings.model_copy(update={"patience": 0.3})
    for check in (None, lambda task, page: False):
        agent = library.wrap(None, check=check)
        for customer, code in (("Cy", "not_found"), ("Bo", "ambiguous")):
            result = agent.call(taught.stored.name, {"customer": customer}, page=page)
            assert (result.status, result.code, result.safe_to_retry) == ("failed", code, True)
    assert taught.site.writes == []


def test_a_task_with_no_skill_names_the_closest(taught, library, page, serve):
    agent, url = library.wrap(None, check=lambda task, page: True), taught.site.url
    result = agent.run(Task("Delete the supplier Acme", url), page=page)
    assert (result.status, result.code, result.safe_to_retry) == ("failed", "no_skill", True)
    assert f"The closest skill is {taught.name}" in result.closest in result.reason

    text = taught.task(**BIRCH).text
    elsewhere = agent.run(Task(text, serve({"/": form()}).url), page=page)
    assert f"does this task on {url[:-1]}" in elsewhere.reason

    library._store.skills.set_state(taught.stored.id, "pending")
    for result in (
        agent.run(Task(text, url), page=page),
        agent.call(taught.name, BIRCH, page=page),
    ):
        assert (result.code, "waits for approval" in result.reason) == ("no_skill", True)
    assert (taught.site.writes, library.skills()) == ([], [])


def test_the_agent_takes_over_from_a_call(taught, library, page):
    taught.site.pages = {"/": form(button="Keep")}
    library._settings = library._settings.model_copy(update={"patience": 0.3})
    result = library.wrap(scripted(add_supplier)).call(taught.name, BIRCH, page=page)
    assert (result.agent_calls, taught.site.writes) == (1, [added("Birch")])


def test_tools_and_asynchronous_calls(taught, library, page):
    (tool,) = library.wrap(None).tools(page=page)
    assert (tool.name, tool.input_schema) == (taught.name, library.skills()[0].input_schema)
    assert "Add the supplier {name}" in tool.description
    first = tool(**BIRCH, request_id="a")
    assert tool(BIRCH, request_id="a").to_dict() == first.to_dict()

    (tool,) = library.wrap(None).tools()

    async def twice():
        return await asyncio.gather(*(tool.acall({**BIRCH, "name": "Cedar"}, request_id="b") for _ in "12"))  # fmt: skip

    one, other = run_async(twice())
    assert (one.status, one.run_id) == ("success", other.run_id)
    assert taught.site.writes == [added("Birch"), added("Cedar")]


def test_radio_buttons_records_dates_and_lists(lesson, library, page):
    form = """<h1>New ticket</h1><fieldset><legend>Priority</legend>
    <label><input type=radio name=p value=low checked>Low</label>
    <label><input type=radio name=p value=high>High</label>
    <label><input type=radio name=p value=top>Urgent</label></fieldset>
    <label>Owner <select id=o><option value=4>Ada<option value=9>Bo<option value=12>Cy</select></label>
    <label>Due <input id=d type=date></label>
    <label><input type=checkbox value=red>red</label><label><input type=checkbox value=blue>blue</label>
    <label><input type=checkbox value=green>green</label>
    <button onclick="post('add', {p: $(':checked[name=p]').value, o: $('#o').value, d: $('#d').value,
      tags: [...document.querySelectorAll('[type=checkbox]:checked')].map(e => e.value)})">Save</button>"""

    def add(page, priority, owner, due, tags):
        page.get_by_label(priority).check()
        page.get_by_label("Owner").select_option(label=owner)
        page.get_by_label("Due").fill(due)
        for tag in tags:
            page.get_by_label(tag, exact=True).check()
        page.get_by_role("button").click()

    taught = lesson("Add a {priority} ticket for {owner}, due {due}, tagged red, blue", {"/": form})
    taught.teach(add, priority="High", owner="Bo", due="2027-04-13", tags=["red", "blue"])
    inputs = library.skills()[0].input_schema["properties"]
    assert inputs["priority"]["enum"] == ["Low", "High", "Urgent"]
    assert (inputs["owner"]["examples"], "enum" in inputs["owner"]) == (["Ada", "Bo", "Cy"], False)
    assert (inputs["due"]["format"], inputs["tags"]["type"]) == ("date", "array")

    values = {"priority": "Urgent", "owner": "Cy", "due": date(2027, 5, 1), "tags": ["green"]}
    assert library.wrap(None).call(taught.stored.name, values, page=page).status == "success"
    assert taught.site.writes == [("add", {"p": "top", "o": "12", "d": "2027-05-01", "tags": ["green"]})]  # fmt: skip


def test_a_call_does_not_fall_back_on_the_examples_record(lesson, library, page):
    form = """<h1>Order</h1><label>Note <input id=n></label>
    <button onclick="post('note', {order: location.search.slice(4), note: $('#n').value})">Save</button>"""

    def add_note(page, note):
        page.get_by_label("Note").fill(note)
        page.get_by_role("button").click()

    taught = lesson("Add the note {note} to this order", {"/": form})
    taught.site.url += "?id=17"
    name = taught.teach(add_note, note="Hello").stored.name
    with pytest.raises(EvoskillError, match="give a `url`"):
        library.wrap(None).call(name, {"note": "Bye"})
    page.goto(taught.site.url.replace("id=17", "id=18"))
    library.wrap(None).call(name, {"note": "Bye"}, page=page)
    assert taught.site.writes == [("note", {"order": "18", "note": "Bye"})]
