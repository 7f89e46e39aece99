"""Tasks with a condition, from the runs that show them to what the server has stored."""

import pytest

from evoskill import Sandbox, Task
from evoskill.curation.export import script
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.rules import check_rules
from evoskill.model.skill import Condition, Skill, SkillStep
from evoskill.model.target import Target
from tests.support.teaching import idle, scripted, yes

TOTALS = {
    "Paper": "$40.00", "Toner": "$499.99", "Desk": "$500.00", "Server": "$2,400.00",
    "Chairs": "$1.200", "Cables": "¥400",
}  # fmt: skip
SMALL = ("Paper", "Toner")
EITHER = "Release the order {name} if its total is under 500, otherwise hold it"
ONLY = "Release the order {name} only if its total is under 500"


def buttons(name):
    return "".join(
        f"""<button onclick="post('{verb}', {{name: '{name}'}})
        .then(() => $('#toast').textContent = 'Done: {verb}.')">{verb.title()}</button>"""
        for verb in ("release", "hold")
    )


def table(totals=TOTALS, heading="Total"):
    rows = (f"<tr><td>{n}<td>7<td>{t}<td>{buttons(n)}" for n, t in totals.items())
    return f"<h1>Orders</h1><table><tr><th>Order<th>Items<th>{heading}<th>{''.join(rows)}</table>"


def cards():
    return "<h1>Orders</h1>" + "".join(
        f"<article><h3>{n}</h3><p>Items: 7</p><p>Total: {t}</p>{buttons(n)}</article>"
        for n, t in TOTALS.items()
    )


def pages(layout):
    links = "".join(f"<li><a href=/orders/{i}>{name}</a>" for i, name in enumerate(TOTALS))
    return {"/": f"<h1>Orders</h1><ul>{links}</ul>"} | {
        f"/orders/{i}": f"<h1>{name}</h1>{layout.format(total)}{buttons(name)}"
        for i, (name, total) in enumerate(TOTALS.items())
    }


def presses(verb):
    def press(page, name, **_):
        if (link := page.get_by_role("link", name=name)).count():
            link.click()
            page.wait_for_url("**/orders/*")
        record = page.locator("tr, article").filter(has_text=name)
        (record if record.count() else page).get_by_role("button", name=verb).click()

    return scripted(press)


def show(taught, agent, **params):
    result = taught.replay(agent, **params)
    result.mark(True)
    return result


def learn(taught):
    taught.site.reset()
    report = taught.library.learn(approve=yes)
    assert taught.site.requests == []
    return report


def outcome(taught, name, **params):
    """Whether the skill alone succeeded, and what it wrote."""
    result = taught.replay(name=name, **params)
    assert all(data == {"name": name} for _, data in taught.site.writes)
    return result.status == "success", [verb for verb, _ in taught.site.writes]


RELEASED, HELD, LEFT, STOPPED = (True, ["release"]), (True, ["hold"]), (True, []), (False, [])


@pytest.mark.parametrize(
    "site",
    [
        table(),
        cards(),
        pages("<dl><dt>Items<dd>7<dt>Order total<dd>{}</dl>"),
        pages("<label>Total (USD) <input readonly value='{}'></label>"),
        pages("<table><tr><td>Items<td>7<tr><td>Total<td>{}</table>"),
    ],
    ids=["table", "cards", "definitions", "field", "pairs"],
)
@pytest.mark.long
def test_one_side_is_served_until_the_agent_has_shown_the_other(lesson, site):
    taught = lesson(EITHER, site)
    show(taught, presses("Release"), name="Paper")
    [first] = learn(taught).admitted
    assert outcome(taught, "Toner") == RELEASED
    show(taught, presses("Hold"), name="Server")
    assert taught.site.writes == [("hold", {"name": "Server"})]
    assert taught.library._store.skills.get(first.id).failures == 0

    [second] = learn(taught).admitted
    assert second.id == first.id
    results = [outcome(taught, name) for name in ("Toner", "Desk", "Chairs", "Cables")]
    assert results == [RELEASED, HELD, STOPPED, STOPPED]


def test_the_side_comes_from_the_value_and_the_threshold_from_the_task(lesson):
    taught = lesson("Release {name} if its total is at most {limit}, else hold it", table())
    show(taught, presses("Hold"), name="Server", limit="500")
    assert len(learn(taught).admitted) == 1
    assert outcome(taught, "Desk", limit="499") == HELD
    assert outcome(taught, "Desk", limit="500") == STOPPED


def test_doing_nothing_is_a_side_once_a_run_has_shown_it(lesson):
    taught = lesson(ONLY, table())
    show(taught, idle, name="Server")
    [note] = learn(taught).notes
    assert "something to do" in note.remedy
    show(taught, presses("Release"), name="Paper")
    assert len(learn(taught).admitted) == 1
    assert [outcome(taught, n) for n in ("Toner", "Desk", "Chairs")] == [RELEASED, LEFT, STOPPED]


def test_a_field_is_read_before_it_is_typed_over_and_is_not_taken_for_the_entry(lesson):
    stocks = {"Paper": 5, "Toner": 3, "Desk": 50}
    links = "".join(f"<p><a href=/items/{i}>{name}</a>" for i, name in enumerate(stocks))
    site = {"/": f"<h1>Items</h1>{links}"} | {
        f"/items/{i}": f"""<h1>{name}</h1><label>Stock <input id=s value={stock}></label>
        <label>Batch <input id=b></label>
        <button onclick="post('save', {{stock: $('#s').value, batch: $('#b').value}})">Save</button>"""
        for i, (name, stock) in enumerate(stocks.items())
    }
    taught = lesson("If the stock of {name} is below 10, set it to {count} and Batch to 5", site)

    def restock(page, name, count):
        page.get_by_role("link", name=name).click()
        page.get_by_label("Stock").fill(count)
        page.get_by_label("Batch").fill("5")
        page.get_by_role("button").click()

    show(taught, scripted(restock), name="Paper", count="8")
    assert len(learn(taught).admitted) == 1
    assert taught.replay(name="Toner", count="70").status == "success"
    assert taught.site.writes == [("save", {"stock": "70", "batch": "5"})]
    assert (taught.replay(name="Desk", count="2").status, taught.site.writes) == ("failed", [])


def test_text_is_compared_where_the_task_gives_no_parameters(library, page, serve):
    states = {"Paper": "Late", "Toner": "Paid", "Desk": "late", "Server": "New", "Pens": "Late fee"}
    site = serve({"/": table(states, "Status")})

    def run(name, verb=""):
        site.reset()
        task = Task(f"Hold the order {name} if its status is Late, otherwise release it", site.url)
        agent = scripted(lambda tab: tab.click(f"tr:has-text('{name}') >> text={verb}"))
        result = library.wrap(agent if verb else idle, approve=yes).run(task, page=page)
        if verb:
            result.mark(True)
            assert len(library.learn(approve=yes).admitted) == 1
        return [verb for verb, _ in site.writes]

    assert (run("Paper", "Hold"), run("Toner", "Release")) == (["hold"], ["release"])
    assert [run(name) for name in ("Desk", "Server", "Pens")] == [["hold"], ["release"], []]


@pytest.mark.parametrize(("text", "large"), [(EITHER, HELD), (ONLY, LEFT)])
@pytest.mark.parametrize("together", [True, False])
def test_a_sandbox_validates_both_sides(lesson, text, large, together):
    taught = lesson(text, table())

    def check(task, page):
        name = task.params["name"]
        verbs = ["release"] if name in SMALL else large[1]
        return taught.site.writes == [(verb, {"name": name}) for verb in verbs]

    def agent(episode):
        if (small := episode.task.params["name"] in SMALL) or large[1]:
            presses("Release" if small else "Hold")(episode)

    def learn_after(name, *others):
        assert taught.replay(agent, {"check": check, "approve": yes}, name=name).status == "success"
        tasks = [taught.task(name=name) for name in others]
        sandbox = Sandbox(reset=taught.site.reset, check=check, tasks=tasks)
        assert len(taught.library.learn(sandbox, agent=agent, approve=yes).admitted) == 1

    learn_after("Paper", "Server" if together else "Toner")
    if not together:
        assert outcome(taught, "Desk") == STOPPED
        learn_after("Server", "Toner")
    assert [outcome(taught, name) for name in ("Toner", "Desk")] == [RELEASED, large]


@pytest.mark.parametrize(
    ("text", "site", "verb", "said"),
    [
        (EITHER, table(heading="Tax total"), "Release", 'a value called "total"'),
        (EITHER, table(heading="Total (thousands)"), "Release", 'a value called "total"'),
        (EITHER, "<p>Total: 9</p>" + table(heading="Sum"), "Release", 'a value called "total"'),
        (EITHER, pages("<p>Total: {}</p><p>Total: $45.00</p>"), "Release", "More than one"),
        (EITHER, table(), "Hold", "something else than the run did"),
        (ONLY + " and it has 7 items", table(), "Release", "cannot evaluate"),
        ("Hold {name} if its total is big, else release it", table(), "Release", "cannot be"),
        ("Hold {name} if its city is far, else release it", table({"Paper": "Oslo"}, "City"),
         "Release", "one of the values"),
    ],
    ids=["other", "scaled", "summary", "two", "contradicted", "and", "vague", "described"],
)  # fmt: skip
def test_what_cannot_be_evaluated_is_declined(lesson, text, site, verb, said):
    taught = lesson(text, site)
    show(taught, presses(verb), name="Paper")
    report = learn(taught)
    assert report.skills == [] and said in report.notes[0].why and report.notes[0].remedy


def test_a_value_that_changes_while_a_person_approves_stops_the_write(lesson):
    site = table().replace("Release<", "Pay<")
    taught = lesson("Pay the order {name} if its total is under 500", site)
    show(taught, presses("Pay"), name="Paper")
    assert len(learn(taught).admitted) == 1
    assert outcome(taught, "Toner") == RELEASED

    def approve(request):
        taught.page.get_by_text("$499.99").evaluate("cell => cell.textContent = '$900.00'")
        return True

    result = taught.replay(hooks={"approve": approve}, name="Toner")
    assert (result.status, taught.site.writes) == ("failed", [])


def test_a_stored_skill_that_ignores_its_condition_stops_and_is_replaced(lesson):
    taught = lesson(EITHER, table()).teach_by(presses("Release"), name="Paper")
    assert "does not evaluate" in check_rules(Candidate(taught.stored.skill))
    result = taught.replay(name="Server")
    assert taught.site.writes == [] and "if its total is under 500" in result.reason

    show(taught, presses("Hold"), name="Server")
    [new] = learn(taught).admitted
    assert new.id == taught.stored.id
    assert [outcome(taught, name) for name in ("Desk", "Toner")] == [HELD, STOPPED]


@pytest.mark.parametrize("field", ["requires", "when"])
def test_a_script_is_not_exported_without_the_comparison(field):
    under = Condition(value="{compared}", compare="<", to=["500"])
    read = SkillStep(kind="read", target=Target(role="text", label="Total"), output="compared")
    press = SkillStep(kind="click", target=Target(role="button", name="Release"), **{field: under})
    skill = Skill(kind="composite", origin="https://erp.test", task="Release", steps=[read, press])
    with pytest.raises(script.Unscriptable):
        script.write("release", skill)
