"""What is made of a picture, and of an input that may write."""

import random

import cv2
import numpy as np
import pytest

from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.postcondition import postcondition
from evoskill.model.action import Action
from evoskill.model.looks import UNREAD, same_look, skeleton
from evoskill.model.risk import Risk, risk_of
from evoskill.model.screen import Box, Element, Screen
from evoskill.model.target import Target
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.model.write import PRESS, Write
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate.match import find
from evoskill.runtime.skills.outputs import read
from evoskill.surfaces.desktop.presses import Presses
from evoskill.surfaces.desktop.surface import _typed_into
from evoskill.surfaces.pixels import marks
from evoskill.surfaces.pixels.perception import Pane, Perception

FORM = """<style>body {{ font: 14px sans-serif; margin: 30px; background: {0}; color: {1} }}
input, button {{ font: inherit; padding: 7px 12px; border: 1px solid #888; background: {0}; color: {1} }}
</style><h1>Supplier</h1><p>Name: <input value="Ada Park"></p><p>城市<br><input></p>
<p><label><input type=checkbox checked> Active</label></p><p><label><input type=checkbox> Blocked</label></p>
<p><button>Save</button> &nbsp; <button>{2}</button> &nbsp; <button>{3}</button></p>"""
ICON = '<svg width=16 height=16 stroke=currentColor stroke-width=2><path d="{}"/></svg>'
PLUS, CROSS = ICON.format("M8 1v14M1 8h14"), ICON.format("M2 2l12 12M14 2L2 14")


def see(browser, html, scale=1):
    size = {"viewport": {"width": 600, "height": 640}, "device_scale_factor": scale}
    with browser.new_context(**size) as context:
        page = context.new_page()
        page.set_content(html)
        pixels = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    return Perception().see(Screen(drawn=True), [Pane("page", pixels, scale=scale)])


def test_a_form_reads_the_same_at_another_scale_and_in_the_dark(browser, chinese_font):
    light = see(browser, FORM.format("#fff", "#111", PLUS, CROSS))
    dark = see(browser, FORM.format("#222", "#eee", PLUS, CROSS), 1.25)
    for screen in (light, dark):
        assert screen.headings == ["Supplier"]
        assert [(e.role, e.title, e.held) for e in screen.controls if e.role != "clickable"] == [
            ("textbox", "Name", "Ada Park"), ("textbox", "城市", ""),
            ("checkbox", "Active", "ticked"), ("checkbox", "Blocked", "unticked"),
            ("button", "Save", ""), ("button", "", ""), ("button", "", ""),
        ]  # fmt: skip
    then, now = ([e.look for e in screen.controls[-2:]] for screen in (light, dark))
    assert [[same_look(a, b) for b in now] for a in then] == [[True, False], [False, True]]


def test_only_what_has_changed_is_read_again(browser, monkeypatch, chinese_font):
    lines = "<p>Aspen Tiles<p>Willow Cycles<p>{}"
    see(browser, lines.format("Larch Timber"))
    made, real = [], marks.read_line
    monkeypatch.setattr(marks, "read_line", lambda ink: made.append(real(ink)) or made[-1])
    assert see(browser, lines.format("Sorrel Foods")).text.endswith("Sorrel Foods")
    assert [reading.text for reading in made] == ["Sorrel Foods"]


@pytest.mark.parametrize("font", ["13px sans-serif", "11px serif"])
def test_a_code_never_leads_to_its_neighbour(browser, font):
    chance, codes = random.Random(font), []
    while len(codes) < 16:
        code = "K" + "".join(chance.choices("0O1lI8B5S27", k=5))
        twin = code[:3] + chance.choice("0O1lI8B") + code[4:]
        codes += [code, twin] if code != twin else []
    lines = "".join(f"<div style='height: 36px'>{code}</div>" for code in codes)
    screen = see(browser, f"<body style='font: {font}; margin: 20px'>{lines}")
    for line, code in enumerate(codes):
        finding = find(Target(role="clickable", name="{code}"), screen, {"code": code})
        assert finding.state != "found" or (finding.element.box.centre[1] - 20) // 36 == line


def test_look_alikes_have_one_skeleton_and_other_texts_do_not():
    assert skeleton("Il-1O0 corn") == skeleton("ll-l00 com")
    assert len({*map(skeleton, ("1.50", "1,50", "150", "1.5", "Ann", "An"))}) == 6


@pytest.mark.parametrize(
    ("role", "name", "entered", "writes"),
    [
        ("button", "Archive", False, True),
        ("button", "", False, True),
        ("button", "Add", False, False),
        ("button", "Add", True, True),
        ("button", "Cancel", True, False),
        ("button", "Close", False, False),
        ("button", "Close", True, True),
        ("button", "Search", True, False),
        ("menuitem", "Save", False, True),
        ("menuitem", "保存", False, True),
        ("menuitem", "Save As...", False, False),
        ("clickable", "Reports", True, False),
    ],
)
def test_which_clicks_may_write(role, name, entered, writes):
    field = Element(ref="f", role="textbox", label="Name", input="text", value="Ada" * entered)
    control, presses = Element(ref="c", role=role, name=name), Presses()
    screen = Screen(url="desktop://app/", elements=[field, control])
    assert bool(presses.write_for(Action(kind="click", ref="c"), screen, control)) == writes


@pytest.mark.parametrize(
    "action",
    [
        {"key": "Enter"},
        {"key": "Space"},
        {"key": "y", "modifiers": ["Alt"]},
        {"key": "Control+KeyS"},
        {"kind": "type", "text": " "},
        {"kind": "check", "ref": "yes"},
    ],
)
def test_any_way_of_agreeing_to_a_grave_question_is_irreversible(action):
    asked = {"dialog": "Question", "layer": "1"}
    yes = Element(ref="yes", role="button", name="Yes", **asked)
    question = Element(role="text", name="Delete this record?", **asked)
    screen = Screen(url="desktop://app/", elements=[question, yes])
    action = Action(**{"kind": "press", **action})
    write = Presses().write_for(action, screen, yes if action.ref else None)
    assert risk_of("", [write.wording]) is Risk.IRREVERSIBLE


def test_text_that_a_dialog_only_hid_proves_nothing():
    def screen(*names):
        shown = [Element(role="clickable", name=name) for name in names]
        return Screen(url="desktop://app/", title="Travel - Books", drawn=True, elements=shown)

    def move(before, *writes):
        step = Step(index=0, source="agent", action=Action(kind="click", ref="r"), screen=before)
        return Operation("click", step, before, writes=list(writes))

    moves = [
        move(screen("Travel")),
        move(screen("OK"), Write(method=PRESS, url="desktop://app/ok")),
    ]
    values = {"account": "Travel", "note": "Summer"}
    for final, proved in ((screen("Travel"), False), (screen("Travel", "Summer"), True)):
        run = Run(task=StoredTask(text="Note it"), final=final)
        assert postcondition(run, moves, values)[1] == proved


def test_typing_goes_to_the_field_that_turned_to_dots_wherever_the_focus_seemed():
    user = Element(ref="u", role="textbox", input="text", value="ada", focused=True)
    code = Element(ref="c", role="textbox", input="text")
    before = Screen(elements=[user, code])
    after = Screen(elements=[user, code.but(input="password", value=marks.DOTS)])
    assert (_typed_into(before, after).input, _typed_into(before, before)) == ("password", None)


def test_a_field_in_doubt_gives_no_output():
    with pytest.raises(SkillStopped, match="for sure"):
        read(Element(role="textbox", input="text", value=f"INV-1O07{UNREAD}"), "", None, ())


def test_a_press_carries_the_row_that_is_selected_now_not_the_one_that_was_clicked():
    ada, bo = (
        Element(ref=n, role="clickable", name=n, box=Box(20, 0, 9, 9)) for n in ("Ada", "Bo")
    )
    delete, presses = Element(ref="d", role="button", name="Delete"), Presses()
    presses.note(Action(kind="click", ref="Ada"), ada)
    screen = Screen(url="desktop://app/", elements=[ada, bo.but(current=True), delete])
    write = presses.write_for(Action(kind="click", ref="d"), screen, delete)
    assert write.fields == {"selected": "Bo"}
