"""A skill acts on the right record and control, or stops and says what it saw."""

import pytest

from tests.support.teaching import stored_run


def transfers(*rows):
    body = "".join(
        f"""<tr><td>{a}<td>{b}<td><button id="btn-{hash(a + b) % 9999}"
        onclick="post('hold', {{from: '{a}', to: '{b}'}})">Hold</button>"""
        for a, b in rows
    )
    return f"<h1>Queue ({len(rows)})</h1><table><tr><th>From<th>To<th>{body}</table>"


def hold(page, name):
    page.locator(f"tr:has(td:nth-child(2):text-is('{name}'))").get_by_role("button").click()


@pytest.fixture
def queue(lesson):
    return lesson("Hold the item for {name}", transfers(("Al", "Bea"), ("Cy", "Dee"))).teach(
        hold, name="Bea"
    )


def test_the_value_must_be_in_the_right_column(queue):
    queue.site.pages["/"] = transfers(("Eve", "Al"), ("Al", "Eve Jr"), ("Cy", "Eve"))
    assert queue.replay(name="Eve").status == "success"
    assert queue.site.writes == [("hold", {"from": "Cy", "to": "Eve"})]


def test_a_stop_says_what_was_expected_and_what_was_seen(queue):
    queue.site.pages["/"] = transfers(("Eve", "Al"), ("Al", "Eve Jr"))
    result = queue.replay(name="Eve")
    assert queue.site.writes == []
    assert 'expected button "Hold" in the row of "Eve"' in result.reason
    assert '"Eve Jr"' in result.reason


def test_two_equal_matches_stop(queue):
    queue.site.pages["/"] = transfers(("Al", "Eve"), ("Cy", "Dee"), ("Bo", "Eve"))
    assert "2 match equally well" in queue.replay(name="Eve").reason
    assert queue.site.writes == []


def test_a_missing_record_is_not_held_against_the_skill(queue):
    queue.replay(name="Nobody")
    assert queue.library._store.skills.get(queue.stored.id).failures == 0


def form(button="Save", extra="", heading="Profile", send="{name: $('#n').value}"):
    return f"""<h1>{heading}</h1><label>Name <input id=n></label>{extra}
    <button data-testid=go onclick="post('save', {send})">{button}</button>"""


def rename(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_role("button").click()


@pytest.fixture
def profile(lesson):
    return lesson("Set the name to {name}", form()).teach(rename, name="Ada")


@pytest.mark.parametrize(
    ("html", "said"),
    [
        (form("Save and publish"), '"Save and publish"'),
        (form("Discard"), '"Discard"'),
        (form(heading="Company"), 'expected the screen "Profile"'),
        (form(send="{name: 'someone else'}"), 'expected name = "Bo", saw "someone else"'),
        (
            form(
                extra="<script>onmousemove = $('#n').oninput = () => $('#n').value = 'x'</script>"
            ),
            'holds "x"',
        ),
    ],
    ids=["longer label", "same test id", "other screen", "other payload", "value reset"],
)
def test_no_write_on_a_page_that_means_something_else(profile, html, said):
    profile.site.pages["/"] = html
    result = profile.replay(name="Bo")
    assert (result.status, profile.site.writes) == ("failed", [])
    assert said in result.reason


def test_an_earlier_value_is_read_back_before_the_submit(lesson):
    def html(on_city=""):
        return f"""<label>Street <input id=s></label><label>City <input id=c oninput="{on_city}"></label>
        <button onclick="post('save')">Save</button>"""

    def script(page, street, city):
        page.get_by_label("Street").fill(street)
        page.get_by_label("City").fill(city)
        page.get_by_role("button").click()

    taught = lesson("Move to {street} in {city}", html()).teach(script, street="Elm", city="Bath")
    taught.site.pages["/"] = html("$('#s').value = ''")
    assert '"Street" still to be as it was set' in taught.replay(street="Oak", city="Hull").reason
    assert taught.site.writes == []


def test_a_tick_is_a_goal_and_not_a_toggle(lesson):
    def html(state):
        return f"""<div id=t role=switch aria-checked={state} aria-label=Active style="width:30px;height:20px"
        onclick="this.ariaChecked = this.ariaChecked != 'true'"></div>
        <button onclick="post('save', {{on: $('#t').ariaChecked}})">Save</button>"""

    def script(page):
        page.click("#t")
        page.get_by_role("button").click()

    taught = lesson("Activate it", html("false")).teach(script)
    taught.site.pages["/"] = html("true")
    taught.replay()
    assert taught.site.writes == [("save", {"on": "true"})]


def test_the_record_is_checked_on_the_page_that_writes(lesson):
    def person(name):
        return f"<h1>Edit {name}</h1><button onclick=\"post('lock')\">Lock</button>"

    def script(page, name):
        page.get_by_role("link", name=name).click()
        page.get_by_role("button").click()

    links = "<li><a href=/p/1>Ann</a><li><a href=/p/2>Bob</a>"
    taught = lesson("Lock {name}", {"/": links, "/p/1": person("Ann"), "/p/2": person("Bobby")})
    result = taught.teach(script, name="Ann").replay(name="Bob")
    assert taught.site.writes == []
    assert 'expected the record "Edit Bob", but the screen shows "Edit Bobby"' in result.reason


def test_a_twin_in_another_section_does_not_stand_in(lesson):
    def section(title):
        return f"<h2>{title}</h2><p><button onclick=\"post('reset', {{part: '{title}'}})\">Reset</button></p>"

    taught = lesson("Reset the theme", "<h1>Home</h1>" + section("Theme") + section("Data"))
    taught.teach(lambda page: page.get_by_role("button").first.click())
    taught.site.pages["/"] = "<h1>Home</h1>" + section("Data")
    assert (taught.replay().status, taught.site.writes) == ("failed", [])


def test_a_row_that_is_recycled_under_the_pointer_is_not_clicked(queue):
    queue.site.pages[
        "/"
    ] = """<h1>Queue</h1><table><tr><th>From<th>To<th><tr><td>Al<td id=to>Eve<td>
    <button onmouseover="$('#to').innerText = 'Zed'" onclick="post('hold')">Hold</button></table>"""
    queue.page.mouse.move(0, 0)
    assert (queue.replay(name="Eve").status, queue.site.writes) == ("failed", [])


def test_the_agent_is_told_what_is_done_and_finishes_the_task(profile):
    profile.site.pages["/"] = form("Store it")
    heard = []

    def agent(episode):
        heard.append(episode.hints)
        episode.page.get_by_role("button").click()

    result = profile.replay(agent, name="Bo")
    assert '1. fill textbox "Name" with "Bo"' in heard[0]
    assert 'expected button "Save"' in heard[0]
    assert profile.site.writes == [("save", {"name": "Bo"})]
    assert [step.source for step in stored_run(profile.library, result).steps] == ["skill", "page"]


def test_two_failures_in_a_row_suspend_the_skill_until_reviewed(profile):
    profile.site.pages["/"] = form("Store it")
    for _ in range(2):
        profile.replay(name="Bo")
    store = profile.library._store
    assert store.skills.get(profile.stored.id).state == "suspect"
    assert [q.request.skill for q in store.approvals.listing("waiting")] == [profile.stored.id]
    assert profile.replay(name="Bo").skills == []


def balances(total, later=""):
    return f"""<table><tr><th>Account<th>Balance<tr><td>Cash<td>10.00<tr><td>Bank<td id=b>{total}</table>
    <script>{later}</script>"""


def test_a_skill_returns_a_field_and_reads_again_until_it_is_valid(lesson):
    def agent(episode):
        episode.finish(True, outputs={"balance": "10.00"})

    taught = lesson("Get the balance of {account}", balances("5.00")).teach_by(
        agent, account="Cash"
    )
    taught.site.pages["/"] = balances(
        "n/a", "setTimeout(() => $('#b').innerText = '1,250.75', 700)"
    )
    result = taught.replay(account="Bank")
    assert (result.status, result.outputs) == ("success", {"balance": "1,250.75"})
    taught.site.pages["/"] = balances("n/a")
    result = taught.replay(account="Bank")
    assert (result.status, result.outputs) == ("failed", {})
    assert 'read "n/a"' in result.reason


def test_links_that_a_script_works_are_not_one_link(lesson):
    def people(*names):
        rows = "".join(
            f"""<tr><td><a href="" onclick="post('lock', {{who: this.innerText}}); return false">{name}</a>"""
            for name in names
        )
        return f"<h1>People</h1><table><tr><th>Name{rows}</table>"

    taught = lesson("Lock {name}", people("Al Berg", "Cy Dunn"))
    taught.teach(lambda page, name: page.get_by_text(name).click(), name="Cy Dunn")
    taught.site.pages["/"] = people("Jo Smith", "Al Berg", "Jo Smith")
    assert "2 match equally well" in taught.replay(name="Jo Smith").reason
    assert taught.site.writes == []
