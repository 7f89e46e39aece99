"""The review page as a person meets it."""

import pytest
from playwright.sync_api import expect

from evoskill import Library, Task
from evoskill.model.skill import Parameter
from evoskill.runtime.lifecycle.feedback import enabling_request
from tests.cli.records import DIAGNOSIS, HOSTILE, a_request, a_run, a_skill
from tests.curation.samples import PROOF, supplier

MARKUP = "\"'><img src=x class=forged><script>document.title='forged'</script>{{7*7}}"
FORM = """<h1>Suppliers</h1><label>Name <input id=n style="position:absolute;left:100px;top:80px"></label>
<button style="position:absolute;left:600px;top:300px" onclick="send('import')">Import</button>
<button style="position:absolute;left:800px;top:300px" onclick="send('add')">Add</button>
<script>const send = what => fetch('/' + what, {method: 'POST', body: JSON.stringify({name: n.value})})</script>"""


@pytest.fixture
def complaints(page):
    """Among them, whatever the Content-Security-Policy refused and whatever was not found."""
    said = []
    page.on("console", lambda message: said.append(message.text))
    page.on("pageerror", lambda error: said.append(error))
    return said


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library", encoder="lexical", patience=1) as opened:
        yield opened


def press(page, name):
    """By keyboard alone."""
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent").strip() == name:
            return page.keyboard.press("Enter")
    pytest.fail(f"Tab never reached {name}")


def test_every_page_keeps_recorded_text_as_text_and_fits_a_phone(ui, store, page, complaints):
    text = f"{MARKUP} {HOSTILE} {'W' * 200}"
    run = a_run(store, text, label=text, status="failed", diagnosis=DIAGNOSIS, reason=text)
    task = "Add {name} " + text
    a_skill(store, task=task, parameters=[Parameter(name="name", example=text)])
    stored = a_skill(store, "suspect", task=task, label=text, reason=text, pitfalls=[text])
    for task in ("Add the supplier {name}", "Create the supplier {name}"):
        store.skills.add(supplier(task, pitfalls=[task + text]), PROOF, "active")
    asked = map(store.approvals.queue, (a_request(text), enabling_request(stored, text)))
    paths = [
        "", "runs", f"runs/{run.id}", "skills", f"skills/{stored.id}", f"skills/{stored.id}/diff",
        "review", *(f"review/{id_}" for id_ in asked), "duplicates",
    ]  # fmt: skip
    page.set_viewport_size({"width": 360, "height": 700})
    fetched, grounds = [], set()
    page.on("request", lambda request: fetched.append(request.url))
    for path in paths:
        page.goto(ui.url + path)
        shown = page.text_content("main")
        assert "<img src=x class=forged>" in shown, path
        assert not {"\u202e", "\x1b"} & set(shown), path
        assert page.locator(".forged").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        grounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(grounds) == 2
    assert all(url.startswith(ui.url) for url in fetched)
    assert complaints == []


def test_a_real_failure_and_the_skill_that_came_of_it(library, serve, start, page, tmp_path):
    site = serve({"/": FORM})
    button = [620]

    def agent(episode):
        episode.act({"kind": "click", "x": 120, "y": 90, "intent": "Name"})
        episode.act({"kind": "type", "text": episode.task.params["name"]})
        episode.act({"kind": "click", "x": button[0], "y": 310, "intent": "Add"})

    def task(name):
        return Task(f"Add the supplier {name}", url=site.url, params={"name": name})

    wrapped = library.wrap(agent, check=lambda *_: button[0] == 820)
    failed = wrapped.run(task("Ada Park"), page=page)
    button[0] = 820
    wrapped.run(task("Bo Lind"), page=page)
    library.learn(approve=lambda _: True)

    ui = start(library=str(tmp_path / "library"))
    page.goto(f"{ui.url}runs/{failed.run_id}")
    expect(page.locator(".why")).to_contain_text('it meant "Add" and hit button "Import"')
    expect(page.locator(".strip .blamed [aria-current]")).to_contain_text('click button "Import"')
    shot, mark = (
        page.locator(f".screens {part}").first.bounding_box() for part in ("image", ".click")
    )
    scale = 1280 / shot["width"]
    assert (mark["x"] + mark["width"] / 2 - shot["x"]) * scale == pytest.approx(620, abs=2)
    assert (mark["y"] + mark["height"] / 2 - shot["y"]) * scale == pytest.approx(310, abs=2)
    with page.expect_navigation():
        page.keyboard.press("ArrowLeft")
    expect(page.locator(".stage h2")).to_contain_text("Ada Park")

    (stored,) = library._store.skills.select(kind="composite")
    page.goto(f"{ui.url}skills/{stored.id}")
    crop = page.locator(".steps li", has_text='button "Add"').locator(".crop")
    assert float(crop.locator(".target").get_attribute("x")) == pytest.approx(800, abs=5)
    assert (
        page.request.get(ui.origin + crop.locator("image").get_attribute("href")).body()[:2]
        == b"\xff\xd8"
    )


def test_the_queue_is_worked_by_keyboard(ui, store, page, complaints):
    first, stored = a_skill(store), a_skill(store, "suspect", label="Save it")
    store.approvals.queue(a_request())
    asked = store.approvals.queue(enabling_request(stored, "it failed twice"))
    page.goto(ui.url + "review")
    for name in ('Click button "Delete"', "Approve once"):
        with page.expect_navigation():
            press(page, name)
    expect(page.get_by_role("status")).to_contain_text("Approved once")
    assert store.approvals.use(a_request())

    page.goto(f"{ui.url}review/{asked}")
    for name in ("Roll back to version 1…", "Roll back to version 1"):
        with page.expect_navigation():
            press(page, name)
    assert store.skills.get(stored.id) == first
    assert store.approvals.listing("waiting") == []

    press(page, "Retire…")
    page.keyboard.press("Tab")
    page.keyboard.type("不用了 & done")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert store.skills.get(stored.id).reason == "a person retired it: 不用了 & done"
    assert complaints == []


def test_another_local_page_gets_nothing_even_with_the_address(ui, store, page, serve):
    run = a_run(store)
    store.runs.save_screenshot(run.id, 0, page.screenshot(type="jpeg"))
    picture = f"{ui.url}runs/{run.id}/screens/1"
    loads = """url => { const i = new Image(); i.src = url;
        return i.decode().then(() => true, () => false) }"""
    page.goto(ui.url)
    assert page.evaluate(loads, picture)
    page.goto(serve({"/": f'<iframe src="{ui.url}runs"></iframe>'}).url)
    assert not page.evaluate(loads, picture)
    assert not page.evaluate("url => fetch(url).then(() => true, () => false)", picture)
    assert "Ada Park" not in page.frames[1].content()
