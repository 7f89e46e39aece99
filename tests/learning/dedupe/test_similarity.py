import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoskill.learning.dedupe.similarity import bucket_key, compare
from evoskill.model.skill import Parameter, SkillStep
from evoskill.model.target import Scene
from tests.curation.samples import FORM, click, fill, save, supplier

LONG = [fill(f"Field {n}", "x") for n in range(20)]


def with_step(index, step, **options):
    skill = supplier(extra=LONG, **options)
    steps = list(skill.steps)
    steps[index] = step
    return skill.but(steps=steps)


@pytest.mark.parametrize(
    "copy",
    [
        supplier("Create a supplier called {who}", name="who"),
        supplier("新增供应商{name}"),
        supplier(extra=[click("Got it", optional=True)]),
        supplier(extra=[click("City", "textbox")]),
        supplier(postcondition=Scene(says=["Saved {name}"])),
    ],
)
def test_near_copies(copy):
    assert compare(supplier(), copy).objection == compare(copy, supplier()).objection == ""
    assert bucket_key(copy) == bucket_key(supplier())


@pytest.mark.parametrize(
    "other",
    [
        with_step(-2, click("Express")),
        with_step(1, fill("City", "Bergen")),
        with_step(-1, save(name="{name}", status="draft")),
        with_step(-1, save(name="{name}").but(scene=Scene(path="/customers/new"))),
        with_step(0, fill("Nickname", "{name}")),
        supplier(extra=[*LONG, click("Preferred", "checkbox", kind="check")]),
        supplier(extra=[*LONG, click("Archived", "tab")]),
        supplier(extra=[*LONG, click("Notify all", optional=True)]),
        supplier(extra=[*LONG, SkillStep(kind="press", value="Enter", scene=FORM)]),
        supplier("Remove the supplier {name}", extra=LONG),
        supplier("Do not add the supplier {name}", extra=LONG),
        supplier(extra=LONG, parameters=[Parameter(name="name"), Parameter(name="k", pinned=True)]),
    ],
)
def test_different_deeds_never_merge_however_alike(other):
    for likeness in (compare(supplier(extra=LONG), other), compare(other, supplier(extra=LONG))):
        assert likeness.steps > 0.9
        assert "different things" in likeness.objection


@pytest.mark.parametrize("tasks", [("Lock {name}", "Unlock {name}"), ("启用{name}", "停用{name}")])
def test_one_switch_for_two_deeds(tasks):
    assert "different things" in compare(*map(supplier, tasks)).objection


def test_the_thresholds():
    waits = supplier(extra=[SkillStep(kind="wait")] * 2)
    assert "80% in steps" in compare(supplier(), waits).objection
    elsewhere = [s.but(scene=FORM.but(headings=["New customer"])) for s in supplier().steps]
    assert "50% alike in scene" in compare(supplier(), supplier(steps=elsewhere)).objection


@settings(max_examples=40)
@given(st.integers(2, 21), st.text(min_size=1).filter(lambda text: text != "x"))
def test_any_other_entry_is_another_deed(index, value):
    skill = supplier(extra=LONG)
    assert compare(skill, with_step(index, skill.steps[index].but(value=value))).difference
