"""Skills by name, and what the page tools spare a model."""

from functools import partial
from pathlib import Path
from threading import Event

import pytest

from evoskill import Sandbox, Task
from evoskill.runtime.lifecycle import verdicts
from tests.agents.outside.mcp_model import served
from tests.support.suppliers import PAGES, TEXT, add_supplier, added

BOLT = {"name": "Bolt", "region": "Asia", "limit": 20}


@pytest.fixture
def taught(lesson):
    pages = PAGES | {"/help": "<h1>Help</h1>"}
    return lesson(TEXT, pages).teach(add_supplier, name="Acme", region="Europe", limit=500)


def test_a_listed_skill_runs_in_one_call(library, taught):
    site = taught.site
    with served(library) as model:
        (skill,) = model.data("find_skills", query="new supplier")["skills"]
        assert skill["runnable"] and '"enum": ["Africa", "Europe", "Asia"]' in model.heard
        assert skill["input_schema"]["properties"]["limit"]["type"] == "number"
        assert model.data("find_skills", query="What is the weather like")["skills"] == []
        run = partial(model, "run_skill", name=skill["name"], fails=True)
        assert "is one of" in run(values=BOLT | {"region": "Mars"})
        assert "is a number" in run(values=BOLT | {"limit": "many"})
        assert "needs a value" in run(values={"name": "Bolt"})
        assert "works on" in run(values=BOLT, url="http://127.0.0.1:1/")
        assert "http or https" in run(values=BOLT, url=Path.cwd().as_uri())
        assert site.requests == []

        told = []

        async def progress(done, total, message):
            told.append(message)

        arguments = {"name": skill["name"], "values": BOLT, "request_id": "T-1"}
        call = partial(model.client.call_tool, "run_skill", arguments, progress_callback=progress)
        first = model.portal.call(call).structured_content
        assert (first["status"], first["safe_to_retry"]) == ("success", False)
        assert any("Bolt" in message for message in told)
        again = model.data("run_skill", **arguments)
        assert (again["run_id"], again["repeated"]) == (first["run_id"], True)
        task = {"text": TEXT.format(**BOLT), "url": site.url, "request_id": "T-2"}
        assert [model.data("start_task", **task)["repeated"] for _ in "12"] == [False, True]
        assert site.writes == [added("Bolt")] * 2

        library._store.skills.retire(taught.stored.id, "It is not wanted.")
        assert "not in service" in run(values=BOLT)


def test_a_task_in_other_words_takes_two_calls_and_once_judged_one(library, taught):
    site, name = taught.site, taught.stored.name
    wording = "Our new supplier {} is from Asia, and may bill 20".format
    with served(library) as model:
        assert f"- {name}(" in model("start_task", text=wording("Bolt"), url=site.url)
        ended = model.data("run_skill", name=name, values=BOLT, finish=True)
        assert (ended["status"], ended["open"]) == ("unverified", False)
        assert "postconditions hold" in ended["reason"]
        verdicts.mark(library._store, ended["run_id"], True, None, None)
        assert model.data("start_task", text=wording("Cog"), url=site.url)["status"] == "success"

        for text, is_named in (("Dyna will now deliver to Asia", True), ("Tidy up", False)):
            assert (name in model("start_task", text=text, url=site.url)) == is_named
            model("finish", success=False)
        assert name not in model("start_task", text="Read chapter 2", url=site.url + "help")
        site.on_post = lambda path, data: (422, {}, "No")
        assert "still open" in model("run_skill", name=name, values=BOLT, finish=True)
        assert model.data("finish", success=True)["code"] == "write_refused"
    assert site.writes == [added("Bolt"), added("Cog")]


def test_a_skill_uploads_only_from_the_folder(library, lesson):
    for name in ("shared/a.txt", "shared/b.txt", "private.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("text")
    private = Path("private.txt").resolve()
    Path("shared/link.txt").symlink_to(private)
    html = """<h1>Files</h1><label>File <input type=file id=f></label>
        <button onclick="post('file', {name: $('#f').files[0].name})">Attach</button>"""

    def attach(episode):
        field, button = (e.ref for e in episode.observe().elements if e.is_control)
        episode.act({"kind": "upload", "ref": field, "files": [episode.task.params["file"]]})
        episode.act({"kind": "click", "ref": button})

    example = str(Path("shared/a.txt").resolve())
    taught = lesson("Attach the file {file}", html).teach_by(attach, file=example)
    site, name = taught.site, taught.stored.name
    with served(library) as model:
        assert not model.data("find_skills")["skills"][0]["runnable"]
    uploaded = []
    site.on_post = lambda path, data: uploaded.append(data["name"])
    sandbox = Sandbox(
        reset=site.reset, check=lambda task, page: bool(site.writes), base_url=site.url
    )
    with served(library, uploads=Path("shared"), sandbox=sandbox) as model:
        for outside in (str(private), "link.txt"):
            said = model("run_skill", name=name, values={"file": outside}, fails=True)
            assert "Only files in" in said
        assert "Only files in" in model(
            "start_task", text=f"Attach the file {private}", url=site.url
        )
        model("start_task", text="Look around", url=site.url)
        said = model("run_skill", name=name, values={"file": "../private.txt"}, fails=True)
        assert "Only files in" in said
        model("finish", success=False)
        assert model.data("run_skill", name=name, values={"file": "b.txt"})["status"] == "success"
        model.learn()
    assert "b.txt" in uploaded and "private.txt" not in uploaded


def test_learning_does_not_block_a_task(library, serve):
    site, learning, go_on = serve(PAGES), Event(), Event()

    def reset():
        learning.set()
        go_on.wait(60)
        raise OSError("The sandbox is down.")

    tasks = [Task("Look around", site.url)]
    with served(library, sandbox=Sandbox(reset=reset, check=lambda *_: True, tasks=tasks)) as model:
        model("start_task", text="Look around", url=site.url)
        model.act("fill", "Name", text="Acme")
        model("finish", success=True)
        proposing = model.begin("propose_skill")
        try:
            assert learning.wait(60)
            model("start_task", text="Add one", url=site.url)
            model.act("click", "Save")
            assert len(site.writes) == 1 and not proposing.done()
        finally:
            go_on.set()
        proposing.result(60)


def test_the_page_tools(library, serve):
    rows = "".join(f"<tr><td>Item {n}<td><button>Edit</button>" for n in range(20))
    html = f"""<div id=app></div><template id=t><h1>Stock</h1><table><tr><th>Name<th>Do{rows}</table>
        <button onclick="$('dialog').showModal()">New</button><dialog aria-label="New item">
        <label>Name <input id=n></label><label>City <select id=c><option>Oslo<option>Lima</select>
        </label><label><input type=checkbox id=u> Urgent</label><button onclick="save()">Save</button>
        </dialog></template><script>
        setTimeout(() => $('#app').append($('#t').content), 900);
        const save = () => {{
            post('add', [$('#n').value, $('#c').value, $('#u').checked]);
            $('dialog').close();
            setTimeout(() => $('h1').textContent = 'Stock is indexed', 1200);
        }}</script>"""
    site = serve({"/": html})
    with served(library) as model:
        assert "Item 19" in model("start_task", text="Add an item", url=site.url)
        opened = model.act("click", "New")
        assert "A dialog is open" in opened and "Item 1" not in opened
        name, city, urgent = (str(model.number(label)) for label in ("Name", "City", "Urgent"))
        said = model("act", kind="fill", fields={name: "Ada", urgent: "yes"}, fails=True)
        assert "true or false" in said
        assert "Not filled" in model("act", kind="fill", fields={city: "Rome", name: "Ada"})
        model("act", kind="fill", fields={name: "Ada", city: "Lima", urgent: True})
        assert "Item 1" not in model.act("click", "Save")
        assert model("act", kind="wait", text="is indexed").startswith("done")
        assert model("act", kind="wait", text="Never", seconds=0.2).startswith("refused")
        orders = [{"Order": str(n), "Total": "9.50"} for n in range(200)]
        ended = model.data("finish", success=True, outputs={"orders": orders, "ids": [1, 2]})
        assert ended["outputs"] == {"orders": orders, "ids": ["1", "2"]}
        assert '"Order": "199"' in model.heard
    assert site.writes == [("add", ["Ada", "Lima", True])]
