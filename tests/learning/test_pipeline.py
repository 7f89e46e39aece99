"""What the pipeline does for any proposer."""

from io import BytesIO

from PIL import Image

from evoskill import Library, Sandbox, Task
from evoskill.learning import with_recordings, with_sandbox
from evoskill.learning.candidate import Candidate
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.target import Target
from evoskill.model.write import WriteSpec
from evoskill.store.runs import FINAL
from tests.learning.test_with_sandbox import FIELD, SAVE, Course, enter, states
from tests.support.teaching import scripted, yes

FORM = f"<h1>New</h1>{FIELD}{SAVE}"


class Guesser:
    """Proposes to fill in the name and to press a button."""

    def __init__(self, button):
        self.button = button

    def propose(self, context):
        write = WriteSpec(method="POST", path="/api/save", fields={"name": "{name}"})
        steps = [
            SkillStep(kind="fill", target=Target(role="textbox", name="Name"), value="{name}"),
            SkillStep(kind="click", target=Target(role="button", name=self.button), writes=[write]),
        ]
        skill = Skill(
            kind="composite", origin=context.group.origin, task="Add {name}", steps=steps,
            parameters=[Parameter(name="name", example="Ada Park")], proposer="a guess",
        )  # fmt: skip
        yield [Candidate(skill, context.runs[0], grounded_in=context.runs)]


def test_a_new_proposer_meets_the_rules_and_the_gate_in_a_sandbox(lesson, monkeypatch):
    monkeypatch.setattr(with_sandbox, "PROPOSERS", [Guesser("Publish"), Guesser("Save")])
    course = Course(lesson, "Add {name}", FORM)
    course.run(scripted(enter), "Ada Park")
    report = course.learn(None)
    assert states(report) == [("composite", "rejected"), ("composite", "active")]
    assert "none of the recorded screens" in report.skills[0].reason
    assert report.skills[0].evidence == "not replayed"
    trials = course.library._store.skills.get("add").evidence.trials
    assert [(t.passed_without, t.passed_with) for t in trials] == [(None, True)] * 2
    assert course.run(None, "Cy Dunn").status == "success"


def test_a_new_proposer_meets_the_gate_with_no_sandbox(lesson, monkeypatch):
    monkeypatch.setattr(with_recordings, "PROPOSERS", [Guesser("Save")])
    taught = lesson("Add {name}", FORM)
    taught.replay(scripted(enter), name="Ada Park").mark(True)
    assert [skill.evidence for skill in taught.library.learn().admitted] == [
        "2/2 in the recording (weaker)"
    ]


def test_a_sandbox_that_breaks_down_in_the_gate_rejects_nothing(lesson):
    course, down = Course(lesson, "Add {name}", FORM), True
    course.run(scripted(enter), "Ada Park")
    course.site.on_post = lambda path, data: (503, {}, "") if down else None
    report = course.learn(None)
    assert report.skills == [] and "untested" in report.notes[0].why
    down = False
    assert states(course.learn(None)) == [("composite", "active")]


def test_a_blocked_host_is_reported_only_for_the_task_that_wanted_it(library, page, serve):
    other = serve()
    site = serve({"/a": f"<h1>A</h1><img src={other.url}logo.png>", "/b": "<h1>B</h1>"})
    texts = {"/b": "Open the ledger", "/a": "Show today's sales"}
    for path, text in texts.items():  # the newest is studied first
        library.wrap(None).run(Task(text, site.url + path[1:], expect={"text": "No"}), page=page)
    notes = library.learn(Sandbox(reset=site.reset, check=lambda task, page: False)).notes
    assert [(n.task, "kept from" in n.remedy) for n in notes] == [
        (texts["/a"], True),
        (texts["/b"], False),
    ]


def test_a_replay_that_taught_a_skill_is_stored_with_its_own_screenshot(lesson):
    course, pictures = Course(lesson, "Add {name}", FORM), []
    judge = course.check

    def check(task, page):
        colour = len(pictures) * 50
        page.evaluate(f"document.documentElement.style.background = 'rgb({colour}, 0, 0)'")
        pictures.append((colour, task.text))
        return judge(task, page)

    course.check = check
    (outcome,) = course.learn(scripted(enter), approve=yes).skills
    store = course.library._store
    source = store.runs.get(store.skills.get(outcome.id).skill.source_run)
    red = Image.open(BytesIO(store.runs.screenshot(source.id, FINAL))).getpixel((600, 600))[0]
    its_own = next(colour for colour, text in pictures if text == source.task.text)
    assert len(pictures) > 2 and abs(red - its_own) < 10


def test_a_recording_is_varied_as_the_setting_says(lesson, tmp_path):
    hidden_in_the_dark = (
        "<style>@media (prefers-color-scheme: dark) { input { display: none } }</style>"
    )
    taught = lesson("Add {name}", FORM + hidden_in_the_dark)
    with Library(tmp_path / "varied", gate_variations=["dark", "zoom"]) as taught.library:
        taught.replay(scripted(enter), name="Ada Park").mark(True)
        (outcome,) = taught.library.learn().skills
    assert outcome.state == "active"
    assert outcome.evidence == "2/2 in the recording (weaker); stops with dark theme"


def test_a_skill_whose_check_raises_in_a_variation_is_not_admitted(lesson, tmp_path):
    html = """<h1>People</h1><label>Name <input id=n></label><p id=who></p><button onclick="
      who.innerText = matchMedia('(prefers-color-scheme: dark)').matches ? 'Nobody' : n.value">Save</button>"""
    course = Course(lesson, "Look up {name}", html)

    def check(task, page):
        assert page.inner_text("#who") == task.params["name"]
        return True

    course.check = check
    with Library(tmp_path / "varied", gate_variations=["dark"]) as course.library:
        assert course.learn(scripted(enter)).admitted == []
