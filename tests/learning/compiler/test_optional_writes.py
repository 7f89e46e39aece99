"""Which of a run's writes a skill may do without."""

import json

import pytest

from evoskill.learning.compiler.optional_writes import with_optional_marked
from evoskill.model.action import Action
from evoskill.model.requests.reply import Reply
from evoskill.model.screen import Element, Screen
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.model.write import Write
from tests.support.teaching import stored_run

HOME = "http://a.test"
SAVE = Element(role="button", name="Save")
SWITCH = Element(role="checkbox", name="Urgent", checked=False)
RECORD = Element(role="clickable", name="Acme", row="r", column="Name")
TASK = StoredTask(text="Add the note Call back to Acme, and book it in the ledger")


def sent(request, **arguments):
    method, path = request.split()
    write = Write.of(method, HOME + path, {"content-type": "application/json"}, json.dumps(arguments).encode())  # fmt: skip
    return write.answered(Reply(status=200))


def click(index, target, *writes):
    action, screen = Action(kind="click", ref="1"), Screen(url=f"{HOME}/firms/7")
    return Step(index=index, source="page", action=action, screen=screen, target=target, writes=writes)  # fmt: skip


@pytest.mark.parametrize(
    ("target", "write", "is_optional"),
    [
        (RECORD, sent("POST /presets", sort="name"), True),
        (SWITCH, sent("PATCH /me/track", last="/firms/7"), True),
        (SAVE, sent("POST /badges", firm=7), True),
        (SWITCH, sent("POST /flags", firm=7), False),
        (RECORD, sent("POST /assign", firm=7), False),
        (RECORD, sent("POST /drafts", text="Call back"), False),
        (SAVE, sent("POST /ledger", note=9), False),
        (SAVE, sent("PATCH /firms/7", state="done"), False),
        (SAVE, sent("POST /badges", firm=7).but(by_driver=True), False),
    ],
)
def test_only_what_the_page_does_for_itself_is_optional(target, write, is_optional):
    commit = sent("POST /notes", text="Call back")
    beside = target is SAVE
    steps = [click(0, target, *[write] * (not beside)), click(1, SAVE, commit, *[write] * beside)]
    run = with_optional_marked(Run(task=TASK, steps=steps), {"note": "Call back", "firm": "Acme"})
    assert {w.id for w in run.writes} == {commit.id, *[write.id] * (not is_optional)}


@pytest.mark.parametrize(
    ("following", "was_shown", "is_optional"),
    [
        (Element(role="button", name="Edit", layer="dialog"), False, True),
        (Element(role="menuitem", name="Edit"), False, True),
        (Element(role="option", name="Edit"), False, True),
        (Element(role="menuitem", name="Edit"), True, False),
        (Element(role="button", name="Edit"), False, False),
    ],
)
def test_a_write_is_optional_if_its_click_only_opens_something(following, was_shown, is_optional):
    write, commit = sent("POST /counts", firm=7), sent("POST /notes", text="Call back")
    opening = click(0, Element(role="button", name="More"), write)
    opening = opening.but(screen=opening.screen.but(elements=[following] * was_shown))
    run = Run(task=TASK, steps=[opening, click(1, following), click(2, SAVE, commit)])
    required = with_optional_marked(run, {"note": "Call back"}).writes
    assert {w.id for w in required} == {commit.id, *[write.id] * (not is_optional)}


def test_the_only_write_of_a_changing_task_is_never_optional():
    run = Run(task=TASK, steps=[click(0, RECORD, sent("POST /presets", sort="name"))])
    assert with_optional_marked(run, {}).writes == run.writes


def test_one_that_comes_after_the_skills_last_step_is_still_optional(lesson):
    html = """<h1>Note</h1><input aria-label=Text id=t><button>Save</button><script>
    $('button').onclick = () => fetch('/notes', {method: 'POST', body: JSON.stringify({text: t.value})})
      .then(() => setTimeout(() => post('badges', {firm: 7}), DELAY))</script>"""

    def script(page, text):
        page.fill("#t", text)
        page.click("button")

    taught = lesson("Note {text}", html.replace("DELAY", "0")).teach(script, text="Call back")
    taught.site.pages["/"] = html.replace("DELAY", "700")
    run = stored_run(taught.library, taught.replay(text="Write to them"))
    signs = [(write.url.rpartition("/")[2], write.sign) for write in run.steps[-1].writes]
    assert signs == [("notes", "commit"), ("badges", "optional")]
