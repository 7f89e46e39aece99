"""Success needs evidence, a write in doubt is never repeated, and grave ones ask first."""

import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest

from evoskill import Library, Task
from evoskill.runtime.lifecycle import review
from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import QUIET_FLAGS, installed_browser
from tests.support.teaching import click, idle, scripted, yes

JSON = {"Content-Type": "application/json"}


def form(label, verb, more=""):
    return f"""<h1>Account 7</h1><label>Amount <input id=a></label><p id=said></p><button
    onclick="post('{verb}', {{amount: $('#a').value}}); $('#said').innerText = 'Thanks'; {more}">{label}</button>"""


def submit(page, amount):
    page.get_by_label("Amount").fill(amount)
    page.get_by_role("button").click()


def never(episode):
    raise AssertionError("the agent must not be called")


@pytest.fixture
def budget(lesson):
    return lesson("Set the budget to {amount}", form("Save", "budget")).teach(submit, amount="100")


@pytest.fixture
def payment(lesson):
    return lesson("Pay {amount}", form("Pay", "pay")).teach(submit, amount="100")


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ((500, {}, ""), "unknown"),
        ((200, JSON, '{"queued": 1}'), "unknown"),
        ((200, JSON, '{"ok": false}'), "failed"),
        ((200, JSON, '{"ok": true, "errors": ["too much"]}'), "unknown"),
        ((200, JSON, '{"errors": ["too much"]}'), "failed"),
        ((403, {}, ""), "failed"),
    ],
)
def test_a_toast_and_the_wrong_reply_are_no_success(budget, reply, status):
    budget.site.on_post = lambda path, data: reply
    result = budget.replay(never if status == "unknown" else idle, amount="250")
    assert result.status == status, result
    assert budget.site.requests.count("POST /api/budget") == 1


def test_a_bare_200_proves_nothing(lesson):
    taught = lesson("Set the budget to {amount}", form("Save", "budget"))
    taught.site.on_post = lambda path, data: (200, {}, "")
    result = taught.teach(submit, amount="100").replay(never, amount="250")
    assert result.status == "unverified"
    assert "bare 200" in result.reason


def test_a_write_is_in_the_journal_before_the_server_sees_it(budget, tmp_path):
    seen = []

    def look(path, data):
        with closing(sqlite3.connect(tmp_path / "library/library.db")) as database:
            seen.extend(database.execute("SELECT request FROM journal WHERE outcome = 'pending'"))

    budget.site.on_post = look
    budget.replay(amount="250")
    assert seen == [("POST /api/budget",)]


def test_an_unknown_write_is_repeated_only_with_approval(budget):
    budget.site.on_post = lambda path, data: (504, {}, "")
    assert budget.replay(never, amount="250").status == "unknown"
    budget.site.on_post = lambda path, data: None
    again = budget.replay(never, hooks={}, amount="250")
    assert (again.status, budget.site.requests) == ("needs_approval", [])
    assert budget.replay(hooks={}, amount="999").status == "success"
    store = budget.library._store
    review.decide(store, store.approvals.listing("waiting")[0].request.id, "approved")
    assert budget.replay(hooks={}, amount="250").status == "success"


def test_the_same_write_under_another_wording_also_asks(budget):
    budget.site.on_post = lambda path, data: (504, {}, "")
    budget.replay(amount="250")
    budget.site.reset()
    task = Task("Make it 250", budget.site.url, {"amount": "250"})
    result = budget.library.wrap(scripted(submit)).run(task, page=budget.page)
    assert result.status == "needs_approval"
    assert "POST /api/budget" not in budget.site.requests


def test_a_check_or_a_person_settles_an_unknown_write(budget):
    budget.site.on_post = lambda path, data: (504, {}, "")
    assert (
        budget.replay(never, hooks={"check": lambda task, page: True}, amount="250").status
        == "success"
    )
    budget.replay(never, hooks={}, amount="250").mark(False)
    budget.site.on_post = lambda path, data: None
    assert budget.replay(hooks={}, amount="250").status == "success"


def test_no_answer_at_all_is_unknown(budget, tmp_path):
    release = threading.Event()
    budget.site.on_post = lambda path, data: release.wait(60) and None
    with Library(tmp_path / "library", timeout=4) as budget.library:
        result = budget.replay(never, amount="250")
    release.set()
    assert result.status == "unknown"


def test_expect_does_not_outvote_a_500(lesson):
    taught = lesson("Set the budget to {amount}", form("Save", "budget"), expect={"text": "Thanks"})
    assert taught.replay(scripted(submit), amount="1").status == "success"
    taught.site.on_post = lambda path, data: (500, {}, "")
    assert taught.replay(scripted(submit), amount="2").status == "unknown"


def test_an_undeclared_write_never_leaves(budget):
    budget.site.pages["/"] = form("Save", "budget", "post('share', {amount: $('#a').value})")
    result = budget.replay(amount="250")
    assert budget.site.writes == [("budget", {"amount": "250"})]
    assert result.status != "success"
    assert "POST /api/share is not a write that this step declares" in result.reason


def test_telemetry_is_no_write(budget):
    budget.site.pages["/"] = form(
        "Save", "budget", "navigator.sendBeacon('/b'); fetch('/track', {method: 'POST'})"
    )
    result = budget.replay(amount="250")
    assert (result.status, [(write.method, write.url) for write in result.writes]) == (
        "success",
        [("POST", f"{budget.site.url}api/budget")],
    )


def test_after_a_hand_over_the_agent_cannot_send_the_skills_write_again(lesson):
    def script(page, amount):
        submit(page, amount)
        page.get_by_role("link").click()

    taught = lesson(
        "Set the budget to {amount}", form("Save", "budget") + "<a href=#end>Finish</a>"
    )
    taught.teach(script, amount="100").site.pages["/"] = form("Save", "budget")
    heard = []
    taught.replay(
        lambda episode: heard.append(episode.hints) or scripted(submit)(episode), amount="250"
    )
    assert taught.site.writes == [("budget", {"amount": "250"})]
    assert "must not be repeated: POST /api/budget" in heard[0]


def test_a_skill_is_bound_to_its_origin_and_aliases(budget, serve, tmp_path):
    home, budget.site = budget.site, serve(budget.site.pages)
    assert (budget.replay(amount="250").skills, budget.site.writes) == ([], [])
    with Library(tmp_path / "library", aliases=[[home.url, budget.site.url]]) as budget.library:
        assert budget.replay(amount="250").status == "success"


def test_a_redirect_to_another_origin_stops_the_skill(budget, serve):
    other = serve({"/": form("Save", "budget")})
    budget.site.pages["/"] = (302, {"Location": other.url}, "")
    assert (budget.replay(amount="250").status, other.writes) == ("failed", [])


def test_an_edited_skill_fails_its_hash_and_does_not_run(budget, tmp_path, caplog):
    with closing(sqlite3.connect(tmp_path / "library/library.db")) as database, database:
        database.execute(
            "UPDATE skill_versions SET body = replace(body, '{amount}\",\"', '9\",\"')"
        )
    assert (budget.replay(amount="250").skills, budget.site.writes) == ([], [])
    assert "content hash" in caplog.text


def test_an_irreversible_step_asks_each_time_with_what_a_person_needs(payment):
    asked = []
    for answer in (True, False):
        result = payment.replay(
            never, {"approve": lambda r, a=answer: asked.append(r) or a}, amount="9.50"
        )
        assert bool(payment.site.writes) == answer
    assert (result.status, len(asked)) == ("needs_approval", 2)
    request = asked[0]
    assert (request.kind, request.risk, request.task) == ("action", "irreversible", "Pay 9.50")
    assert (request.origin + "/", request.record) == (payment.site.url, "Account 7")
    assert request.values["amount"] == "9.50"
    assert request.screenshot.startswith(b"\xff\xd8")


def test_a_queued_approval_is_bound_to_its_values_and_used_once(payment):
    store = payment.library._store

    def status(amount):
        return payment.replay(never, {}, amount=amount).status

    assert status("10") == "needs_approval"
    review.decide(store, store.approvals.listing("waiting")[0].request.id, "approved")
    assert [status("99"), status("10"), status("10")] == [
        "needs_approval",
        "success",
        "needs_approval",
    ]
    standing = store.approvals.listing("waiting")[0].request.id
    review.decide(store, standing, "standing")
    assert [status("1"), status("2")] == ["success", "success"]
    review.decide(store, standing, "rejected")
    assert status("3") == "needs_approval"


@pytest.mark.parametrize(("label", "asks"), [("Save", 0), ("Go", 0), ("Delete", 1), ("删除", 1)])
def test_by_default_only_an_irreversible_act_asks(lesson, label, asks):
    taught = lesson("Do it", form(label, "thing"))
    result = taught.replay(lambda episode: click(episode, "button"), hooks={})
    assert result.status == ("needs_approval" if asks else "unverified")
    assert len(taught.site.writes) == 1 - asks


def test_a_request_can_show_what_its_label_hides(lesson):
    taught = lesson(
        "Do it", "<button onclick=\"fetch('/api/item/4', {method: 'DELETE'})\">OK</button>"
    )
    result = taught.replay(lambda episode: click(episode, "button"), hooks={})
    assert (result.status, taught.site.writes) == ("needs_approval", [])


def test_one_approval_covers_a_delete_and_its_confirmation(lesson):
    html = """<button id=a onclick="$('dialog').showModal()">Delete</button>
    <dialog>Delete this file? <button id=b onclick="post('delete')">Yes</button></dialog>"""
    asked, taught = [], lesson("Delete it", html)
    taught.replay(
        lambda e: [click(e, "#a"), click(e, "#b")], {"approve": lambda r: not asked.append(r)}
    )
    assert (len(asked), taught.site.writes) == (1, [("delete", {})])


def test_a_known_irreversible_write_is_held_for_an_agent_with_the_page(payment):
    task = Task("Settle the invoice", payment.site.url, {"amount": "70"})
    result = payment.library.wrap(scripted(submit)).run(task, page=payment.page)
    assert (result.status, payment.site.writes) == ("needs_approval", [])
    payment.library.wrap(scripted(submit), approve=yes).run(task, page=payment.page)
    assert payment.site.writes == [("pay", {"amount": "70"})]


def test_the_user_can_name_irreversible_writes(serve, page, tmp_path):
    site = serve({"/": form("Save", "ledger/4")})
    with Library(tmp_path / "own", irreversible_writes=["POST /api/ledger/*"]) as library:
        result = library.wrap(scripted(submit)).run(
            Task("Book", site.url, {"amount": "1"}), page=page
        )
    assert (result.status, site.writes) == ("needs_approval", [])


def test_shadow_mode_lets_the_agent_work_and_reports_the_skill(budget):
    result = budget.replay(scripted(submit), {"shadow": True}, amount="250")
    assert (result.skills, result.agent_calls, result.shadow.outcome) == ([], 1, "same")
    wrong = budget.replay(
        scripted(lambda page, amount: submit(page, "7")), {"shadow": True}, amount="250"
    )
    assert wrong.shadow.outcome == "different"
    assert budget.site.writes == [("budget", {"amount": "7"})]


def test_one_approval_also_covers_a_confirmation_page_and_nothing_after_it(lesson):
    def form(action, label):
        return f"<form method=post action={action}><button>{label}</button></form>"

    taught, asked = lesson("Delete it", form("/ask", "Delete")), []
    pages = {"/ask": form("/delete", "Yes, delete"), "/delete": form("/delete-more", "Yes, delete")}
    taught.site.on_post = lambda path, data: (200, {}, pages[path])
    hooks = {"approve": lambda request: not asked.append(request) and len(asked) == 1}
    taught.replay(lambda episode: [click(episode, "button") for _ in range(3)], hooks)
    assert [r for r in taught.site.requests if r.startswith("POST")] == [
        "POST /ask",
        "POST /delete",
    ]
    assert len(asked) == 2


def test_a_form_that_posts_into_a_new_tab_is_still_accounted_for(lesson):
    html = """<form method=post action=/api/print target=_blank><label>Amount <input name=amount></label>
    <button>Save</button></form>"""
    result = (
        lesson("Set it to {amount}", html).teach(submit, amount="100").replay(never, amount="250")
    )
    assert [(write.fields, write.outcome) for write in result.writes] == [
        ({"amount": "250"}, "accepted")
    ]
    assert not result.agent_calls


def test_a_write_from_a_frame_of_another_site_is_held_too(lesson, serve):
    inner = serve({"/": form("Save", "budget")})
    outer = f"<iframe src='{inner.url.replace('127.0.0.1', 'localhost')}' height=300></iframe>"
    taught = lesson("Set it to {amount}", outer)
    with isolated_sites(taught.page) as taught.page:
        taught.teach(
            lambda page, amount: submit(page.frame_locator("iframe"), amount), amount="100"
        )
        inner.pages["/"] = form("Save", "other")
        inner.reset()
        assert (taught.replay(amount="250").status, inner.writes) == ("failed", [])


@contextmanager
def isolated_sites(page):
    """A headless shell keeps all frames in one process unless it is told otherwise."""
    chromium = page.context.browser.browser_type
    options = {
        "executable_path": installed_browser(Settings()),
        "args": [*QUIET_FLAGS, "--site-per-process"],
    }
    with chromium.launch(**options) as browser:
        yield browser.new_page()


def test_a_button_that_switches_either_way_only_switches_the_learned_way(lesson):
    def html(becomes):
        return f"<button onclick=\"post('status', {{enabled: {becomes}}})\">Change status</button>"

    taught = lesson("Disable it", html("false")).teach(lambda page: page.click("button"))
    taught.site.pages["/"] = html("true")
    assert (taught.replay().status, taught.site.writes) == ("failed", [])


def test_a_goal_that_needed_no_step_is_still_required(lesson):
    box = "<label><input type=checkbox %s> Active</label>"
    taught = lesson(
        "Set it to {amount} and make it active", form("Save", "budget") + box % "checked"
    )
    taught.teach(submit, amount="100").site.pages["/"] = form("Save", "budget") + box % ""
    assert 'expected "Active" to hold "ticked"' in taught.replay(amount="250").reason
    assert taught.site.writes == []


def test_a_reply_is_kept_even_if_the_page_moves_on_at_once(lesson):
    html = """<label>Amount <input id=a></label><button onclick="const x = new XMLHttpRequest();
    x.open('POST', '/api/set', false); x.send($('#a').value); location = '/done'">Save</button>"""

    def script(page, amount):
        submit(page, amount)
        page.wait_for_url("**/done")

    taught = lesson("Set it to {amount}", {"/": html, "/done": "Done"}).teach(script, amount="100")
    assert taught.stored.skill.writes[0].reply.verdicts == {"ok": "true"}


def test_a_form_that_was_never_saved_is_no_success_though_it_looks_as_expected(budget):
    budget.site.pages["/"] = form("Save", "elsewhere")
    expect = {"fields": {"Amount": "250"}}
    task = Task("Set the budget to 250", budget.site.url, {"amount": "250"}, expect=expect)
    result = budget.library.wrap(None).run(task, page=budget.page)
    assert (result.status, budget.site.writes) == ("unverified", [])


def test_a_write_does_not_pass_for_a_slow_query_to_the_same_address(budget):
    over = threading.Event()

    def answer(path, data):
        if "mutation" in data.get("query", "mutation"):
            return None
        over.wait(20)
        return 200, JSON, "{}"

    budget.site.on_post = answer
    ask = (
        "const ask = query => fetch('/api/graph', {method: 'POST', body: JSON.stringify({query})})"
    )
    budget.site.pages["/"] = f"<script>{ask}; ask('{{ news {{ id }} }}')</script>" + form(
        "Save", "budget", "ask('mutation { wipe }')"
    )
    result = budget.replay(amount="250")
    over.set()
    assert budget.site.writes == [("budget", {"amount": "250"})]
    assert result.status != "success"
