import pytest

from benchmarks.attempt import blame
from benchmarks.cache import record, substitute
from benchmarks.miniwob.demonstrations import _SCRIPTS
from benchmarks.miniwob.pages import PAGES, content
from benchmarks.steps import steps_done
from benchmarks.stopwatch import Stopwatch
from benchmarks.tasks import TEMPLATES
from evoskill import Action
from evoskill.model.screen import Cell, Element, Screen
from evoskill.model.trajectory import Run, Step, StoredTask

ROWS = {name: [Cell(column="Name", text=name)] for name in ("Ada", "Bo")}


def did(kind, name, row="", error="", **action):
    target = Element(ref=f"{name}{row}", role="button", name=name, row=row)
    others = [target.but(ref=f"{name}{other}", row=other) for other in ROWS if row]
    return Step(
        index=0, source="agent", action=Action(kind=kind, x=1, y=1, **action), target=target,
        screen=Screen(rows=ROWS, elements=others or [target]), error=error,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("written", "action", "matches"),
    [
        ("Click Save", did("click", "Save"), True),
        ("Click Save", did("click", "Cancel"), False),
        ("Click Save", did("click", ""), False),
        ("Click Save", did("click", "Save", error="It is disabled."), False),
        ("Click the Name heading again", did("click", "Sort by name"), True),
        ('Click Edit in the row of "Ada"', did("click", "Edit", row="Ada"), True),
        ('Click Edit in the row of "Ada"', did("click", "Edit", row="Bo"), False),
        ('Type "5" into Price', did("fill", "Price *", text="5"), True),
        ('Type "5" into Price', did("fill", "Price", text="6"), False),
        ('Type "5" into Price', did("fill", "Stock", text="5"), False),
        ('Type "s3cret" into Password', did("fill", "Password", text="⟦password⟧"), True),
        ('Choose "Legal" in Department', did("select", "Department", text="Legal"), True),
        ('Choose "Legal" in Department', did("click", "Legal"), True),
        ("Press Enter", did("press", "Search", key="Enter"), True),
        ("Press Enter", did("press", "Search", key="Tab"), False),
    ],
)
def test_matching_an_action_to_a_step(written, action, matches):
    steps = [written, "Click Finish"]
    assert steps_done(steps, [action], {"password": "s3cret"}, passed=False) == matches


def test_steps_count_in_order_once_each_and_never_all_for_a_failure():
    def count(*names, passed=False):
        steps = ["Click One", "Click Two", "Click Three", "Click Four"]
        return steps_done(steps, [did("click", name) for name in names], {}, passed=passed)

    assert count("One", "Other", "Three") == 2
    assert count("One", "One") == count("Three", "Two", "One") == 1
    assert count("One", "Two", "Three", "Four") == 3
    assert count(passed=True) == 4


def test_a_stray_action_earns_no_step_of_any_template():
    stray = [did("click", "Zzz"), did("fill", "Zzz", text="zzz")]
    for template in TEMPLATES:
        task = template.instance(0)
        assert steps_done(task.steps, stray, task.values, passed=False) == 0, template.id


def test_who_is_blamed_for_a_wrong_write():
    assert blame(["x"], None, skill_acted=True) == {"skill": 1}
    assert blame(["x", "y"], {"x", "undone"}, skill_acted=True) == {"skill": 1, "both": 1}
    assert blame(["x", "y"], set(), skill_acted=False) == {"agent": 2}
    assert blame([], {"x"}, skill_acted=True) == {}


def test_a_paused_stopwatch_does_not_count():
    watch = Stopwatch(iter([100, 102, 109, 110]).__next__)
    with watch.paused():
        pass
    assert watch.seconds == 3


def test_the_cache_swaps_whole_values_at_once():
    old, new = {"a": "5", "b": "7", "password": "x"}, {"a": "7", "b": "9", "password": "y"}
    assert substitute("5 of 57, then 7: ⟦password⟧", old, new) == "7 of 57, then 9: y"


def test_the_cache_keeps_a_control_by_its_row_and_drops_refused_actions():
    steps = [did("click", "Save", error="refused"), did("click", "Edit", row="Bo")]
    run = Run(task=StoredTask(text="Edit Bo"), steps=steps)
    target = {"role": "button", "title": "Edit", "row": ["Bo"], "nth": 0}
    assert record(run, {"name": "Bo"})["moves"] == [{"action": {"kind": "click"}, "target": target}]
    assert record(run, {})["moves"][0]["target"]["nth"] == 1


def test_each_listed_page_has_a_demonstration_and_no_other_page_is_served(tmp_path):
    assert sorted(_SCRIPTS) == sorted(PAGES)
    for name in ("miniwob/click-tab.html", "miniwob/unlisted.html", "core/core.js"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("body")
    assert b"startEpisodeReal" in content(tmp_path, "/miniwob/click-tab.html")
    assert content(tmp_path, "/core/core.js") == b"body"
    assert content(tmp_path, "/miniwob/unlisted.html") is None
    assert content(tmp_path, "/core/../miniwob/unlisted.html") is None
