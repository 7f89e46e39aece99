"""Workflows of learned skills, in a real browser."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from evoskill import EvoskillError, Library, Workflow
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.workflows.definition import Definition
from evoskill.workflows.tasks import TaskMaker
from tests.support.teaching import Lesson, idle, scripted, yes

FORM = "<label>Name <input id=n></label><button onclick=\"post('{}', {{name: $('#n').value}})\">{}</button>"
PAGES = {
    "/": "<h1>New supplier</h1>" + FORM.format("add", "Save"),
    "/owner": "<h1>Account</h1><table><tr><th>Owner<th>Since<tr><td>Di Fox<td>May</table>",
}
ADD = {"skill": "add-supplier", "with": {"name": "{row}"}}


def enter(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_role("button").click()


@pytest.fixture
def adding(lesson):
    return lesson("Add the supplier {name}", PAGES).teach(enter, name="Ada Park")


def each(*rows, step=ADD, **more):
    return {"name": "onboard", "steps": [{"each": list(rows), "steps": [step]}], **more}


def names(site):
    return [data["name"] for _, data in site.writes]


def test_an_output_feeds_the_next_skill_and_a_new_version_is_followed(adding, library, page):
    def reader(episode):
        cell = next(e for e in episode.observe().elements if e.name == "Di Fox")
        episode.act({"kind": "read", "ref": cell.ref, "name": "owner"})

    site = adding.site
    read = {"id": "account", "task": "Read the owner", "url": "/owner", "expect": {"text": "Owner"}}
    add = {"skill": "add-supplier", "with": {"name": "{account.owner} & Co"}}
    flow = Workflow({"name": "chain", "url": site.url, "steps": [read, add]})
    result = flow.run(library.wrap(reader), page=page)
    assert (result.status, names(site)) == ("success", ["Di Fox & Co"])
    assert library._store.runs.get(result.steps[1].run_id).agent_calls == 0

    site.pages = PAGES | {"/": "<h1>Vendor</h1>" + FORM.format("create", "Create")}
    assert Lesson(library, page, site, adding.text).teach(enter, name="Bo Lind").stored.version == 2
    assert flow.run(library.wrap(reader), page=page).status == "success"
    assert site.writes == [("create", {"name": "Di Fox & Co"})]


def test_an_unknown_write_is_never_repeated(adding, library, page):
    site, agent = adding.site, library.wrap(idle, approve=yes)
    site.on_post = lambda path, data: data["name"] == "Bo" and (500, {}, "Oops")
    flow = Workflow(each("Al", "Bo", "Cy"))
    stopped = flow.run(agent, page=page)
    assert flow.resume(agent, stopped.id, page=page).status == stopped.status == "unknown"
    library._mark(stopped.steps[1].run_id, True, None, None)
    assert flow.resume(agent, stopped.id, page=page).status == "success"
    assert (names(site), site.requests.count("POST /api/add")) == (["Al", "Cy"], 3)


def test_a_step_that_waited_for_approval_is_tried_again(adding, tmp_path, page):
    flow = Workflow(each("Al"))
    with Library(tmp_path / "library", irreversible_writes=["POST /api/add"]) as library:
        stopped = flow.run(library.wrap(None), page=page)
        assert (stopped.status, adding.site.writes) == ("needs_approval", [])
        assert (
            flow.resume(library.wrap(None, approve=yes), stopped.id, page=page).status == "success"
        )
    assert names(adding.site) == ["Al"]


def test_the_agent_takes_over_and_its_word_is_no_proof(adding, library, page):
    library._store.skills.set_state(adding.stored.id, "retired")
    flow = Workflow(each("Al", "Bo"))
    stopped = flow.run(library.wrap(None, check=lambda task, page: True), page=page)
    assert (stopped.status, "there is no agent" in stopped.reason) == ("failed", True)
    agent = library.wrap(scripted(enter))
    for _ in range(2):
        assert flow.resume(agent, stopped.id, page=page).status == "unverified"
    assert names(adding.site) == ["Al"]


def test_values_stay_values(adding, library, page):
    agent, site = library.wrap(idle), adding.site
    with pytest.raises(EvoskillError, match="no parameter 'who'; it has name"):
        Workflow(each("Al", step=ADD | {"with": {"who": "{row}"}})).run(agent, page=page)
    assert "{name} is empty" in Workflow(each(" ")).run(agent, page=page).reason
    visit = {"task": "Open {row}", "url": "{row}", "expect": {"text": "Not found"}}
    Workflow(each("//other/../x?y", step=visit, url=site.url, name="b")).run(agent, page=page)
    assert site.requests[0] == "GET /%2F%2Fother%2F..%2Fx%3Fy"


@pytest.mark.long
def test_the_example(serve, monkeypatch):
    monkeypatch.setenv("EVOSKILL_ENCODER", "lexical")
    site, example = serve(PAGES), Path(__file__).parents[2] / "examples/workflow.py"
    done = subprocess.run([sys.executable, example, site.url], capture_output=True, text=True)
    assert "success" in done.stdout, done.stderr
    assert names(site) == ["Acme Tools", "Birch Paper", "Dune Glass"]


def test_a_list_is_worded_as_the_skill_words_it(library):
    tags = Parameter(name="tags", example="a, b", separator=",")
    loop = SkillStep(kind="press", value="{item}", each="tags", scene=Scene(path="/"))
    skill = Skill(kind="composite", origin="http://shop.test", task="Tag {tags}", parameters=[tags], steps=[loop])  # fmt: skip
    name = library._store.skills.add(skill, Evidence(basis="sandbox"), "active").name
    definition = Definition(inputs=["x"], steps=[{"skill": name, "with": {"tags": "{x}"}}])
    make = partial(TaskMaker(definition, library._store, {}).task, definition.steps[0])
    task = make({"x": ["red", 7]})
    assert (task.text, task.url, task.params) == (
        "Tag red, 7",
        "http://shop.test/",
        {"tags": ["red", "7"]},
    )
    with pytest.raises(EvoskillError, match="told apart"):
        make({"x": ["Park, Ada"]})
