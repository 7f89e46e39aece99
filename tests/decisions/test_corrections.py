"""Verdicts and corrections on real runs, judged by what the server then stores."""

from evoskill import Sandbox
from tests.learning.test_with_recordings import FORM, learn, presses
from tests.support.teaching import yes

THREE = FORM + """<button id=send onclick="post('send', {name: $('#n').value})">Send</button>"""


def test_a_verdict_that_is_taken_back_stops_the_write(lesson):
    taught = lesson("Add {name}", FORM)
    result = taught.replay(presses("#draft"), name="Ada Park")
    result.mark(True)
    assert [skill.state for skill in learn(taught, approve=yes).skills] == ["active"]
    result.mark(False)
    learn(taught)
    assert (taught.replay(name="Bo Lind").skills, taught.site.writes) == ([], [])
    result.mark(True)
    taught.replay(name="Bo Lind")
    assert taught.site.writes == [("draft", {"name": "Bo Lind"})]


def test_a_correction_outranks_a_passing_run_and_its_replacement_takes_over(lesson):
    taught = lesson("Add {name}", THREE)
    failed = taught.replay(presses("#draft"), name="Ada Park")
    taught.replay(presses("#save"), name="Bo Lind").mark(True)
    taught.text = "Enrol {name}"
    for control, verb in (("Send", "send"), ("Save", "save")):
        failed.mark(False, step=3, instead=control)
        assert failed.run_id not in [note.run_id for note in learn(taught).notes]
        taught.replay(presses("#draft"), name="Cy Dunn")
        assert taught.site.writes == [(verb, {"name": "Cy Dunn"})]


def test_the_report_says_why_a_correction_is_not_used(lesson):
    taught = lesson("Add {name}", THREE)
    failed = taught.replay(presses("#draft"), name="Ada Park")
    failed.mark(False, step=3, instead="Send")

    def check(task, page):
        return taught.site.writes == [("save", task.params)]

    taught.library._settings = taught.library._settings.model_copy(
        update={"gate_variations": [], "gate_tasks": 1, "encoder": "lexical"}
    )
    sandbox = Sandbox(reset=taught.site.reset, check=check, tasks=[taught.task(name="Bo Lind")])
    [note] = taught.library.learn(sandbox, agent=presses("#draft")).notes
    assert note.why == (
        "The correction of step 3 was not used. With it, the task still failed in the sandbox."
    )
