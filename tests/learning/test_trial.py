"""Composites that no recording can prove: they go on trial, and real tasks settle it."""

from time import monotonic

import pytest

from evoskill import Library, Sandbox, Task
from evoskill.runtime.lifecycle import review
from tests.support.teaching import idle, scripted, yes

FORM = """<h1>New</h1><label>Name <input id=n></label>
<button onclick="post('save', {name: $('#n').value})">Save</button>"""
BLANK = "<script>if (!window.extension) document.body.innerHTML = 'Loading failed'</script>"
STALL = "<script>if (!window.extension) setTimeout(() => { for (;;); })</script>"


def adds_as(page, name):
    page.fill("#n", name)
    page.get_by_role("button").click()


adds = scripted(adds_as)


@pytest.fixture
def on_trial(lesson, page):
    """A skill for a page that needs something which only the live browser has."""
    page.add_init_script("window.extension = true")
    taught = lesson("Add {name}", FORM + BLANK)
    taught.replay(adds, name="Ada Park").mark(True)
    report = taught.library.learn()
    assert [s.state for s in report.admitted] == ["trial"] and report.on_trial == report.admitted
    taught.state = lambda: taught.library._store.skills.get(report.skills[0].id).state
    return taught


def test_each_commit_is_confirmed_and_two_tasks_admit_it(on_trial):
    refused = on_trial.replay(hooks={"approve": lambda request: False}, name="Bo Lind")
    assert (refused.status, on_trial.site.writes) == ("needs_approval", [])
    for name, state in (("Bo Lind", "trial"), ("Cy Dunn", "active")):
        asked = []
        result = on_trial.replay(hooks={"approve": lambda r, to=asked: not to.append(r)}, name=name)
        assert (result.status, on_trial.site.writes) == ("success", [("save", {"name": name})])
        assert [request.values["name"] for request in asked] == [name]
        on_trial.library.learn()
        assert on_trial.state() == state
    assert on_trial.replay(hooks={}, name="Di Fox").status == "success"


def test_with_no_approver_the_agent_works_and_agreement_admits_it(on_trial):
    result = on_trial.replay(adds, {}, name="Bo Lind")
    assert (result.skills, result.shadow.outcome) == ([], "same")
    assert on_trial.site.writes == [("save", {"name": "Bo Lind"})]
    result.mark(True)
    assert [s.evidence for s in on_trial.library.learn().admitted] == ["1/1 on real tasks (weaker)"]
    assert on_trial.replay(idle, {}, name="Cy Dunn").status == "success"


def test_with_no_agent_the_review_queue_confirms_its_commit(on_trial):
    store = on_trial.library._store
    assert on_trial.replay(None, {}, name="Bo Lind").status == "needs_approval"
    assert on_trial.site.writes == []
    [queued] = store.approvals.listing("waiting")
    review.decide(store, queued.request.id, "approved")
    on_trial.replay(None, {}, name="Bo Lind").mark(True)
    assert on_trial.site.writes == [("save", {"name": "Bo Lind"})]
    on_trial.library.learn()
    assert on_trial.state() == "active"


def test_a_wrong_one_is_rejected_and_gets_no_second_trial(on_trial):
    on_trial.replay(name="Bo Lind").mark(False)
    assert on_trial.state() == "rejected"
    report = on_trial.library.learn(again=True)
    assert report.admitted == []
    assert any(note.remedy.startswith("Learn with a sandbox. Or mend") for note in report.notes)
    on_trial.replay(name="Cy Dunn")
    assert on_trial.site.writes == []


def test_a_write_that_differs_in_shadow_rejects_it(on_trial):
    on_trial.replay(scripted(lambda page, name: adds_as(page, "Mr X")), {}, name="Bo").mark(True)
    assert on_trial.state() == "rejected"


def test_a_replay_that_stalls_is_ended(lesson, page, tmp_path):
    page.add_init_script("window.extension = true")
    taught = lesson("Add {name}", FORM + STALL)
    with Library(tmp_path / "bounded", replay_seconds=2) as taught.library:
        taught.replay(adds, name="Ada Park").mark(True)
        began = monotonic()
        [skill] = taught.library.learn().skills
    assert monotonic() - began < 20
    assert skill.state == "trial" and "replay_seconds" in skill.reason


def test_another_run_proves_what_the_first_recording_could_not(lesson, page):
    page.add_init_script("window.extension = true")
    taught = lesson("Add {name}", FORM)
    taught.replay(adds, name="Ada Park").mark(True)
    taught.site.pages["/"] = FORM + BLANK
    taught.replay(adds, name="Bo Lind").mark(True)
    assert [(s.state, s.evidence[:3]) for s in taught.library.learn().skills] == [("active", "2/3")]


@pytest.mark.parametrize(("shown", "status"), [(True, "success"), (False, "unverified")])
def test_a_reading_on_trial_needs_its_values_on_screen(lesson, tmp_path, shown, status):
    def record(query):
        return (
            f"<h1>{query['q'] if shown else 'Result'}</h1><p>Balance: <b>{len(query['q'])}.50</b>"
        )

    def agent(episode):
        episode.page.fill("input", episode.task.params["name"])
        episode.page.get_by_role("button").click()
        episode.finish(True, {"balance": episode.page.inner_text("b")})

    search = "<form action=/r><label>Name <input name=q></label><button>Show</button></form>"
    taught = lesson("Get the balance of {name}", {"/": search, "/r": record})
    with Library(tmp_path / "unrecorded", recordings=False) as taught.library:
        taught.replay(agent, name="Ada Park").mark(True)
        assert [skill.state for skill in taught.library.learn().skills] == ["trial"]
        result = taught.replay(hooks={}, name="Bo Lind")
    assert (result.status, result.outputs) == (status, {"balance": "7.50"})


@pytest.mark.parametrize(
    ("offered", "evidence"),
    [({"Cy": "Cy,Cy,Cy"}, "1/2"), ({"Cy": "Cy (new)", "Di": "Di,Bo"}, "2/3")],
    ids=["twins", "outweighed"],
)
def test_one_safe_stop_in_a_sandbox_does_not_reject_it(lesson, offered, evidence):
    def buttons(query):
        names = query.get("names", "Ada,Bo").split(",")
        menu = "".join(
            f"<a href=#{word}>{word}</a> " for word in ["One", "Two", "Three", "Four", "Five"]
        )
        return menu + "".join(
            f"<button onclick=\"post('pick', '{n}')\">{n}</button>" for n in names
        )

    taught = lesson("Pick {name}", buttons)
    picks = scripted(lambda page, name: page.get_by_role("button", name=name).first.click())
    tasks = [taught.task(name="Ada")] + [
        Task(f"Pick {name}", f"{taught.site.url}?names={names}", {"name": name})
        for name, names in offered.items()
    ]

    def check(task, page):
        return [name.split()[0] for _, name in taught.site.writes] == [task.params["name"]]

    sandbox = Sandbox(reset=taught.site.reset, check=check, tasks=tasks)
    [skill] = taught.library.learn(sandbox, agent=picks, approve=yes).skills
    assert (skill.state, skill.evidence[:3]) == ("active", evidence), skill.reason
    taught.replay(name="Bo")
    assert taught.site.writes == [("pick", "Bo")]
