"""What one or two runs may, and may not, be taken to show."""

import pytest

from evoskill.learning.compiler.generalise import generalise_with
from evoskill.learning.errors import Unlearnable
from tests.support.teaching import centre, click, scripted


def grid(*names):
    rows = "".join(f"<tr><td>{n}<td><input aria-label=Count name='count_{n}'>" for n in names)
    send = "post('save', Object.fromEntries([...new FormData($('form'))].filter(pair => pair[1])))"
    return f'<form><table>{rows}</table></form><button onclick="{send}">Save</button>'


def test_a_field_in_a_grid_belongs_to_its_row(lesson):
    def script(page, item, count):
        page.fill(f"[name=count_{item}]", count)
        page.click("button")

    taught = lesson("Count {item} as {count}", grid("Bolt", "Nut")).teach(
        script, item="Bolt", count="12"
    )
    taught.replay(item="Nut", count="66")
    assert taught.site.writes in ([], [("save", {"count_Nut": "66"})])
    assert taught.page.input_value("[name=count_Nut]") == "66"
    taught.site.pages["/"] = grid("Nut XL")
    assert (taught.replay(item="Nut", count="66").status, taught.site.writes) == ("failed", [])


def test_appending_to_an_empty_field_never_replaces_a_full_one(lesson):
    html = (
        "<label>Notes <textarea>%s</textarea></label><button onclick=\"post('save')\">Save</button>"
    )

    def script(page, note):
        page.get_by_label("Notes").press_sequentially(note)
        page.click("button")

    taught = lesson("Append {note}", html % "").teach(script, note="Moved")
    assert taught.replay(note="Left").status == "success"
    taught.site.pages["/"] = html % "Never call before noon."
    assert (taught.replay(note="Left").status, taught.site.writes) == ("failed", [])


QUEUE = "<table>" + "".join(
    f"""<tr><td>{name}<td><button onclick="post('approve')">Approve</button>
    <button onclick="confirm('Reject claim #{n}?') && post('reject')">Reject</button>"""
    for n, name in enumerate(["Ada", "Bob"], 1)
)


def decides(label):
    def script(page, name="Ada"):
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("row", name=name).get_by_text(label).click()

    return script


def test_runs_that_decide_differently_disprove_each_other(lesson):
    taught = lesson("Review {name}", QUEUE)
    rejected = taught.draft(scripted(decides("Reject")), name="Ada")
    approved = taught.draft(scripted(decides("Approve")), name="Bob")
    assert "different writes" in generalise_with(rejected, approved).suspected_constant


def test_a_question_may_name_another_records_number(lesson):
    taught = lesson("Reject {name}", QUEUE).teach(decides("Reject"), name="Ada")
    assert taught.replay(name="Bob").status == "success"


def test_the_first_in_a_queue_is_not_a_fixed_record(lesson):
    with pytest.raises(Unlearnable, match="first"):
        lesson("Reject the first claim", QUEUE).draft(scripted(decides("Reject")))


def test_a_typed_constant_waits_for_a_run_that_bears_it_out(lesson):
    html = "<label>Name <input id=n></label><label>Mail <input id=m></label><button>Save</button>"
    taught = lesson("Add {name}", html)

    def draft(name, mail):
        script = scripted(lambda page, name: [page.fill("#n", name), page.fill("#m", mail)])
        return taught.draft(script, name=name)

    first = draft("Ada Park", "desk@example.com")
    assert first.suspected_constant
    assert not generalise_with(first, draft("Bo Lind", "desk@example.com")).suspected_constant
    assert generalise_with(first, draft("Bo Lind", "bo@example.com")).disproved


def test_typing_into_a_picker_that_came_to_nothing_is_dropped(lesson):
    html = """<h1>People</h1><input role=combobox aria-label=Team onblur="this.value = ''">
    <label>Name <input id=n></label><button onclick="post('save', {name: n.value})">Save</button>"""

    def script(page, name):
        page.get_by_label("Team").fill(name)
        page.fill("#n", name)
        page.click("button")

    skill = lesson("Add {name}", html).draft(scripted(script), name="Ada Park").skill
    assert [step.target.name for step in skill.steps] == ["Name", "Save"]


def test_a_hover_is_kept_when_its_menu_opens_late(lesson):
    html = """<h1>Home</h1><button id=m onmouseenter="setTimeout(() => this.insertAdjacentHTML('afterend',
    `<button id=go onclick=&quot;post('open')&quot;>Reports</button>`), 300)">Settings</button>"""

    def agent(episode):
        episode.act({"kind": "hover", **centre(episode, "#m")})
        episode.page.wait_for_selector("#go")
        click(episode, "#go")

    taught = lesson("Open the reports", html).teach_by(agent)
    taught.page.mouse.move(0, 0)
    taught.replay()
    assert taught.site.writes == [("open", {})]
