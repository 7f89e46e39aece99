"""A run that gives no whole skill still leaves its first part, and its route."""

import pytest

from evoskill.curation.export.files import export
from evoskill.errors import InputError

PAGES = {
    "/": "<h1>Home</h1><a href=/new>New ticket</a>",
    "/new": """<h1>Ticket</h1><label>Title <input id=t></label><label>Code <input id=c></label>
    <button onclick="post('save', {title: $('#t').value, code: $('#c').value})">Save</button>""",
}


def filing(code, hints=None):
    """An agent that enters a code which the task does not give. It may note its hints."""

    def agent(episode):
        page = episode.page
        if hints is not None:
            hints.append(episode.hints)
        if not (hints and "first part" in hints[-1]):
            if not page.get_by_role("link").count():
                raise LookupError("this is not the start page")
            page.get_by_role("link").click()
            page.fill("#t", episode.task.params["title"])
        page.fill("#c", code)
        page.get_by_role("button").click()
        page.wait_for_timeout(150)

    return agent


def test_the_first_part_runs_and_the_agents_continuation_completes_the_skill(lesson):
    taught, hints = lesson("File {title}", PAGES), []
    taught.replay(filing("north", hints), title="Lost key").mark(True)
    report = taught.library.learn()
    [part] = report.partial
    assert report.admitted == [] and "north" in report.notes[0].why

    assert (taught.replay(None, title="No agent").skills, taught.site.writes) == ([], [])
    result = taught.replay(filing("north", hints), title="Flat tyre")
    assert (result.status, result.skills) == ("unverified", [part.id])
    assert taught.site.writes == [("save", {"title": "Flat tyre", "code": "north"})]
    assert 'click button "Save"' in hints[-1] and "north" not in hints[-1]

    result.mark(True)
    assert [skill.id for skill in taught.library.learn().admitted] == [report.drafts[0].id]
    assert taught.library._store.skills.get(part.id).state == "retired"
    assert taught.replay(title="Cold room").status == "success"
    assert taught.site.writes == [("save", {"title": "Cold room", "code": "north"})]


def test_a_first_part_is_no_success_and_goes_when_an_agent_cannot_follow_it(lesson):
    taught = lesson("File {title}", PAGES)
    taught.replay(filing("north", []), title="Lost key").mark(True)
    taught.library.learn()
    assert (taught.replay(filing("south"), title="Flat tyre").status, taught.site.writes) == (
        "failed",
        [],
    )
    assert taught.replay(filing("south"), title="Flat tyre").skills == []
    assert taught.site.writes == [("save", {"title": "Flat tyre", "code": "south"})]


def test_an_agent_that_reads_no_hints_leaves_only_its_route(lesson):
    taught, hints = lesson("File {title}", PAGES), []
    taught.replay(filing("north"), title="Lost key").mark(True)
    [route] = taught.library.learn().partial
    assert taught.replay(filing("south", hints), title="Flat tyre").skills == []
    assert taught.site.writes == [("save", {"title": "Flat tyre", "code": "south"})]
    assert hints[0].splitlines()[1:] == [
        '- click link "New ticket"',
        '- enter "Flat tyre" in textbox "Title"',
        '- enter what this task calls for in textbox "Code"',
        '- click button "Save"',
    ]
    with pytest.raises(InputError, match="partial"):
        export(taught.library._store, [route.name], "playwright")
