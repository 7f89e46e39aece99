"""Commits and lookups on pages that put many operations behind one address."""

import json

import pytest

from evoskill import Library
from tests.support.teaching import idle, scripted, yes

JSON = {"Content-Type": "application/json"}
SEND = """<script>let count = Math.floor(Math.random() * 1e6);
const send = (url, body, headers = {}) => fetch(url, {method: 'POST', headers,
  body: typeof body == 'string' ? body : JSON.stringify(body)}).then(reply => reply.json());
const rpc = (method, ...params) => send('/api/rpc', {jsonrpc: '2.0', id: ++count, method, params});
const done = () => $('#toast').textContent = 'Saved.'</script>"""


def form(on_save, more=""):
    return f"""{SEND}<h1>Note</h1><label>Title <textarea id=t></textarea></label><button id=s>Save</button>
    <script>const title = () => $('#t').value; $('#s').onclick = async () => {{ {on_save} }}; {more}</script>"""


def save(page, title):
    page.get_by_label("Title").fill(title)
    page.get_by_role("button", name="Save").click()


FORM_TYPE = "{'Content-Type': 'application/x-www-form-urlencoded'}"
OPERATIONS = {
    "a postback": f"send('/api/a', `__EVENTTARGET=main$OP&t=${{title()}}`, {FORM_TYPE})",
    "a header": "send('/api/a', [title()], {'Next-Action': 'OP'})",
    "a doc_id": "send('/api/a', {doc_id: 'OP', variables: {t: title()}})",
    "an unnamed document": "send('/api/a', {query: 'mutation ($t: String) { OP(t: $t) }', variables: {t: title()}})",
    "a JSON string": "send('/api/a', {data: JSON.stringify({fn: 'OP', t: title()})})",
    "a verb under any name": "send('/api/a', {wish: 'OP', t: title()})",
}


@pytest.mark.parametrize("request_", OPERATIONS.values(), ids=OPERATIONS)
def test_a_save_step_admits_no_other_operation(lesson, request_):
    taught = lesson("Call it {title}", form(request_.replace("OP", "store"))).teach(
        save, title="Plan"
    )
    assert taught.replay(title="Memo").status == "success"
    taught.site.pages["/"] = form(request_.replace("OP", "shred"))
    assert (taught.replay(title="Memo").status, taught.site.writes) == ("failed", [])


def test_values_inside_a_json_string_are_checked_whatever_they_hold(lesson):
    html = form("send('/api/a', {data: JSON.stringify({t: title()})})")
    taught = lesson("Call it {title}", html).teach(save, title="ab")
    assert taught.replay(title='5" \\ nail\nbox').status == "success"
    assert json.loads(taught.site.writes[0][1]["data"]) == {"t": '5" \\ nail\nbox'}
    taught.site.pages["/"] = html.replace("t: title()", "t: 'zz'")
    assert (taught.replay(title="cd").status, taught.site.writes) == ("failed", [])


DESK = f"""{SEND}<nav><a href=#/notes onclick="rpc('menu.rows'); rpc('note.layout'); $('#f').hidden = false">Notes</a></nav>
<h1>Desk</h1><div id=f hidden><label>Title <input id=t></label><button id=s>Save</button></div><script>
rpc('user.prefs'); $('#t').onchange = () => rpc('note.on_change', $('#t').value);
$('#s').onclick = async () => {{ await rpc('note.create', $('#t').value); LATER; done() }}</script>"""


def add_note(page, title):
    page.get_by_role("link", name="Notes").click()
    save(page, title)


def called(site):
    return [data["method"] for _, data in site.writes]


def test_lookups_are_not_required_and_a_new_call_is_held(lesson):
    taught = lesson(
        "Add the note {title}",
        DESK.replace("LATER", "await rpc('user.prefs'); await rpc('note.read')"),
    )
    taught.site.on_post = lambda path, data: None
    result = taught.library.wrap(scripted(add_note)).run(
        taught.task(title="Plan"), page=taught.page
    )
    result.mark(True)
    (learned,) = taught.library.learn().skills
    skill = taught.library._store.skills.get(learned.id).skill
    assert (learned.state, [w.operation for w in skill.writes]) == ("active", ["note.create"])

    taught.site.pages["/"] = DESK.replace("rpc('menu.rows');", "").replace(
        "LATER", "await rpc('note.layout')"
    )
    assert taught.replay(title="Memo").status == "success"
    assert called(taught.site).count("note.create") == 1

    taught.site.pages["/"] = DESK.replace("LATER", "await rpc('note.broadcast').catch(() => 0)")
    assert taught.replay(title="Memo").status == "unverified"
    assert "note.broadcast" not in called(taught.site)


def test_a_save_of_the_kind_that_the_page_sends_on_load_is_still_the_commit(lesson):
    html = """<h1>Lamp</h1><button onclick="post('sync', {level: 2})">Set to bright</button>
    <script>fetch('/api/sync', {method: 'POST', body: '{"level": 0}'})</script>"""
    taught = lesson("Set the lamp to bright", html).teach(
        lambda page: page.get_by_role("button").click()
    )
    assert [str(write) for write in taught.stored.skill.writes] == ["POST /api/sync"]
    taught.site.on_post = lambda path, data: (403, {}, "") if data["level"] else None
    assert taught.replay().status == "failed"


def test_the_settings_overrule_what_was_inferred(lesson, tmp_path):
    html = form(
        "await rpc('audit', title()); await rpc('getTicket', title()); await rpc('store', title())"
    )
    taught = lesson("Call it {title}", html)
    taught.library.wrap(scripted(save)).run(taught.task(title="Plan"), page=taught.page).mark(True)
    named = {"reads": ["POST /api/rpc audit"], "writes": ["/api/* getTicket"]}
    with Library(tmp_path / "library", **named) as taught.library:
        (learned,) = taught.library.learn().skills
        skill = taught.library._store.skills.get(learned.id).skill
        assert [write.operation for write in skill.writes] == ["getTicket", "store"]
        assert taught.replay(title="Memo").status == "success"
    taught.site.pages["/"] = form("await rpc('store', title())")
    with Library(tmp_path / "library", reads=["/api/rpc getTicket"]) as taught.library:
        assert taught.replay(title="Memo").status == "success"


def test_suggestions_that_the_demonstration_outran_do_not_stop_the_skill(lesson):
    html = """<h1>Route</h1><label>City <input id=c type=search></label>
    <button onclick="post('route', {city: $('#c').value}); TIMER">Save</button>"""

    def script(page, city):
        page.get_by_label("City").fill(city)
        page.get_by_role("button").click()

    taught = lesson("Route to {city}", html.replace("TIMER", "")).teach(script, city="Oslo")
    ask = "fetch('/api/q', {method: 'POST', body: JSON.stringify({text: $('#c').value})})"
    taught.site.pages["/"] = html.replace("TIMER", f"setTimeout(() => {ask})")
    assert taught.replay(city="Bergen").status == "success"
    assert taught.site.writes == [("route", {"city": "Bergen"})]


def test_a_value_with_the_word_error_is_no_refusal(lesson):
    html = form("send('/api/a', {title: title()}).then(r => $('#toast').textContent = r.message)")
    taught = lesson("File {title}", html)
    stored = []
    taught.site.on_post = lambda path, data: stored.append(data) or (
        200, JSON, json.dumps({"message": f"Ticket {data['title']} created"}),
    )  # fmt: skip
    result = taught.teach(save, title="Slow lift").replay(scripted(save), title="Login error")
    assert (result.status, result.agent_calls, len(stored)) == ("success", 0, 2)


def test_wording_alone_allows_no_retry(lesson):
    taught = lesson("File {title}", form("send('/api/a', {title: title()})")).teach(
        save, title="Lift"
    )
    taught.site.on_post = lambda path, data: (200, JSON, '{"message": "Could not send the e-mail"}')
    result = taught.replay(scripted(save), title="Fuse")
    assert (result.status, taught.site.requests.count("POST /api/a")) == ("unknown", 1)


def test_a_persisted_query_is_learned_cold_and_served_warm(lesson):
    html = form("""const body = {variables: {t: title()}, extensions: {persistedQuery: {sha256Hash: 'f00d'}}};
    if ((await send('/api/g', body)).errors) await send('/api/g', {...body, query: 'mutation { add }'}); done()""")
    taught = lesson("Add {title}", html)
    cold = (200, JSON, '{"errors": [{"message": "PersistedQueryNotFound"}]}')
    taught.site.on_post = lambda path, data: None if "query" in data else cold
    taught.teach(save, title="Plan")
    assert (taught.replay(title="Memo").status, len(taught.site.writes)) == ("success", 1)
    taught.site.on_post = lambda path, data: None
    assert (taught.replay(title="Memo").status, len(taught.site.writes)) == ("success", 1)


LISTS = "<h1>Lists</h1><table><tr><th>Name<th>" + "".join(
    f"<tr><td>{name}<td><a href='/do?n={n}&at={name}'>Freeze</a>" for n, name in enumerate(("Ash", "Birch"))
) + "</table>"  # fmt: skip


def freeze(page, name):
    page.get_by_role("row", name=name).get_by_role("link").click()


def test_the_link_that_ends_a_changing_task_is_a_commit(lesson):
    frozen, answers = [], ["<h1>Lists</h1><p>The list is frozen now.</p>"]
    pages = {"/": LISTS, "/do": lambda query: frozen.append(query["at"]) or answers[-1]}
    taught = lesson("Freeze the list {name}", pages).teach(freeze, name="Ash")
    assert taught.stored.skill.risk == "costly"
    assert (taught.replay(name="Birch").status, frozen) == ("success", ["Ash", "Birch"])
    answers.append((403, {}, "<h1>Lists</h1>"))
    assert taught.replay(name="Birch").status == "failed"
    answers.append((504, {}, ""))
    assert taught.replay(name="Birch").status == "unknown"
    assert (taught.replay(hooks={}, name="Birch").status, len(frozen)) == ("needs_approval", 4)
    taught.site.pages["/"] = LISTS.replace("at=Ash", "at=Birch")
    assert (taught.replay(idle, {"approve": yes}, name="Ash").status, len(frozen)) == ("failed", 4)


def test_a_link_that_only_shows_something_is_no_commit(lesson):
    pages = {"/": LISTS.replace("Freeze", "Details"), "/do": "<h1>List</h1>"}
    taught = lesson("Show the details of {name}", pages).teach(freeze, name="Ash")
    assert (taught.stored.skill.risk, taught.stored.skill.writes) == ("read-only", [])


def test_a_change_that_no_request_shows_is_not_called_read_only(lesson):
    taught = lesson("Save the title {title}", form("localStorage.t = title(); done()"))
    skill = taught.teach(save, title="Plan").stored.skill
    assert (skill.risk, skill.steps[0].read_back) == ("reversible", True)
