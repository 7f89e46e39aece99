"""A skill is carried over to a redesigned application, and still serves the old one."""

import pytest

from tests.learning.test_with_sandbox import Course, states
from tests.support.teaching import idle, scripted

OLD = """<h1>Suppliers</h1><button onclick="f.hidden = false">Add supplier</button>
<div id=f hidden><label>Name <input id=n name=name></label>
<button onclick="post('save', {name: n.value})">Submit</button></div>"""
NEW = """<h1>Vendor list</h1><a href=/help>Help</a>
<button aria-expanded=false onclick="m.innerHTML = '<button onclick=f.hidden=false>New supplier</button>'">More</button><div id=m></div>
<div id=f hidden><label>Note <input name=note></label><label>Company <input id=n name=name></label>
<button onclick="post('delete')">Delete all</button><button onclick="post('save', {name: n.value})">Save</button></div>"""


def add(page, name):
    page.get_by_text("Add supplier").click()
    page.get_by_label("Name").fill(name)
    page.get_by_text("Submit").click()


@pytest.mark.long
def test_one_learn_with_no_agent_finds_renamed_and_hidden_targets_again(lesson):
    course = Course(lesson, "Add {name}", OLD)
    course.run(scripted(add), "Ada Park")
    (old,) = course.learn(None, names=[]).admitted
    course.site.pages["/"] = NEW
    assert course.run(None, "Bo Lind").status == "failed" and course.site.writes == []

    report = course.learn(None, names=["Cy Moss"])
    assert states(report) == [("composite", "active")], report
    skills = course.library._store.skills
    was, now = skills.family(old.id)
    assert (was.state, was.failures, now.skill.risk) == ("active", 0, was.skill.risk)
    assert course.run(idle, "Di Roth").skills == [now.id] and course.site.writes
    course.site.pages["/"] = OLD
    assert course.run(idle, "Ed Finn").skills == [was.id] and course.site.writes
