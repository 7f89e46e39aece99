"""What a write came to, where the last reply or the last step does not tell."""

import json

from evoskill.model.target import Target
from evoskill.retrieval.retriever import LibrarySkillSet
from evoskill.retrieval.skill_set import BoundSkill
from tests.runtime.writes.test_writes import JSON, form, submit
from tests.support.teaching import idle, scripted, yes


def test_a_stop_just_after_a_write_does_not_let_the_agent_send_it_again(lesson):
    taught = lesson("Set the budget to {amount}", form("Save", "budget")).teach(
        submit, amount="100"
    )
    taught.site.pages["/"] = form("Save", "budget", "confirm('Print it now?')")
    told = []

    def agent(episode):
        told.append(episode.hints)
        scripted(submit)(episode)

    taught.replay(agent, amount="250")
    assert taught.site.writes == [("budget", {"amount": "250"})]
    assert "must not be repeated" in told[0]


def test_a_field_that_saved_itself_and_was_refused_is_no_success(lesson):
    html = """<h1>Item</h1><label>Price <input id=p oninput="send({price: p.value})"></label>
    <label>Stock <input id=s></label><button onclick="send({stock: s.value})">Save</button><script>
    const send = data => fetch('/api/item', {method: 'POST', body: JSON.stringify(data)})</script>"""

    def script(page, price, stock):
        page.fill("#p", price)
        page.wait_for_timeout(100)
        page.fill("#s", stock)
        page.click("button")

    taught = lesson("Set the price to {price} and the stock to {stock}", html)
    taught.teach(script, price="7", stock="40")
    assert taught.replay(price="8", stock="41").status == "success"
    taught.site.on_post = lambda path, data: "price" in data and (422, JSON, json.dumps({}))
    result = taught.replay(price="9", stock="42")
    assert (result.status, "refused with 422" in result.reason) == ("unverified", True)


def test_a_gateways_timeout_stays_in_doubt_after_a_failed_check(lesson):
    taught = lesson("Set the budget to {amount}", form("Save", "budget")).teach(
        submit, amount="100"
    )
    taught.site.on_post = lambda path, data: (504, {}, "")
    hooks = {"check": lambda task, page: False}
    assert taught.replay(idle, hooks | {"approve": yes}, amount="250").status == "failed"
    assert taught.replay(idle, hooks, amount="250").status == "needs_approval"
    assert "POST /api/budget" not in taught.site.requests


def test_a_place_in_a_list_is_not_taken_by_another_record_during_the_approval(lesson):
    html = """<h1>Tickets</h1><table><thead><tr><th>Name<th>Action<tbody id=l></table><script>const add = (name, where) => l.insertAdjacentHTML(where,
    `<tr><td>${name}<td><button onclick="post('delete', {ticket: '${name}'})">Delete</button>`);
    for (const name of ['Ash', 'Birch', 'Cedar', 'Dock']) add(name, 'beforeend')</script>"""
    taught = lesson("Delete the {place} ticket", html)
    taught.teach(lambda page, place: page.get_by_role("button").nth(1).click(), place="2nd")

    def slow_person(request):
        taught.page.evaluate("add('Alder', 'afterbegin')")
        return True

    result = taught.replay(idle, {"approve": slow_person}, place="3rd")
    assert (taught.site.writes, "the list has moved" in result.reason) == ([], True), result


def test_an_error_after_an_earlier_write_is_not_forgotten(lesson):
    html = """<h1>Order</h1><label>Amount <input id=a></label><div id=said></div>
    <button onclick="post('price', {amount: a.value}); said.innerHTML = `%s`">Save price</button>
    <button onclick="post('note', {amount: a.value}); said.innerHTML = ''">Save note</button>"""

    def script(page, amount):
        page.fill("#a", amount)
        page.click("text=Save price")
        page.click("text=Save note")

    taught = lesson("Charge {amount}", html % "").teach(script, amount="100")
    assert taught.replay(amount="200").status == "success"
    taught.site.pages["/"] = html % "<p role=alert class=error>Cannot save: locked</p>"
    result = taught.replay(amount="250")
    assert (result.status, "Cannot save: locked" in result.reason) == ("unverified", True)


def test_a_search_does_not_prove_the_save_before_it(lesson):
    html = """<h1>Order</h1><label>Amount <input id=a></label>
    <button onclick="post('price', {amount: a.value})">Save</button>
    <button onclick="post('list', {amount: a.value})">Search</button>"""

    def script(page, amount):
        page.fill("#a", amount)
        page.click("text=Save")
        page.click("text=Search")

    taught = lesson("Charge {amount}", html)
    taught.site.on_post = lambda path, data: (
        (200, JSON, '{"rows": []}') if "list" in path else (200, {}, "")
    )
    result = taught.teach(script, amount="100").replay(amount="250")
    assert (result.status, "bare 200" in result.reason) == ("unverified", True)


def test_a_skill_that_the_agent_uses_does_not_repeat_an_earlier_write(lesson, monkeypatch):
    taught = lesson("Set the budget to {amount}", form("Save", "budget"))
    short = taught.teach(submit, amount="100").stored
    missing = short.skill.steps[-1].but(target=Target(role="link", name="Print"), writes=[])
    taught.text = "Set the budget to {amount} and print it"
    longer = short.skill.but(task=taught.text, steps=[*short.skill.steps, missing])
    taught.library._store.skills.add(longer, short.evidence, "active")
    # Other skills are on offer only for a reworded task, which takes the text model.
    monkeypatch.setattr(
        LibrarySkillSet, "related", [BoundSkill(short.id, short.name, short.skill, {})]
    )
    results = []

    def agent(episode):
        episode.page.reload()
        results.append(episode.use_skill(short.name, {"amount": "250"}))

    taught.replay(agent, amount="250")
    assert taught.site.writes == [("budget", {"amount": "250"})]
    assert "it was blocked" in results[0].reason
