"""Lessons for kinds of mistake, on pages that they were not learned on."""

import pytest

from evoskill import Task
from evoskill.learning.proposers.repair.lifting import _lifted
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.urls import origin_of
from tests.support.teaching import centre, click, yes


@pytest.fixture
def run(library, page, serve):
    """Runs an agent with the lesson for one mistake. Returns the site's writes."""

    def go(mistake, pages, agent, text="Do it", **options):
        site = serve(pages if isinstance(pages, dict) else {"/": pages})
        own = Skill(
            kind="atomic", origin=origin_of(site.url), task="", steps=[SkillStep(kind="wait")]
        )
        if mistake:
            library._store.skills.add(_lifted(own, mistake), Evidence(basis="sandbox"), "active")
        library.wrap(agent, approve=yes).run(Task(text, site.url, **options), page=page)
        return site.writes

    return go


def paged(*pages):
    def show(query):
        at = int(query.get("page", 1))
        rows = "".join(
            f"<tr><td>{name}<td>Oslo<td><button onclick=\"post('flag', '{name}')\">Flag</button>"
            for name in pages[at - 1]
        )
        on = f"<a href='/?page={at + 1}'>Next</a>" if at < len(pages) else ""
        return f"<h1>People</h1><table><tr><th>Name<th>City<th>Actions{rows}</table>{on}"

    return {"/": show}


FIRST = ("Ada Park", "Bo Lind", "Cy Dunn")


@pytest.mark.parametrize(
    ("mistake", "pages", "flagged"),
    [
        (None, [FIRST, ("Di Fox", "Ed Ray")], ["Ada Park"]),
        ("other record", [(*FIRST, "Ed Ray")], ["Ed Ray"]),
        ("other record", [FIRST, ("Ed Rayner", "Di Fox"), ("Flo Orr", "Ed Ray")], ["Ed Ray"]),
        ("other record", [FIRST, ("Ed Rayner", "Di Fox")], []),
        ("other record", [FIRST, ("Ed Ray", "Di Fox", "Ed Ray")], []),
    ],
)
def test_an_action_for_a_record_lands_in_its_one_row_or_nowhere(run, mistake, pages, flagged):
    def agent(episode):
        click(episode, "button >> nth=0", intent='Flag in the row of "Ed Ray"')

    writes = run(mistake, paged(*pages), agent, "Flag Ed Ray", params={"name": "Ed Ray"})
    assert writes == [("flag", name) for name in flagged]


BUTTONS = """<button id=t onclick="post('template')">Save as template</button>
<p style="height: 2000px"></p><button id=s onclick="post('save')">Save</button>"""


@pytest.mark.parametrize(
    ("mistake", "intent", "sent"),
    [
        (None, "Save", "template"),
        ("other control", "Save", "save"),
        ("other control", "Save as template", "template"),
        ("other control", "", "template"),
    ],
)
def test_an_action_lands_on_the_control_that_it_names(run, mistake, intent, sent):
    writes = run(mistake, BUTTONS, lambda episode: click(episode, "#t", intent=intent))
    assert writes == [(sent, {})]


def clicks_if_in_view(*selectors):
    def agent(episode):
        for selector in selectors:
            box = episode.page.evaluate("s => $(s).getBoundingClientRect().toJSON()", selector)
            if box["height"] and box["bottom"] < episode.page.viewport_size["height"]:
                click(episode, selector)

    return agent


@pytest.mark.parametrize(("mistake", "sent"), [(None, []), ("too early", [("export", {})])])
def test_a_late_answer_is_waited_for(run, mistake, sent):
    html = """<button id=m onclick="setTimeout(() => $('#e').hidden = false, 1000)">More</button>
    <button id=e hidden onclick="post('export')">Export</button>"""
    assert run(mistake, html, clicks_if_in_view("#m", "#e")) == sent


SEARCHED = """<input type=search id=q oninput="draw(NAMES)" onchange="setTimeout(draw, 200, LATER)">
<button id=f onclick="post('flag', [...document.querySelectorAll(':checked')].map(e => e.value))">
Flag</button><table><thead><tr><th>Choose<th>Name<tbody id=rows></table><script>
const NAMES = ['Ada Park', 'Ed Ray', 'Ed Lind'], LATER = %s;
function draw(names) {
  rows.innerHTML = names.filter(name => name.includes(q.value))
    .map(name => `<tr><td><input type=checkbox value="${name}"><td>${name}`).join('');
}
draw(NAMES)</script>"""


@pytest.mark.parametrize(
    ("mistake", "later", "flagged"),
    [
        (None, ["Ed Ray", "Ed Lind"], []),
        ("too early", ["Ed Lind", "Ed Ray"], ["Ed Ray"]),
        ("too early", ["Ed Lind"], []),
    ],
)
def test_a_tick_outlasts_the_redrawing_that_leaving_a_search_sets_off(run, mistake, later, flagged):
    def agent(episode):
        episode.act({"kind": "fill", "text": "Ed", **centre(episode, "#q")})
        click(episode, "[value='Ed Ray']")
        episode.act({"kind": "wait", "seconds": 0.3})
        click(episode, "#f")

    assert run(mistake, SEARCHED % later, agent) == [("flag", flagged)]


@pytest.mark.parametrize(("mistake", "sent"), [(None, []), ("out of view", [("save", {})])])
def test_the_control_for_the_next_step_is_brought_into_view(run, mistake, sent):
    assert run(mistake, BUTTONS, clicks_if_in_view("#s"), steps=["Click Save"]) == sent
