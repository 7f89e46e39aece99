"""Fail, learn in a sandbox, reuse."""

import threading

import pytest

from evoskill import EvoskillError, Sandbox, Task
from evoskill.runtime.lifecycle import review
from tests.support.teaching import idle, scripted, stored_run, yes

SEEN = """() => [...document.querySelectorAll('a,button,input')].flatMap(e => {
  const r = e.getBoundingClientRect(), name = (e.labels?.[0] ?? e).innerText.trim();
  return e.checkVisibility() && r.bottom < innerHeight ? [{name, x: r.x + 5, y: r.y + 5}] : []})"""


def hurried(*plan):
    """Clicks the first visible control that shares a word with the label, or else the last."""

    def agent(episode):
        for label, *text in plan:
            seen = episode.page.evaluate(SEEN)
            best = next((e for e in seen if set(e["name"].split()) & set(label.split())), seen[-1])
            episode.act({"kind": "click", "x": best["x"], "y": best["y"], "intent": label})
            for typed in text:
                episode.act({"kind": "type", "text": typed.format(**episode.task.params)})

    return agent


class Course:
    """A task with one value, on a site that is its own sandbox."""

    def __init__(self, lesson, text, pages, wanted=lambda name: [("save", {"name": name})]):
        self.lesson = lesson(text, pages)
        self.library, self.site, self.wanted = self.lesson.library, self.lesson.site, wanted

    def check(self, task, page):
        return self.site.writes == self.wanted(task.params["name"])

    def run(self, agent, name):
        return self.lesson.replay(agent, {"check": self.check, "approve": yes}, name=name)

    def learn(self, agent, names=("Ada Park", "Bo Lind"), approve=yes):
        tasks = [self.lesson.task(name=name) for name in names]
        sandbox = Sandbox(reset=self.site.reset, check=self.check, tasks=tasks)
        return self.library.learn(sandbox, agent=agent, approve=approve)


FIELD = "<label>Name <input id=n></label>"
SAVE = "<button onclick=\"post('save', {name: $('#n').value})\">Save</button>"
NAME_AND_SAVE = hurried(("Name", "{name}"), ("Save",))


def enter(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Save", exact=True).click()


def states(report):
    return [(skill.kind, skill.state) for skill in report.skills]


def test_a_look_alike_is_blamed_repaired_and_served_without_the_agent(lesson):
    html = f"<h1>New</h1>{FIELD}<button onclick=\"this.after('Kept as a draft')\">Save draft</button>{SAVE}"
    course = Course(lesson, "Add {name}", html)
    failed = course.run(NAME_AND_SAVE, "Ada Park")
    report = course.learn(NAME_AND_SAVE)
    assert states(report) == [("atomic", "active"), ("composite", "active")]

    diagnosis = stored_run(course.library, failed).diagnosis
    assert (diagnosis.step, diagnosis.cause, diagnosis.high_confidence) == (2, "look-alike", True)
    assert diagnosis.signals[2].region.width > 0
    trials = course.library._store.skills.get(report.skills[0].id).evidence.trials
    assert [(t.passed_without, t.passed_with, t.fired) for t in trials] == [(False, True, True)] * 2

    result = course.run(NAME_AND_SAVE, "Cy O'Neil")
    assert (result.status, result.agent_calls) == ("success", 0)
    course.lesson.text = "Enrol {name}"
    result = course.run(NAME_AND_SAVE, "Di Fox")
    assert (result.status, result.skills) == ("success", [report.skills[0].id])


def test_several_faults_in_one_task(lesson):
    html = f"""<h1>New</h1>{FIELD}<label><input type=checkbox id=c> Reviewed</label><a href=#help>Help</a>
    <p id=e role=alert></p><p style="height:1500px"></p>
    <button onclick="$('#c').checked ? post('save', {{name: $('#n').value}}) : $('#e').innerText = 'Reviewed is required'"
    >Save</button>"""
    course = Course(lesson, "Add {name}", html)
    course.run(NAME_AND_SAVE, "Ada Park")
    assert states(course.learn(NAME_AND_SAVE)) == [("atomic", "active")] * 2 + [
        ("composite", "active")
    ]
    assert course.run(idle, "Cy Dunn").status == "success"


def test_a_failed_run_that_drove_the_page_is_repaired_without_its_agent(lesson):
    def draft(page, name):
        page.get_by_label("Name").fill(name)
        page.get_by_text("Save draft").click()

    html = f"{FIELD}<button onclick=\"post('draft')\">Save draft</button>{SAVE}"
    course = Course(lesson, "Add {name}", html)
    course.run(scripted(draft), "Ada Park")
    assert states(course.learn(None)) == [("composite", "active")]
    assert course.run(idle, "Cy Dunn").status == "success"


def test_a_skill_that_fails_on_other_values_is_rejected_with_its_reason(lesson):
    def by_initial(page, name):
        page.get_by_label("Initial").fill(name[0])
        enter(page, name)

    html = f"""{FIELD}<label>Initial <input id=i></label>
    <button onclick="post('save', {{name: $('#n').value, i: $('#i').value}})">Save</button>"""
    course = Course(
        lesson, "Add {name}", html, lambda name: [("save", {"name": name, "i": name[0]})]
    )
    course.run(scripted(by_initial), "Ada Park")
    report = course.learn(scripted(by_initial))
    assert states(report) == [("composite", "rejected")]
    assert "It wrote, and failed on" in course.library._store.skills.get(report.skills[0].id).reason
    assert "was rejected" in report.notes[0].why
    assert course.run(idle, "Cy Dunn").skills == []


def test_checks_that_belong_to_one_record_are_dropped_by_a_second_example(lesson):
    def person(name, city):
        return f"<h1>{city} office</h1><p>{name}</p><button onclick=\"post('save', {{name: '{name}'}})\">Save</button>"

    people = {"Ada Park": "Oslo", "Bo Lind": "Lima", "Cy Dunn": "Pune"}
    pages = {f"/p/{i}": person(*pair) for i, pair in enumerate(people.items())}
    pages["/"] = "".join(f"<li><a href=/p/{i}>{name}</a>" for i, name in enumerate(people))

    def script(page, name):
        page.get_by_role("link", name=name).click()
        page.get_by_role("button").click()

    course = Course(lesson, "Confirm {name}", pages)
    course.run(scripted(script), "Ada Park")
    assert states(course.learn(None)) == [("composite", "active")]
    assert course.run(idle, "Cy Dunn").status == "success"
    course.site.pages["/p/2"] = person("Cy Dunne", "Pune")
    assert (course.run(idle, "Cy Dunn").status, course.site.writes) == ("failed", [])


def test_values_are_inferred_from_the_text(library, serve, page):
    site = serve({"/": FIELD + SAVE})

    def name_of(task):
        return task.text.removeprefix("Add the supplier ")

    def check(task, page):
        return site.writes == [("save", {"name": name_of(task)})]

    def agent(episode):
        enter(episode.page, name_of(episode.task))

    tasks = [
        Task(f"Add the supplier {name}", site.url) for name in ("Ada Park", "Bo Lind", "Cy Dunn")
    ]
    library.wrap(agent, check=check).run(tasks[0], page=page)
    library.learn(Sandbox(reset=site.reset, check=check, tasks=tasks[:2]), agent=agent)
    site.reset()
    assert library.wrap(idle, check=check).run(tasks[2], page=page).status == "success"


def test_a_costly_skill_waits_for_a_person(lesson):
    course = Course(lesson, "Invite {name}", FIELD + SAVE.replace("Save", "Submit"))
    agent = hurried(("Name", "{name}"), ("Submit",))
    course.run(agent, "Ada Park")
    assert states(course.learn(None, approve=None)) == [("composite", "pending")]
    assert course.run(idle, "Cy Dunn").skills == []
    [waiting] = course.library._store.approvals.listing("waiting")
    assert (waiting.request.kind, waiting.request.risk) == ("enable_skill", "costly")
    review.decide(course.library._store, waiting.request.id, "approved")
    assert course.run(idle, "Cy Dunn").status == "success"


def test_learning_reaches_the_sandbox_alone_and_inherits_no_log_in(library, serve, page):
    live, copy, threads = serve(), serve(), {}
    leaks = f"""<img src={live.url}pixel><iframe src=/hop></iframe><script>document.title = document.cookie;
    fetch('{live.url}api/leak', {{method: 'POST', mode: 'no-cors'}}); new WebSocket('{live.url}ws'.replace('http', 'ws'))</script>"""
    live.pages["/add"] = (200, {"Set-Cookie": "session=live"}, "")
    page.goto(live.url + "add")
    live.pages["/add"] = FIELD + SAVE
    copy.pages = {"/add": FIELD + SAVE + leaks, "/hop": (302, {"Location": live.url}, "")}
    task = Task("Add Ada Park", live.url + "add", {"name": "Ada Park"})
    library.wrap(scripted(enter)).run(task, page=page).mark(True)
    page.goto("about:blank")
    live.reset()

    def reset():
        threads["reset"] = threading.current_thread()
        copy.reset()

    def check(task, page):
        reachable = page.request.get(copy.url + "add").ok
        return reachable and "live" not in page.title() and copy.writes == [("save", task.params)]

    report = library.learn(Sandbox(reset=reset, check=check, base_url=copy.url))
    assert (states(report), live.requests) == ([("composite", "active")], [])
    assert threads["reset"] is threading.current_thread()
    assert library.wrap(idle).run(task, page=page).status == "success"


def test_a_remote_sandbox_on_a_live_origin_needs_an_opt_in(library, page):
    page.route(
        "https://erp.test/**", lambda route: route.fulfill(content_type="text/html", body="Hi")
    )
    task = Task("Look", "https://erp.test/")
    library.wrap(idle).run(task, page=page)
    with pytest.raises(EvoskillError, match="shares_live_origin"):
        library.learn(Sandbox(reset=pytest.fail, check=pytest.fail, tasks=[task]))


def test_an_outage_teaches_nothing(lesson):
    course = Course(lesson, "Add {name}", {"/": (503, {}, "Down")})
    course.run(idle, "Ada Park")
    report = course.learn(None)
    assert (report.skills, report.replays) == ([], 0)
    assert "503" in report.notes[0].why
