"""From the overview to its runs, and through those that wait for a verdict."""

import re
from contextlib import closing
from datetime import timedelta
from html import unescape

import pytest
from playwright.sync_api import expect

from evoskill.model.base import now
from evoskill.model.trajectory import Correction, Usage
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.cli.records import a_run, a_skill, a_twin_run


def listed(ui, address):
    """How many runs that list says that it has."""
    page = ui.http.get(ui.origin + unescape(address)).text
    said = re.search(r"<b>(\d+) runs?</b>", page)[1]
    assert len(re.findall(r'<td class="wide"><a', page)) == int(said)
    return int(said)


@pytest.mark.parametrize(("span", "most"), [("week", 100), ("all", 8)])
def test_each_count_of_the_overview_leads_to_its_runs(start, location, monkeypatch, span, most):
    monkeypatch.setattr("evoskill.ui.pages.overview.MAX_RUNS", most)
    with closing(Store(Settings(library=location))) as store:
        skill = a_skill(store)
        served = {"served_by": skill.id, "skills": [skill.id], "agent_calls": 0}
        kinds = [
            served | {"status": "success", "text": "Ship it"}, served | {"status": "failed"},
            {"status": "success", "usage": Usage(cost=1)}, {"status": "needs_approval"}, {},
            {"status": "failed", "stopped_skill": skill.id}, {"status": "failed", "text": "Pay"},
        ]  # fmt: skip
        for n, more in enumerate(kinds * 3):
            a_run(store, started=now() - timedelta(days=n // 7 * 5, minutes=n), **more)
    ui = start(library=location)
    links = re.findall(
        r'<a href="([^"]*/runs\?[^"]*)"[^>]*>(.*?)</a>', ui.get(f"?span={span}").text, re.S
    )
    counts = {to: re.search(r"(?:: |>|^)(\d+)", said)[1] for to, said in links}
    assert {to: str(listed(ui, to)) for to in counts} == counts
    asked = " ".join(counts)
    for part in ("served", "called", "unpriced", "unfixed", "open", "role=stopped", "role=failed"):
        assert part in asked


def test_a_skill_that_goes_wrong_is_a_click_away_with_the_cause(ui, store):
    tasks = ("Add {name}", "Pay {name}", "Tag {name}", "Ship {name}")
    states = ("active", "suspect", "retired", "active")
    skills = [a_skill(store, state, task=task) for state, task in zip(states, tasks, strict=True)]
    stop = {"status": "failed", "steps": [], "skill_stop": "It found no Save."}
    run = a_run(store, stopped_skill=skills[0].id, **stop)
    a_run(store, stopped_skill=skills[2].id, **stop)
    fine = a_run(store, status="success", skills=[skills[3].id])

    def to_mend(path):
        return re.findall(r"/skills/(\w+)/mend", ui.get(path).text)

    assert to_mend("") == [skills[1].id, skills[0].id]
    assert (to_mend(f"runs/{run.id}"), to_mend(f"runs/{fine.id}")) == ([skills[0].id], [])
    assert all("skill stopped" in ui.text(path) for path in ("", f"runs/{run.id}"))


def test_a_filter_is_kept_across_pages_and_tabs(ui, store):
    for n in range(34):
        a_run(store, "Pay" if n < 2 else "Ship", status="failed" if n % 33 else "unknown")
    assert "All 32 Waits for a verdict 1 Failed 31 Unknown 1" in ui.text("runs?task=ship")
    assert "31–31 of 31" in ui.text("runs?task=ship&status=failed&page=2")
    assert "task=ship&amp;status=failed&amp;page=2" in ui.get("runs?task=ship&status=failed").text


def test_a_bad_value_is_explained_in_plain_words(ui):
    for path, said in {
        "runs?since=soon": 'Since cannot be "soon": give a date',
        "runs?skill=nope": "There is no skill 'nope'",
        "runs?page=x": 'page cannot be "x": give a whole number.',
        "runs?page=0": 'page cannot be "0": give 1 or more.',
        "?span=x": 'span cannot be "x": give day, week, month or all.',
        "skills?state=x": 'state cannot be "x": give ',
    }.items():
        reply = ui.get(path)
        assert (reply.status_code, unescape(reply.text).count(said)) == (400, 1), path


def test_a_verdict_leads_on_only_if_its_form_asks(ui, store):
    first, second, third, _ = (a_run(store, text) for text in ("Ship", "Ship", "Ship", "Pay"))

    def judge(run, **changes):
        form = ui.form(f"runs/{run.id}?task=ship") | {"verdict": "success"}
        form["onward"] = unescape(form["onward"])
        return ui.post(f"runs/{run.id}/mark", form | changes).headers["location"].split("/")[-1]

    assert judge(first).startswith(third.id)  # after the oldest, those that were left out
    assert re.fullmatch(rf"{third.id}\?done=[\w-]+", judge(third, onward=""))
    last = judge(second)
    assert last.startswith(second.id) and "None left to judge" in ui.text(f"runs/{last}")


def test_the_blame_form_reaches_the_chosen_one_of_several_controls(ui, store):
    run = a_twin_run(store)
    path = f"runs/{run.id}"
    offered = re.findall(r'<option value="(\d+)">([^<]*)', ui.get(path).text)
    assert offered == [("1", "Edit (row Bo)"), ("2", "Edit (row Cy)")]
    form = ui.form(path) | {"verdict": "blamed"}
    sent = [ui.post(f"{path}/mark", form | {"element": n}).status_code for n in ("0", "9", "2")]
    assert sent == [400, 400, 303]
    assert store.runs.get(run.id).correction == Correction(step=0, instead="Edit", element=2)
    assert "Edit (row Cy)" in ui.text(path).partition("A person says")[2][:60]


def test_a_picture_that_an_earlier_release_took_late_says_so(ui, store):
    step = a_run(store).steps[0].but(source="page")
    for ahead in (True, False):
        run = a_run(store, steps=[step.but(pictured_ahead=ahead)])
        store.runs.save_screenshot(run.id, 0, b"a picture")
        assert ("taken just after" in ui.text(f"runs/{run.id}")) is not ahead


def test_runs_are_judged_by_single_keys(ui, store, page):
    runs = [a_run(store, f"Ship {n}") for n in range(3)][::-1]
    bar = page.get_by_label("Judging")

    def press(key, lands_on, left):
        with page.expect_navigation():
            page.keyboard.press(key)
        assert runs[lands_on].id in page.url.partition("?")[0]
        assert f"{left} left to judge" in bar.inner_text()

    page.goto(ui.url)
    press("j", 0, 3)
    with page.expect_navigation():
        page.keyboard.down("y")
    page.keyboard.down("y")  # it is still held
    page.keyboard.up("y")
    page.get_by_text("Yes, it worked").hover()
    page.mouse.down(click_count=2)  # as if the first half had been on the run before
    page.mouse.up(click_count=2)
    page.get_by_text("Blame step").click()
    page.get_by_label("What it should have used").press("n")
    page.locator("h1").click()
    press("b", 0, 2)
    page.keyboard.press("n")  # this one has its verdict
    press("s", 1, 2)
    press("s", 2, 2)
    press("n", 1, 1)
    assert [store.runs.get(run.id).status for run in runs] == ["success", "unverified", "failed"]
    expect(page.get_by_role("status")).to_contain_text("Ship 0")


def test_runs_are_judged_without_javascript(ui, store, browser):
    runs = [a_run(store) for _ in range(2)]
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(ui.url + "runs")
        for name in ("Judge 2 runs", "No, it failed", "Yes, it worked"):
            with page.expect_navigation():
                page.get_by_text(name).press("Enter")
        assert "None left to judge" in page.content()
    assert [store.runs.get(run.id).status for run in runs] == ["success", "failed"]
