"""From an agent's rows to a skill in service, and what is then done with that skill."""

import pytest

from evoskill import Sandbox, Workflow
from evoskill.curation.export import script
from evoskill.curation.export.locators import Unscriptable
from evoskill.learning.dedupe.similarity import compare
from evoskill.store.exchange.format import dump_skill, parse_skill
from evoskill.store.exchange.scrub import scrub
from tests.support.lists import Orders, as_json, click_all, orders, paged, reported, table
from tests.support.teaching import yes


@pytest.fixture(autouse=True)
def no_screenshots(isolated, monkeypatch):
    """A picture of a page that is leaving may take until its timeout."""
    monkeypatch.setenv("EVOSKILL_SCREENSHOTS", "false")


def shown(site, status, agent=None):
    result = site.lesson.replay(agent or site.agent(then=click_all("Next")), status=status)
    result.mark(True)
    site.site.reset()
    return result


def test_rows_are_learned_from_the_recording_and_an_empty_list_is_taught_later(lesson, library):
    def draw(rows, query):
        return paged(rows, query) if rows else "<p>All quiet here."

    site = Orders(lesson, draw, Open=6, Paid=9)
    shown(site, "Open")
    report = library.learn()
    assert [skill.state for skill in report.skills] == ["active"], report
    assert 'read orders from every row of the list: "Total", "Order"' in str(report)
    assert site.site.requests == []
    site.gives_all("Paid")
    assert shown(site, "Late").agent_calls == 1
    report = library.learn()
    assert [skill.state for skill in report.skills] == ["active"], report
    site.gives_all("Late")


def test_rows_are_learned_in_a_sandbox(lesson, library):
    site = Orders(lesson, paged, Paid=9)
    shown(site, "Open")
    sandbox = Sandbox(
        reset=site.site.reset, check=lambda task, page: True, tasks=[site.task("Paid")]
    )
    report = library.learn(agent=site.agent(then=click_all("Next")), sandbox=sandbox)
    assert [skill.state for skill in report.skills] == ["active"], report
    site.data["Late"] = orders("Late", 6)
    site.gives_all("Late")


def test_the_first_screen_of_an_endless_list_teaches_no_skill(lesson, library):
    more = "<p style='height: 2000px'><script>onscroll = () => fetch('/more').then(reply => reply.text())</script>"
    site = Orders(lesson, lambda rows, query: table(rows) + more, {"/more": as_json([])})
    shown(site, "Open")
    report = library.learn()
    assert report.admitted == []
    assert "may go on after the agent's 3 rows" in str(report)


@pytest.mark.parametrize("text", ["List the top orders of {status}", "List Ada Park for {status}"])
def test_a_choice_that_happened_to_take_every_row_teaches_no_skill(lesson, library, text):
    site = Orders(lesson, paged, Open=1)
    site.lesson.text = text
    shown(site, "Open")
    report = library.learn()
    assert report.admitted == []
    assert "would give all that are listed" in str(report)


def test_shadow_workflow_and_exchange(lesson, library, page):
    form = "<h1>Flag</h1><label>Order <input></label><button onclick=\"post('flag', {id: $('input').value})\">Save</button>"
    site = Orders(lesson, paged, {"/flag": form}, Paid=5).teach()

    def outcome(report):
        agent = site.agent(report, click_all("Next"))
        return library.wrap(agent, shadow=True).run(site.task("Paid"), page=page).shadow.outcome

    assert outcome(reported) == "same"
    assert outcome(lambda rows: reported(rows)[:4]) == "different"
    assert outcome(lambda rows: reported(rows)[4:]) == "different"

    def flag(page, order):
        page.get_by_label("Order").fill(order)
        page.get_by_role("button").click()

    flagging = lesson("Flag the order {order}", form).teach(flag, order="4711")
    steps = [
        {"id": "paid", "task": "List the orders with the status Paid", "url": site.site.url},
        {"each": "{paid.orders}", "steps": [{"task": "Flag the order {row.Order}", "url": flagging.site.url}]},
    ]  # fmt: skip
    result = Workflow({"name": "flag", "steps": steps}).run(
        library.wrap(None, approve=yes), page=page
    )
    assert result.status == "success", result.reason
    assert [data["id"] for _, data in flagging.site.writes] == ["200", "201", "202", "203", "204"]

    skill = site.lesson.stored.skill
    shared = parse_skill(dump_skill("orders", scrub(skill).skill).encode(), "file").skill
    assert shared.steps[-1].rows == skill.steps[-1].rows
    with pytest.raises(Unscriptable, match="reads a list"):
        script.write("orders", skill)
    read = skill.steps[-1]
    fewer = read.but(rows=read.rows.but(columns=read.rows.columns[:1]))
    assert compare(skill, skill).objection == ""
    assert (
        "only one would read"
        in compare(skill, skill.but(steps=[*skill.steps[:-1], fewer])).objection
    )
