"""Learning on a live system: no sandbox, and not one request to the server."""

import pytest

from evoskill import Library
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.rules import check_rules
from tests.support.teaching import click, idle, scripted, yes

FORM = """<h1>New</h1><label>Name <input id=n></label>
<button id=draft onclick="post('draft', {name: $('#n').value})">Keep</button>
<button id=save onclick="post('save', {name: $('#n').value})">Save</button>"""


def presses(button):
    def agent(episode):
        click(episode, "#n", intent="Name")
        episode.act({"kind": "type", "text": episode.task.params["name"]})
        click(episode, button, intent="store it")

    return agent


def learn(taught, **options):
    taught.site.reset()
    report = taught.library.learn(**options)
    assert taught.site.requests == []
    return report


def test_a_marked_run_becomes_a_skill_with_weaker_evidence_that_grows(lesson):
    rows = "".join(
        f"<tr><td><a href=/p/{i}>{name}</a>" for i, name in enumerate(["Ada Park", "Bo Lind"])
    )
    pages = {f"/p/{i}": f"<h1>{n}</h1><form method=post><input type=hidden name=who value='{n}'><button>Save</button></form>"
             for i, n in enumerate(["Ada Park", "Bo Lind"])}  # fmt: skip
    taught, posted = lesson("Confirm {name}", pages | {"/": f"<table>{rows}</table>"}), []
    taught.site.on_post = lambda path, data: posted.append(data) or (302, {"Location": "/"}, "")

    def script(page, name):
        page.get_by_role("link", name=name).click()
        page.get_by_role("button").click()

    taught.replay(scripted(script), name="Ada Park").mark(True)
    [outcome] = learn(taught).skills
    assert (outcome.state, outcome.evidence) == ("active", "2/2 in the recording (weaker)")
    skills = taught.library._store.skills
    before = skills.get(outcome.id)
    assert [t.variation for t in before.evidence.trials][:2] == ["", "other values"]
    assert taught.replay(name="Bo Lind").status == "success"
    assert posted == [{"who": "Ada Park"}, {"who": "Bo Lind"}]
    assert skills.get(outcome.id).confidence > before.confidence


def test_expect_is_a_verdict(lesson):
    taught = lesson("Add {name}", FORM, expect={"text": "Saved.", "fields": {"Name": "Ada Park"}})
    assert taught.replay(presses("#save"), name="Bo Lind").status == "failed"
    assert taught.replay(presses("#save"), name="Ada Park").status == "success"
    assert [skill.kind for skill in learn(taught).admitted] == ["composite"]


def test_every_run_that_taught_nothing_says_why_and_what_would_help(lesson, tmp_path):
    taught = lesson("Add {name}", FORM)
    unjudged = taught.replay(presses("#save"), name="Ada Park")
    failed = taught.replay(presses("#draft"), name="Bo Lind")
    failed.mark(False)
    notes = {note.run_id: note for note in learn(taught).notes}
    assert "runs mark" in notes[unjudged.run_id].remedy
    assert "no passing run" in notes[failed.run_id].why
    with Library(tmp_path / "unrecorded", recordings=False) as taught.library:
        taught.replay(presses("#save"), name="Ada Park").mark(True)
        [untested] = learn(taught).skills
        assert untested.state == "trial" and "recordings are off" in untested.reason
    assert not (tmp_path / "unrecorded/recordings").exists()


def test_a_failure_teaches_by_contrast_with_a_later_pass(lesson):
    taught = lesson("Add {name}", FORM)
    taught.replay(presses("#draft"), name="Ada Park").mark(False)
    learn(taught)
    taught.replay(presses("#save"), name="Bo Lind").mark(True)
    assert [(s.kind, s.state) for s in learn(taught).skills] == [
        ("atomic", "active"),
        ("composite", "active"),
    ]
    taught.text = "Enrol {name}"
    taught.replay(presses("#draft"), name="Cy Dunn")
    assert taught.site.writes == [("save", {"name": "Cy Dunn"})]


def test_a_correction_goes_on_trial_with_each_write_confirmed(lesson):
    taught, asked = lesson("Add {name}", FORM), []
    taught.replay(presses("#draft"), name="Ada Park").mark(False, step=3, instead="Save")
    [trial] = learn(taught).skills
    assert trial.state == "trial"

    refused = taught.replay(presses("#draft"), {"approve": lambda request: False}, name="Bo Lind")
    assert (refused.status, taught.site.writes) == ("needs_approval", [])
    result = taught.replay(
        presses("#draft"), {"approve": lambda r: not asked.append(r)}, name="Bo Lind"
    )
    assert taught.site.writes == [("save", {"name": "Bo Lind"})]
    assert [request.values["name"] for request in asked] == ["Bo Lind"]

    result.mark(True)
    learn(taught, approve=yes)
    assert taught.library._store.skills.get(trial.id).state == "active"
    taught.text = "Enrol {name}"
    taught.replay(presses("#draft"), {}, name="Cy Dunn")
    assert taught.site.writes == [("save", {"name": "Cy Dunn"})]


def test_a_trial_that_fails_is_rejected(lesson):
    taught = lesson("Add {name}", FORM)
    taught.replay(presses("#draft"), name="Ada Park").mark(False, step=3, instead="Save")
    [trial] = learn(taught).skills
    taught.replay(presses("#draft"), name="Bo Lind").mark(False)
    assert taught.library._store.skills.get(trial.id).state == "rejected"


def test_a_write_that_the_steps_do_not_explain_is_rejected(lesson):
    def script(page, name):
        page.get_by_label("Name").fill(name)
        page.evaluate("post('extra', {flag: 1})")
        page.click("#save")

    taught = lesson("Add {name}", FORM)
    taught.replay(scripted(script), name="Ada Park").mark(True)
    assert learn(taught).admitted == []


def test_a_value_entered_twice_waits_for_a_second_run(lesson):
    html = """<label>Count <input id=a></label><label>Floor <input id=b></label>
    <button onclick="post('save', {count: $('#a').value, floor: $('#b').value})">Save</button>"""

    def script(page, count):
        page.fill("#a", count)
        page.fill("#b", "2")
        page.get_by_role("button").click()

    taught = lesson("Get {count} chairs", html)
    taught.replay(scripted(script), count="2").mark(True)
    assert "another value" in learn(taught).notes[0].remedy
    taught.replay(scripted(script), count="3").mark(True)
    learn(taught)
    taught.replay(idle, count="8")
    assert taught.site.writes == [("save", {"count": "8", "floor": "2"})]


@pytest.mark.parametrize(
    ("extra", "implying", "said"),
    [
        (
            "<label><input type=checkbox id=x> Notify the customer</label>",
            "Add {name} and notify them",
            "messages",
        ),
        ("<a id=x href=/file download>Copy</a>", "Add {name} and download a copy", "downloads"),
        (
            "<a id=x href=# onclick=\"post('settings/debug')\">Verbose</a>",
            "Add {name} with verbose on",
            "settings",
        ),
    ],
)
def test_a_side_effect_needs_a_task_that_implies_it(lesson, extra, implying, said):
    def script(page, name):
        page.click("#x")
        page.wait_for_timeout(500)
        page.get_by_label("Name").fill(name)
        page.click("#save")

    skill = (
        lesson("Add {name}", {"/": FORM + extra, "/file": "x"})
        .draft(scripted(script), name="Ada Park")
        .skill
    )
    assert said in check_rules(Candidate(skill))
    assert check_rules(Candidate(skill.but(task=implying))) is None


def test_another_task_on_a_similar_screen_gives_the_screen_signal(lesson):
    taught = lesson("Add {name}", FORM.replace("post('draft', {name: $('#n').value})", ""))
    taught.replay(presses("#save"), name="Ada Park").mark(True)
    taught.text = "Enrol {name} today"
    failed = taught.replay(presses("#draft"), name="Bo Lind")
    failed.mark(False)
    learn(taught)
    diagnosis = taught.library._store.runs.get(failed.run_id).diagnosis
    assert (diagnosis.step, diagnosis.high_confidence) == (2, True)


def test_a_refused_attempt_is_dropped_and_its_value_holds_the_skill_to_it(lesson):
    def script(page, first, second):
        for name in (first, second):
            page.get_by_label("Name").fill(name)
            with page.expect_response("**/api/save"):
                page.click("#save")

    taught = lesson("Add {first}, or else {second}", FORM)
    taught.site.on_post = lambda path, data: (409, {}, "") if data["name"] == "Taken" else None
    taught.replay(scripted(script), first="Taken", second="Ada Park").mark(True)
    assert len(learn(taught).admitted) == 1
    assert taught.replay(first="Taken", second="Bo Lind").status == "success"
    assert taught.replay(first="Free", second="Bo Lind").skills == []


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        (["120.00"], "which a screen shows"),
        (["2031-01-02"], "the date"),
        (["north", "south"], "another"),
    ],
)
def test_an_entry_that_is_not_really_constant_is_not_built_in(lesson, entries, said):
    taught = lesson(
        "Settle {invoice}", FORM + "<label>Invoice <input id=i></label><p>Due: $120.00</p>"
    )
    for number, entry in enumerate(entries):

        def script(page, invoice, entry=entry):
            page.fill("#i", invoice)
            page.fill("#n", entry)
            page.click("#save")

        taught.replay(scripted(script), invoice=f"INV-{number}").mark(True)
    report = learn(taught)
    assert report.skills == []
    assert said in report.notes[0].why


def test_an_address_made_from_the_start_page_is_not_opened_from_another_record(lesson):
    def script(page, name):
        page.goto(page.url + "/edit")
        page.fill("#n", name)
        page.click("#save")

    taught = lesson("Call this one {name}", {"/12": "Twelve", "/13": "Thirteen", "/12/edit": FORM})
    home, taught.site.url = taught.site.url, taught.site.url + "12"
    assert taught.teach(script, name="Ada Park").replay(name="Bo Lind").status == "success"
    taught.site.url = home + "13"
    assert (taught.replay(name="Bo Lind").status, taught.site.writes) == ("failed", [])


def test_a_date_that_reads_the_same_both_ways_teaches_nothing(lesson):
    taught = lesson("Due {day}", FORM)
    script = scripted(lambda page, day: [page.fill("#n", "01/01/2031"), page.click("#save")])
    taught.replay(script, day="2031-01-01").mark(True)
    assert "another date" in learn(taught).notes[0].remedy


def test_an_output_inside_a_longer_text_is_learned(lesson):
    taught = lesson("Get the total", "<h1>Cart</h1><p>Total: <b>12.50</b> due</p>")
    taught.replay(lambda episode: episode.finish(True, {"total": "12.50"})).mark(True)
    learn(taught)
    taught.site.pages["/"] = "<h1>Cart</h1><p>Total: <b>99.00</b> due</p>"
    assert taught.replay().outputs == {"total": "99.00"}
