"""Mends made on the page, and what each mended skill then does to a real application."""

import pytest
from playwright.sync_api import expect

from evoskill import Library
from evoskill.model.evidence import Evidence
from evoskill.model.target import Scene
from tests.cli.records import HOSTILE, a_run, a_skill
from tests.curation.samples import PROOF, supplier

FORM = """<h1>{heading}</h1>{before}<label>Name <input id=n></label><label>City <input id=c></label>
<button onclick="post('add', {{name: n.value, city: c.value}})">Save</button>"""
TOUR = "<button onclick='this.remove()'>Show the form</button>"


@pytest.fixture
def library():
    """The one that `ui` serves."""
    with Library(encoder="lexical", patience=1) as opened:
        yield opened


@pytest.fixture
def person(browser):
    """A tab on the review page, which may never complain, as of its Content-Security-Policy."""
    with browser.new_context() as context:
        tab, complaints = context.new_page(), []
        tab.on("console", lambda message: complaints.append(message.text))
        yield tab
    assert complaints == []


def follow(tab, name):
    tab.get_by_role("link", name=name).first.click()


def keep(tab):
    tab.get_by_role("button", name="Keep this mend").click()
    expect(tab.get_by_text("further mends build on it")).to_be_visible()


def put_in_service(store):
    """As the gate would, so that what is judged is the mend alone."""
    [waiting] = store.skills.waiting()
    store.skills.add(waiting.skill, Evidence(basis="sandbox"), "active", into=waiting.id)


def add(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("City").fill("Oslo")
    page.get_by_role("button", name="Save").click()


def test_three_mends_in_a_row_bring_a_stopped_skill_back(ui, store, lesson, person):
    taught = lesson("Add the supplier {name}", FORM.format(heading="New supplier", before=TOUR))
    taught.teach(lambda page, name: (page.click("button"), add(page, name)), name="Ada Park")
    taught.site.pages["/"] = FORM.format(heading="Create a vendor", before="")
    assert taught.replay(None, name="Bo Lind").status == "failed"

    person.goto(f"{ui.url}skills/{taught.stored.id}")
    follow(person, "Mend…")
    expect(person.locator(".stop")).to_contain_text("It stopped at step 1")
    expect(person.locator(".marked")).to_contain_text("Show the form")
    follow(person.locator(".stop"), "Make it optional")
    assert store.skills.waiting() == []
    keep(person)
    expect(person.locator(".stop")).to_contain_text("changed since")
    follow(person.locator(".stop"), "Drop the condition that a heading")
    follow(person, "Everywhere")
    keep(person)
    follow(person, 'Make "Oslo" a parameter')
    person.get_by_label("The parameter's name").fill("name")
    expect(person.get_by_role("button", name="Keep this mend")).to_have_count(0)
    person.keyboard.press("Enter")
    expect(person.get_by_role("alert")).to_contain_text("is taken")
    person.get_by_label("The parameter's name").fill("town")
    person.get_by_label("The task's wording").fill("Add the supplier {name} in {town}")
    person.keyboard.press("Enter")
    keep(person)

    assert store.skills.get(taught.stored.id).version == 1
    put_in_service(store)
    taught.text = "Add the supplier {name} in {town}"
    result = taught.replay(None, name="Bo Lind", town="Rome")
    assert result.status == "success", result.reason
    assert taught.site.writes == [("add", {"name": "Bo Lind", "city": "Rome"})]

    taught.site.pages["/"] = taught.site.pages["/"].replace("c.value", "'Oslo'")
    assert taught.replay(None, name="Cy Dunn", town="Rome").status == "failed"
    assert taught.site.writes == []


def listing(*labels):
    rows = "".join(
        f"<tr><td>{name}<td>"
        + "".join(
            f"""<button onclick="post('{verb}', {{id: {i}}})">{text}</button>"""
            for verb, text in labels
        )
        for i, name in enumerate(("Ada Park", "Bo Lind", "Cy Dunn"))
    )
    return f"<h1>People</h1><table><tr><th>Name<th>Actions{rows}</table>"


def test_a_target_picked_on_the_screenshot_follows_the_task_s_record(ui, store, lesson, person):
    taught = lesson("Star {name}", listing(("star", "Star")))
    taught.teach(
        lambda page, name: page.locator("tr", has_text=name).get_by_role("button").click(),
        name="Ada Park",
    )
    taught.site.pages["/"] = listing(("mute", "Mute"), ("star", "Favourite"))
    assert taught.replay(None, name="Bo Lind").status == "failed"

    person.goto(f"{ui.url}skills/{taught.stored.id}/mend")
    follow(person.locator(".stop"), "Pick another target")
    follow(person, "Where it was learned")
    expect(person.locator(".picker .target")).to_have_count(1)
    follow(person, "Where it stopped")
    expect(person.locator("figcaption")).to_contain_text("A screenshot from Star Bo Lind")
    on_picture = person.locator(".picker").get_by_role
    on_picture("link", name='Button "Favourite" in the row of "Ada Park').click()
    expect(person.get_by_role("alert")).to_contain_text('belongs to "Bo Lind"')
    follow(person, "Pick again")
    on_picture("link", name='Button "Mute" in the row of "Bo Lind').focus()
    person.keyboard.press("Tab")
    person.keyboard.press("Enter")
    keep(person)

    put_in_service(store)
    assert taught.replay(None, name="Cy Dunn").status == "success"
    assert taught.site.writes == [("star", {"id": 2})]


WIZARD = """<h1>New supplier</h1><label>Name <input id=n></label>
<button onclick="{next}; s.hidden = false">Next</button>
<button id=s hidden onclick="post('add', {{name: n.value}})">Save</button>"""
ASK = "fetch('/{}', {{method: 'POST', body: JSON.stringify({{text: n.value}})}})"


def test_a_request_that_is_called_a_read_may_come_or_not(ui, store, lesson, person):
    def script(page, name):
        page.get_by_label("Name").fill(name)
        with page.expect_response("**/twins"):
            page.get_by_role("button", name="Next").click()
        page.get_by_role("button", name="Save").click()

    taught = lesson("Add the supplier {name}", WIZARD.format(next=ASK.format("twins")))
    taught.teach(script, name="Ada Park")
    assert [write.path for write in taught.stored.skill.writes] == ["/twins", "/api/add"]
    taught.site.pages["/"] = WIZARD.format(next=ASK.format("namesakes"))
    assert taught.replay(None, name="Bo Lind").status == "failed"
    assert "POST /namesakes" not in taught.site.requests

    person.goto(f"{ui.url}skills/{taught.stored.id}/mend")
    expect(person.get_by_role("link", name="Call POST /api/add a read")).to_have_count(0)
    for path in ("/twins", "/namesakes"):
        follow(person.locator(".stop"), f"Call POST {path} a read")
        keep(person)

    put_in_service(store)
    assert taught.replay(None, name="Bo Lind").status == "success"
    assert "POST /namesakes" in taught.site.requests
    assert taught.site.writes == [("add", {"name": "Bo Lind"})]


def test_dropping_the_last_proof_does_not_make_a_lost_write_a_success(ui, store, lesson, person):
    form = "<h1>Periods</h1><form method=post><button>Lock</button></form>"
    taught = lesson("Lock {name}", form)
    taught.site.on_post = lambda path, data: (200, {}, f"{form}<p>March 2027 is locked.</p>")
    taught.teach(lambda page, name: page.click("button"), name="March 2027")
    assert taught.stored.skill.visible_proof

    person.goto(f"{ui.url}skills/{taught.stored.id}/mend")
    follow(person.locator("section:last-child"), "Drop the condition that the screen says")
    expect(person.get_by_text("last proof of success")).to_be_visible()
    keep(person)

    put_in_service(store)
    taught.site.on_post = lambda path, data: (200, {}, form)
    assert taught.replay(None, name="March 2027").status == "unverified"
    assert "POST /" in taught.site.requests


def test_a_mend_is_kept_once_and_only_as_it_was_seen(ui, store, start):
    stored = store.skills.add(supplier(), PROOF, "active")
    address = f"skills/{stored.id}/mend"
    form = ui.form(f"{address}/optional?at=2")
    assert ui.post(f"{address}/optional", form | {"token": "x"}).status_code == 403
    assert ui.post(f"{address}/optional", form | {"at": "3"}).status_code == 409
    assert ui.post(f"{address}/optional", form | {"at": "9"}).status_code == 404
    frozen = start(frozen=True)
    assert "Keep this mend" not in frozen.text(f"{address}/optional?at=2")
    assert store.skills.waiting() == []
    assert ui.post(f"{address}/optional", form).status_code == 303
    ui.post(f"{address}/optional", form)
    ui.post(f"{address}/optional", form | {"at": "1"})
    [waiting] = store.skills.waiting()
    assert (waiting.version, [s.optional for s in waiting.skill.steps]) == (2, [0, 0, 1, 0])
    for bad in (
        "condition?at=x",
        "read?at=1",
        "target?at=0&pick=1",
        "pick?step=9",
        "optional?at=-1",
    ):
        assert ui.get(f"{address}/{bad}").status_code == 404, bad
    assert "No run shows this step" in ui.text(f"{address}/pick?step=1")


def test_a_skill_in_any_state_can_be_mended(ui, store):
    for state in ("rejected", "suspect", "retired", "trial", "pending", "candidate"):
        stored = store.skills.add(supplier(f"Add {{name}} as {state}"), PROOF, state)
        address = f"skills/{stored.id}/mend"
        assert f'/{address}"' in ui.get(f"skills/{stored.id}").text, state
        form = ui.form(f"{address}/condition?at=step.0.path")
        assert ui.post(f"{address}/condition", form).status_code == 303, state
        assert store.skills.waiting(stored.id)[0].skill.steps[0].scene.path is None, state
        assert "Version 2 waits to be validated" in ui.text(address), state


def test_a_stop_of_a_version_with_other_steps_marks_none(ui, store):
    stored = store.skills.add(supplier(), PROOF, "active")
    a_run(store, stopped_skill=stored.id, stopped_step=3, skill_stop="It saw no Save.")
    assert "It stopped at step 4 It saw no Save." in ui.text(f"skills/{stored.id}/mend")
    store.skills.add(supplier(steps=stored.skill.steps[2:]), None, "candidate", into=stored.id)
    assert "It stopped changed since It saw no Save." in ui.text(f"skills/{stored.id}/mend")


def test_recorded_text_stays_text_and_the_pages_fit_a_phone(ui, store, person):
    text = f"\"'><img src=x class=forged> {HOSTILE} {'W' * 200}"
    run = a_run(store, text, label=text)
    stored = a_skill(store, label=text, source_run=run.id, postcondition=Scene(says=[text]))
    a_run(store, text, label=text, stopped_skill=stored.id, stopped_step=1, skill_stop=text)
    person.set_viewport_size({"width": 360, "height": 700})
    for path in ("", "/pick?step=2", "/condition?at=end.says.0"):
        person.goto(f"{ui.url}skills/{stored.id}/mend{path}")
        assert "<img src=x class=forged>" in person.text_content("main"), path
        assert person.locator(".forged").count() == 0, path
        assert person.evaluate("document.documentElement.scrollWidth") <= 360, path
