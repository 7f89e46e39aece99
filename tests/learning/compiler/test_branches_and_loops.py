"""Branches, loops, places and values that the task does not spell out."""

import json

import pytest

from evoskill import Sandbox, Task
from evoskill.model import lists
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Condition, Parameter, Skill, SkillStep
from evoskill.model.target import Target
from evoskill.model.urls import origin_of
from tests.support.teaching import idle, scripted, yes

JSON = {"Content-Type": "application/json"}
SIGN_UP = """<h1>Sign up</h1><label>Login <input id=n></label><p role=alert id=e></p>
<button onclick="fetch('/api/add', {method: 'POST', body: JSON.stringify({login: $('#n').value})})
  .then(r => r.json()).then(r => $('#e').textContent = r.error || '')">Create</button>"""


@pytest.fixture
def sign_up(lesson):
    def script(page, first, second):
        for login in (first, second):
            page.get_by_label("Login").fill(login)
            with page.expect_response("**/api/add"):
                page.get_by_role("button").click()
            page.wait_for_timeout(100)

    def refuse(path, data):
        why = {"old": "That login already exists.", "bad": "That login is not allowed."}
        said = why.get(data["login"][:3])
        return said and (422, JSON, json.dumps({"error": said}))

    taught = lesson('Add the login "{first}" or, if that is taken, "{second}"', SIGN_UP)
    taught.site.on_post = refuse
    return taught.teach(script, first="old-ada", second="ada-2")


def test_a_fallback_is_taken_only_after_the_refusal_that_was_foreseen(sign_up):
    assert sign_up.replay(first="old-bo", second="bo-2").status == "success"
    assert sign_up.site.writes == [("add", {"login": "bo-2"})]

    assert sign_up.replay(first="cyrus", second="cyrus-2").status == "success"
    assert sign_up.site.writes == [("add", {"login": "cyrus"})]

    assert sign_up.replay(first="bad-di", second="di-2").status == "failed"
    assert sign_up.site.writes == []


def test_a_branch_follows_what_was_read(lesson):
    html = """<h1>Claim</h1><dl><dt>State<dd id=s></dl><button onclick="post('save')">Save</button>
    <script>$('#s').textContent = 'STATE'</script>"""
    taught = lesson("Save the claim if it is open", html.replace("STATE", "Open"))

    def agent(episode):
        state = next(e for e in episode.observe().elements if e.name == "Open")
        episode.act({"kind": "read", "ref": state.ref, "name": "state"})
        episode.page.get_by_role("button").click()
        episode.page.wait_for_timeout(150)

    skill = taught.draft(agent).skill
    read, save = skill.steps
    skill = skill.but(steps=[read, save.but(when=Condition(value="{state}", equals="Open"))])
    taught.library._store.skills.add(skill, Evidence(basis="sandbox"), "active")
    assert taught.replay().status == "success" and len(taught.site.writes) == 1
    taught.site.pages["/"] = html.replace("STATE", "Closed")
    assert taught.replay().status != "success" and taught.site.writes == []


COLOURS = ("red", "green", "blue", "navy blue")
PALETTE = (
    "<h1>Palette</h1>"
    + "".join(f"<label><input type=checkbox value='{c}'>{c}</label>" for c in COLOURS)
    + """<button onclick="post('save', {n: [...document.querySelectorAll(':checked')].map(e => e.value)})">Save</button>"""
)


def test_a_list_of_any_length_is_looped_over(library, page, serve, lesson):
    taught = lesson("Offer red, blue", PALETTE)

    def agent(episode):
        for colour in ("red", "blue"):
            episode.page.get_by_label(colour, exact=True).check()
        episode.page.get_by_role("button").click()
        episode.page.wait_for_timeout(150)

    url, site = taught.site.url, taught.site
    library.wrap(agent, check=lambda *_: True).run(Task("Offer red, blue", url), page=page)
    sandbox = Sandbox(reset=site.reset, check=lambda *_: len(site.writes) == 1)
    assert "for each of" in library.learn(sandbox, approve=yes).admitted[0].description

    def offered(text, **params):
        site.reset()
        result = library.wrap(idle).run(Task(text, url, params), page=page)
        return result.status == "success", [data["n"] for _, data in site.writes]

    assert offered("Offer green") == (True, [["green"]])
    assert offered("Offer red, green and blue") == (True, [["red", "green", "blue"]])
    assert offered("Offer red, pink") == (False, [])


def test_a_loop_is_written_out_for_each_item_and_a_path_only_opens_its_menus():
    click = SkillStep(kind="click", target=Target(role="menuitem", name="{item}"), each="menu")
    values = {"menu": "A > B", "menu.0": "A", "menu.1": "B"}
    for separator, kinds in ((",", ["click", "click"]), (">", ["hover", "click"])):
        steps = lists.unrolled([click], [Parameter(name="menu", separator=separator)], values)
        assert [(s.kind, s.target.name) for s in steps] == [
            *zip(kinds, ("{menu.0}", "{menu.1}"), strict=True)
        ]


def test_a_skill_that_is_only_a_loop_stops_at_an_empty_list(lesson):
    taught = lesson("Offer {colours}", PALETTE)
    tick = SkillStep(kind="click", target=Target(role="checkbox", name="{item}"), each="colours")
    skill = Skill(
        kind="composite", origin=origin_of(taught.site.url), task="Offer {colours}", steps=[tick],
        parameters=[Parameter(name="colours", example="red, blue", separator=",")],
    )  # fmt: skip
    taught.library._store.skills.add(skill, Evidence(basis="sandbox"), "active")
    result = taught.library.wrap(None).run(Task("Offer none", taught.site.url), page=taught.page)
    assert (result.status, result.code) == ("failed", "bad_value")


def test_a_place_is_counted_over_the_pages(lesson):
    def results(query):
        number = int(query.get("page", 1))
        items = "".join(
            f"<li><a href=# onclick=\"post('open', {{n: {n}}})\">Report {chr(64 + n)}</a> <span>due</span>"
            for n in range(number * 3 - 2, number * 3 + 1)
        )
        return f"<h1>Reports</h1><ul>{items}</ul>" + f"<a href=/?page={number + 1}>Next</a>" * (
            number < 3
        )

    def script(page, place):
        page.get_by_text("Next").click()
        page.get_by_text("Report E").click()

    taught = lesson("Select the {place} report", {"/": results}).teach(script, place="5th")
    for place, opened in (("2nd", [2]), ("9th", [9]), ("10th", [])):
        taught.replay(place=place)
        assert [data["n"] for _, data in taught.site.writes] == opened


def test_a_date_is_split_over_its_fields(lesson):
    months = "".join(f"<option>{m}" for m in ("January", "March", "November"))
    html = f"""<h1>Birthday</h1><label>Day <input id=d></label><label>Month <select id=m>{months}</select></label>
    <label>Year <input id=y></label><button onclick="post('save', {{d: d.value, m: m.value, y: y.value}})">Save</button>"""

    def script(page, born):
        page.get_by_label("Day").fill("7")
        page.get_by_label("Month").select_option("March")
        page.get_by_label("Year").fill("1990")
        page.get_by_role("button").click()

    taught = lesson("Set the birthday to {born}", html).teach(script, born="1990-03-07")
    assert taught.replay(born="2001-11-23").status == "success"
    assert taught.site.writes == [("save", {"d": "23", "m": "November", "y": "2001"})]


def test_a_value_that_was_copied_is_read_anew_and_a_constant_is_not(library, page, serve):
    def invoice(query):
        return f"""<h1>Invoice</h1><dl><dt>Reference<dd id=r>REF-{query["n"]}X<dt>Desk<dd>North</dl>
        <label>Memo <input id=m></label><label>Team <input id=t></label>
        <button onclick="post('save', {{memo: m.value, team: t.value}})">Save</button>""".replace(
            "North", "North" if query["n"] != "9" else "South"
        )

    def script(page):
        page.get_by_label("Memo").fill(page.locator("#r").inner_text())
        page.get_by_label("Team").fill("North")
        page.get_by_role("button").click()

    site = serve({"/": invoice})

    def task(n):
        return Task("Save the memo", f"{site.url}?n={n}")

    def check(task, page):
        return site.writes == [("save", {"memo": f"REF-{task.url[-1]}X", "team": "North"})]

    sandbox = Sandbox(reset=site.reset, check=check, tasks=[task(1), task(2)])
    library.learn(sandbox, agent=scripted(script), approve=yes)
    site.reset()
    assert library.wrap(idle).run(task(9), page=page).status == "success"
    assert check(task(9), page)
