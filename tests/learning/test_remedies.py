"""Each remedy that a note of `learn` names is followed, and then the task is learned.

Remedies that have their test elsewhere: a verdict, a correction and a value entered twice
(test_with_recordings.py), a sandbox that was down (test_pipeline.py), a side with nothing to do
(test_decisions.py), and what ends a trial (test_trial.py).
"""

from dataclasses import replace

import pytest

from evoskill import Library, Sandbox, Task
from evoskill.runtime.lifecycle import review
from tests.learning.test_decisions import EITHER, ONLY, presses, table
from tests.support.teaching import click, idle, scripted, yes

FORM = """<h1>New</h1><label>First <input id=a></label><label>Second <input id=b></label>
<label><input type=checkbox id=x> Notify the customer</label><p>Desk: <b>Lobby</b></p>
<button id=save onclick="post('save', [$('#a').value, $('#b').value])">Save</button>"""
ROWS = "<table><tr><th>Order<th>" + "".join(
    f"<tr><td>{name}<td><button onclick=\"post('ship', '{name}')\">Ship</button>"
    for name in ("Paper", "Toner")
)


def enters(first="{a}", second="{b}", tick=False, outputs=None):
    def agent(episode):
        page, values = episode.page, {**episode.task.params, **episode.task.secrets}
        page.fill("#a", first.format(**values))
        if second:
            page.fill("#b", second.format(**values))
        if tick:
            page.check("#x")
        page.click("#save")
        page.wait_for_timeout(150)
        episode.finish(True, outputs)

    return agent


def types_both(episode):
    click(episode, "#a")
    episode.act({"kind": "type", "text": "{a}\t{b}".format(**episode.task.params)})
    click(episode, "#save")


def ships(page, name="Paper"):
    page.locator("tr", has_text=name).get_by_role("button").click()


BOTH, ONE, ADA, BO = "Add {a} to {b}", "Add {a}", {"a": "Ada Park"}, {"a": "Bo Lind"}
TWO, PAPER, RELEASES = ADA | {"b": "Sales"}, {"name": "Paper"}, presses("Release")
DAY = enters("01/01/2031", ""), enters("02/13/2031", "")
# The page, words of the remedy, and (task, agent, values) before it is followed and after.
CASES = {
    "equal values": (FORM, "values that differ",
        (BOTH, enters(), ADA | {"b": "Ada Park"}), (BOTH, enters(), TWO)),
    "constant, given": (FORM, "Give that value in the task",
        (ONE, enters(second="Sales"), ADA), (BOTH, enters(), TWO)),
    "constant, repeated": (FORM, "a run with other values",
        (ONE, enters(second="Sales"), ADA), (ONE, enters(second="Sales"), BO)),
    "date": (FORM, "another date",
        ("Due {a}", DAY[0], {"a": "2031-01-01"}), ("Due {a}", DAY[1], {"a": "2031-02-13"})),
    "several fields": (FORM, "one field at a time", (BOTH, types_both, TWO), (BOTH, enters(), TWO)),
    "output": (FORM, "as the screen spells them",
        (BOTH, enters(outputs={"desk": "downstairs"}), TWO),
        (BOTH, enters(outputs={"desk": "Lobby"}), TWO)),
    "side effect": (FORM, "Ask for it in the task",
        (BOTH, enters(tick=True), TWO), (BOTH + " and notify them", enters(tick=True), TWO)),
    "ranking": (ROWS, "Name the record",
        ("Ship the newest order", scripted(ships), {}), ("Ship {name}", scripted(ships), PAPER)),
    "two comparisons": (table(), "one comparison",
        (ONLY + " and it has 7 items", RELEASES, PAPER), (ONLY, RELEASES, PAPER)),
    "caption": (table(heading="Sum"), "column heading",
        (EITHER, RELEASES, PAPER), (EITHER.replace("total", "Sum"), RELEASES, PAPER)),
    "no condition": (table(heading="Sum"), "a task with no condition",
        (EITHER, RELEASES, PAPER), ("Release {name}", RELEASES, PAPER)),
    "unclear side": (table(), "clearly on one side",
        (EITHER, RELEASES, {"name": "Chairs"}), (EITHER, RELEASES, PAPER)),
    "described value": (table({"Paper": "Oslo", "Toner": "Rome"}, "City"), "in quotes",
        ("Hold {name} if its city is Bern, else release it", RELEASES, PAPER),
        ('Hold {name} if its city is "Bern", else release it', RELEASES, PAPER)),
}  # fmt: skip


@pytest.fixture(autouse=True)
def impatient(isolated, monkeypatch):
    monkeypatch.setenv("EVOSKILL_PATIENCE", "1")
    monkeypatch.setenv("EVOSKILL_SEARCH_RUNS", "2")


def remedies(report):
    return " ".join(note.remedy for note in report.notes)


def states(report):
    return [skill.state for skill in report.admitted if skill.kind == "composite"]


@pytest.mark.parametrize("case", CASES)
def test_a_run_that_follows_the_remedy_teaches(lesson, case):
    html, said, *runs = CASES[case]
    taught, reports = lesson("", html), []
    for taught.text, agent, values in runs:
        taught.replay(agent, **values).mark(True)
        reports.append(taught.library.learn(approve=yes))
    assert states(reports[0]) == [] and said in remedies(reports[0])
    assert states(reports[1]) == ["active"], str(reports[1])


@pytest.mark.parametrize(
    ("html", "text", "values", "wrong", "right", "said"),
    [
        (FORM, BOTH, TWO, enters(tick=True), enters(), "mark this run as failed"),
        (table(), EITHER, PAPER, presses("Hold"), RELEASES, "If the run was wrong"),
    ],
    ids=["side effect", "wrong side"],
)
def test_a_verdict_is_taken_back(lesson, html, text, values, wrong, right, said):
    taught = lesson(text, html)
    first = taught.replay(wrong, **values)
    first.mark(True)
    assert said in remedies(taught.library.learn())
    first.mark(False)
    taught.replay(right, **values).mark(True)
    assert states(taught.library.learn(approve=yes)) == ["active"]


def test_the_wrong_step_is_pointed_at_and_then_the_right_control_named(lesson):
    taught = lesson("Clear the desk", FORM + "<button id=k onclick=post('keep')>Keep</button>")
    failed = taught.replay(lambda episode: click(episode, "#k"))
    for verdict, said in (({}, "Point at the wrong step"), ({"step": 1}, "Name the control")):
        failed.mark(False, **verdict)
        assert said in remedies(taught.library.learn())
    failed.mark(False, step=1, instead="Save")
    assert [skill.kind for skill in taught.library.learn().on_trial] == ["atomic"]


def sandbox_of(taught, **options):
    def check(task, page):
        return taught.site.writes == [("save", [task.params["a"], "Sales"])]

    tasks = [taught.task(**ADA), taught.task(**BO)]
    return Sandbox(**{"reset": taught.site.reset, "check": check, "tasks": tasks} | options)


def test_a_sandbox_gets_past_a_rejection(lesson):
    stamp = "<script>window.extension || ($('#save').onclick = () => post('save', ['?']))</script>"
    taught = lesson("Add {a} to Sales", FORM + stamp)
    taught.page.add_init_script("window.extension = true")
    taught.replay(enters(second="Sales"), **ADA).mark(True)
    assert "a sandbox" in remedies(taught.library.learn())
    assert str(taught.library.learn()) == "There was nothing new to learn from."
    assert taught.library.learn(again=True).notes
    taught.site.pages["/"] = FORM
    assert states(taught.library.learn(sandbox_of(taught))) == ["active"]
    assert taught.library.learn(again=True).skills == []


def test_a_sandbox_overrules_a_trial_that_failed(lesson, tmp_path):
    taught = lesson("Add {a} to Sales", FORM)
    with Library(tmp_path / "unrecorded", recordings=False) as taught.library:
        taught.replay(enters(second="Sales"), **ADA).mark(True)
        taught.library.learn()
        taught.replay(**BO).mark(False)
        assert "Learn with a sandbox" in remedies(taught.library.learn(again=True))
        assert states(taught.library.learn(sandbox_of(taught))) == ["active"]


def test_a_task_is_added_to_the_sandbox_and_then_a_host(lesson, serve):
    cdn = serve({"/app.js": (200, {"Content-Type": "text/javascript"}, "save.hidden = false")})
    html = FORM.replace("id=save", "id=save hidden") + f"<script src={cdn.url}app.js></script>"
    taught = lesson("Add {a} to Sales", html)
    taught.replay(enters(second="Sales"), **ADA).mark(True)
    other = Task("Count the desks", expect={"text": "Lobby"})
    learn, sandbox = taught.library.learn, sandbox_of(taught)
    assert "Add one" in remedies(learn(replace(sandbox, check=None, tasks=[other])))
    assert "`allow`" in remedies(learn(sandbox))
    assert states(learn(replace(sandbox, allow=[cdn.url]))) == ["active"]


@pytest.mark.parametrize("remedy", ["pass the agent", "evoskill teach"])
def test_a_failure_that_no_search_repairs(lesson, remedy):
    taught = lesson("Add {a} to Sales", FORM)
    taught.replay(idle, **ADA).mark(False)
    learn, sandbox = taught.library.learn, sandbox_of(taught)
    assert remedy in remedies(learn(sandbox))
    if remedy == "evoskill teach":  # which records a person as it does an agent
        taught.replay(enters(second="Sales"), **ADA).mark(True)
    agent = enters(second="Sales") if remedy == "pass the agent" else None
    assert states(learn(sandbox, agent=agent)) == ["active"]


def test_a_run_is_repeated_after_an_outage_and_after_a_review(lesson):
    def deletes(episode):
        click(episode, "tr:nth-child(2) button")

    taught = lesson("Delete {name}", {"/": (503, {}, "Down")})
    store, learn = taught.library._store, taught.library.learn
    taught.replay(lambda episode: episode.finish(False), {}, **PAPER)
    assert remedies(learn()) == "Run the task again."
    taught.site.pages["/"] = ROWS.replace("Ship", "Delete").replace("ship", "delete")
    taught.replay(deletes, {}, **PAPER)
    assert "evoskill review" in remedies(learn())
    review.decide(store, store.approvals.listing("waiting")[0].request.id, "approved")
    taught.replay(deletes, {}, **PAPER).mark(True)
    assert states(learn(approve=yes)) == ["active"]


def test_a_file_is_given_as_a_parameter(lesson, tmp_path):
    def attaches(page, **_):
        page.set_input_files("input", tmp_path / "scan.txt")
        page.get_by_role("button").click()

    (tmp_path / "scan.txt").write_text("scan")
    html = """<label>File <input type=file></label>
    <button onclick="post('save', {file: $('input').files[0].name})">Save</button>"""
    taught = lesson("Attach the scan", html)
    taught.replay(scripted(attaches)).mark(True)
    assert "as a parameter" in remedies(taught.library.learn())
    taught.text = "Attach {path}"
    taught.replay(scripted(attaches), path=str(tmp_path / "scan.txt")).mark(True)
    assert states(taught.library.learn()) == ["active"]


def test_a_secret_is_entered_in_one_field(lesson):
    html = FORM.replace("[$('#a').value, $('#b').value]", "{pin: $('#a').value + $('#b').value}")
    taught = lesson("Unlock the till", html, secrets={"pin": "alphaomega"})
    taught.replay(enters("alpha", "omega")).mark(True)
    assert "in one field" in remedies(taught.library.learn())
    taught.replay(enters("{pin}", "")).mark(True)
    assert states(taught.library.learn()) == ["active"]
