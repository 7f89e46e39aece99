"""Each mend as a function: where it applies, what it changes, and what it refuses."""

import pytest

from evoskill import Task
from evoskill.curation.mends import conditions, optional, parameters, reads, targets
from evoskill.curation.vetting import vet
from evoskill.errors import InputError, NotFoundError
from evoskill.model.requests.reply import ReplyShape
from evoskill.model.risk import Risk
from evoskill.model.screen import Cell, Element, Screen
from evoskill.model.skill import Ending, SkillStep, Trigger
from evoskill.model.target import Scene, Target
from evoskill.model.write import Write, WriteSpec
from evoskill.retrieval.matching.exact import bind
from tests.curation.samples import FORM, ORIGIN, click, fill, save, supplier

NAMED = Cell(column="Name", text="{name}")
READ = SkillStep(kind="read", target=Target(role="text", label="Total"), output="total")
SCENE = Scene(
    path="/a", query={"tab": "2"}, headings=["A", "B"], shows=["Order 7"], says=["Hi", "Ho"],
    holds={"City": "Oslo"}, shape=["button:save"],
)  # fmt: skip


def of(*steps, task="Add the supplier {name}", **changes):
    return supplier(task, steps=list(steps), **changes)


def in_row(*cells, name="Edit", **more):
    return click(name).but(target=Target(role="button", name=name, row=list(cells), **more))


def posting(label, path, status=200, **fields):
    write = WriteSpec(method="POST", path=path, fields=fields, reply=ReplyShape(status=status))
    return click(label, writes=[write], risk=Risk.REVERSIBLE)


def sent(path, method="POST", **fields):
    return Write(method=method, url=ORIGIN + path, fields=fields, kind=f"{method} {path} 1")


# Conditions


@pytest.mark.parametrize(
    ("key", "rest"),
    [
        ("path", {"path": None}),
        ("query.0", {"query": {}}),
        ("headings", {"headings": []}),
        ("shows.0", {"shows": []}),
        ("says.1", {"says": ["Hi"]}),
        ("holds.0", {"holds": {}}),
        ("shape", {"shape": []}),
    ],
)
def test_one_condition_of_any_scene_goes_and_nothing_else(key, rest):
    trigger, ending = Trigger(scene=SCENE, placement="before"), Ending(postcondition=SCENE)
    skill = of(click("Go", scene=SCENE), trigger=trigger, postcondition=SCENE, otherwise=ending)
    looser = SCENE.but(**rest)
    assert len(conditions.requirements(skill)) == 4 * 8
    for place, changed in {
        "step.0": {"steps": [click("Go", scene=looser)]},
        "trigger": {"trigger": trigger.but(scene=looser)},
        "end": {"postcondition": looser},
        "otherwise": {"otherwise": Ending(postcondition=looser)},
    }.items():
        assert conditions.drop(skill, f"{place}.{key}").skill == skill.but(**changed)


def test_a_target_loses_a_cell_or_a_required_attribute():
    skill = of(in_row(NAMED, Cell(column="State", text="New"), must=["section"], section="Top"))
    assert conditions.drop(skill, "step.0.row.1").skill.steps[0].target.row == [NAMED]
    assert conditions.drop(skill, "step.0.must.section").skill.steps[0].target.must == []
    with pytest.raises(NotFoundError):
        conditions.drop(skill, "step.0.row.2")


@pytest.mark.parametrize(
    ("skill", "key", "why"),
    [
        (of(in_row(NAMED), save(name="{name}")), "step.0.row.0", "ties the target to {name}"),
        (
            of(fill("Find", "{name}"), save().but(scene=Scene(shows=["{name}"]))),
            "step.1.shows.0",
            "Nothing else checks {name}",
        ),
        (
            of(in_row(Cell(column="Name", text="Acme")), task="Edit Acme"),
            "step.0.row.0",
            "The task names",
        ),
        (
            of(click("Go"), trigger=Trigger(scene=FORM, intent="Save", placement="instead")),
            "trigger.intent",
            "would act on any",
        ),
    ],
)
def test_the_last_tie_to_the_record_or_the_action_stays(skill, key, why):
    with pytest.raises(InputError, match=why):
        conditions.drop(skill, key)


@pytest.mark.parametrize(
    ("steps", "key", "proves", "caution"),
    [
        ([posting("Save", "/save")], "says.0", False, "last proof of success"),
        ([posting("Save", "/save")], "headings", False, "last proof of success"),
        ([save()], "says.0", False, "The reply to the write does"),
        ([click("Open")], "says.0", False, "last proof of success"),
        ([click("Open")], "headings", True, ""),
        ([click("Open", scene=Scene(path="/done"))], "headings", False, "last proof of success"),
        ([click("Open"), READ], "headings", True, ""),
        ([click("Open"), READ], "says.0", False, "last proof of success"),
    ],
)
def test_a_screen_proves_nothing_once_its_proof_is_dropped(steps, key, proves, caution):
    final = Scene(path="/done", headings=["Done"], says=["{name} is there"])
    mended = conditions.drop(of(*steps, postcondition=final, visible_proof=True), f"end.{key}")
    assert mended.skill.visible_proof is proves
    assert caution in "".join(mended.cautions)
    assert bool(mended.cautions) is not proves


@pytest.mark.parametrize(
    ("final", "key", "stays"),
    [
        (FORM.but(says=["{name}"]), "says.0", True),
        (FORM.but(headings=["Done"], says=["{name}"]), "headings", True),
        (FORM.but(says=["{name} was added"]), "says.0", True),
        (FORM.but(says=["{name} was added"]), "headings", False),
        (FORM.but(path="/done", says=["{name}"]), "says.0", False),
    ],
)
def test_what_tells_a_saved_form_from_its_echo_stays(final, key, stays):
    skill = of(posting("Save", "/save", name="{name}"), postcondition=final, visible_proof=True)
    if stays:
        with pytest.raises(InputError, match="last proof of success"):
            conditions.drop(skill, f"end.{key}")
    else:
        assert not conditions.drop(skill, f"end.{key}").skill.visible_proof


def test_a_condition_goes_everywhere_but_where_it_must_stay():
    record = Scene(shows=["{name}"])
    skill = of(click("Open", scene=record), save().but(scene=record), postcondition=record)
    mended = conditions.drop_everywhere(skill, "step.1.shows.0")
    scenes = [*(step.scene for step in mended.skill.steps), mended.skill.postcondition]
    assert scenes == [Scene(), record, Scene()]
    assert any(caution.startswith("It stays at step 2") for caution in mended.cautions)


# Optional steps


def test_a_step_becomes_optional_once():
    skill = of(fill("City", "Oslo"), click("Details"), save(city="Oslo"))
    mended = optional.make_optional(skill, 1).skill
    assert [step.optional for step in mended.steps] == [False, True, False]
    assert optional.required_steps(mended) == [0, 2]
    assert "must still carry city" in optional.make_optional(skill, 0).cautions[0]


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (save(), "makes a change"),
        (click("Delete", risk=Risk.IRREVERSIBLE), "makes a change"),
        (READ, "gets what the task asks for"),
        (click("Export", downloads=True), "gets what the task asks for"),
        (fill("Name", "{name}"), "uses {name}"),
        (in_row(NAMED), "uses {name}"),
        (click("Urgent", "checkbox", kind="check"), "The task asks for this entry"),
        (click("Next", scene=Scene(shows=["{name}"])), "Only this step checks {name}"),
        (click("Next", optional=True), "optional already"),
        (SkillStep(kind="reload"), "no target"),
    ],
)
def test_a_step_that_the_task_needs_stays_required(step, why):
    with pytest.raises(InputError, match=why):
        optional.make_optional(of(step, click("On"), task="Mark {name} as urgent"), 0)


def test_a_skill_keeps_one_step_to_take():
    with pytest.raises(InputError, match="doing nothing"):
        optional.make_optional(of(click("Open")), 0)


# Parameters

WORDING = "Add {name} in {city}"


def test_a_text_becomes_a_parameter_wherever_it_is_repeated():
    def skill_with(city, lower, task):
        reply = ReplyShape(status=201, location=f"/cities/{lower}", message=f"Saved in {city}")
        commit = save(name="{name}", city=city, note="Oslofjord")
        commit = commit.but(
            writes=[commit.writes[0].but(reply=reply)], scene=FORM.but(holds={"City": city})
        )
        steps = [fill("Oslo", city), click(city, "option"), click("Oslo"), commit]
        return of(
            *steps, task=task, directions=[f"Type {city}"], notices=[f"{{name}} is in {city}"],
            postcondition=Scene(headings=["Oslo Ltd"], says=[f"{{name}}, {city}"]),
        )  # fmt: skip

    skill = skill_with("Oslo", "oslo", "Add {name} in Oslo")
    fixed = parameters.fixed_texts(skill)
    assert [(text.key, text.text) for text in fixed] == [("0.value", "Oslo"), ("1.name", "Oslo")]
    assert parameters.suggested_wording(skill, fixed[0], "city") == WORDING
    mended = parameters.make_parameter(skill, "0.value", "city", WORDING)
    expected = skill_with("{city}", "{city|lower}", WORDING)
    assert mended.skill.but(parameters=skill.parameters) == expected
    assert mended.cautions == []
    assert bind(vet(mended.skill), Task("Add Bo Lind in Rome")) == {
        "name": "Bo Lind",
        "city": "Rome",
    }


def test_a_short_text_is_replaced_only_where_it_was_entered_and_sent():
    skill = of(
        posting("Open", "/open", page="1"), fill("Count", "1"), fill("Floor", "1"),
        save(count="1", code="A 1"), wordings=["Create {name}"],
    )  # fmt: skip
    mended = parameters.make_parameter(skill, "1.value", "count", "Add {count} of {name}")
    assert [step.value for step in mended.skill.steps[1:3]] == ["{count}", "1"]
    assert [w.fields for w in mended.skill.writes] == [
        {"page": "1"}, {"count": "{count}", "code": "A 1"}
    ]  # fmt: skip
    assert mended.skill.wordings == []
    assert "no longer calls it" in mended.cautions[0]


def test_a_fixed_row_becomes_the_row_of_a_value():
    row = in_row(Cell(column="City", text="Oslo"), href="/cities/7", must=["href"])
    target = parameters.make_parameter(of(row), "0.row.0", "city", WORDING).skill.steps[0].target
    assert (target.parameters, target.href, target.must) == ({"city"}, "", [])


@pytest.mark.parametrize(
    ("name", "wording", "why"),
    [
        ("", WORDING, "cannot name a parameter"),
        ("my city", WORDING, "cannot name a parameter"),
        ("a|b", WORDING, "cannot name a parameter"),
        ("1st", WORDING, "cannot name a parameter"),
        ("Name", WORDING, "is taken"),
        ("item", WORDING, "is taken"),
        ("total", WORDING, "is taken"),
        ("city", "Add {name}", "must have {city}"),
        ("city", "Add it in {city}", "must have {name}"),
        ("city", WORDING + " {zip}", "{zip}, which is no parameter"),
        ("city", WORDING + " {*}", "which is no parameter"),
        ("city", "{name} {city}", "say what to do"),
    ],
)
def test_a_bad_name_or_wording_is_explained(name, wording, why):
    with pytest.raises(InputError, match=why):
        parameters.make_parameter(supplier(extra=[READ]), "1.value", name, wording)


def test_the_choice_of_an_operation_is_no_parameter():
    skill = of(fill("Action", "archive").but(kind="select"), save(action="archive"))
    with pytest.raises(InputError, match="another operation"):
        parameters.make_parameter(skill, "0.value", "city", WORDING)


# Reads

LOOK = posting("Go", "/api/q", text="{name}")


@pytest.mark.parametrize(
    ("skill", "why"),
    [
        (of(LOOK, in_row(NAMED), save()), ""),
        (of(LOOK, save(name="{name}")), ""),
        (of(posting("Tab", "/api/q"), save(name="{name}")), ""),
        (of(LOOK, READ, task="What is the total of {name}?"), ""),
        (of(LOOK), "the commit that carries {name}"),
        (of(LOOK, READ), "the commit that carries {name}"),
        (of(LOOK, save()), "the commit that carries {name}"),
        (of(posting("Save", "/api/q", text="{name}"), in_row(NAMED), save()), "the commit"),
        (of(posting("Go", "/api/q")), "with which the task ends"),
        (of(posting("Go", "/api/q", 201), save()), "creates something"),
        (of(posting("Delete", "/api/q"), save()), "cannot be taken back"),
        (of(posting("Tab", "/api/q"), LOOK), "cannot be told from"),
    ],
)
def test_a_declared_write_is_a_read_unless_the_task_needs_it(skill, why):
    request = next(reads.declared_requests(skill, [sent("/api/q")]))
    if why:
        with pytest.raises(InputError, match=why):
            request.as_read()
        return
    mended = vet(request.as_read().skill, skill)
    assert (mended.writes, mended.background) == (skill.writes[1:], ["POST /api/q 1"])
    assert mended.steps[0].risk is Risk.READ_ONLY
    assert mended.visible_proof is (not mended.writes)


def test_a_write_after_the_commit_is_a_read_only_if_its_step_leads_elsewhere():
    last = posting("Done", "/api/q")
    tab = last.but(target=Target(role="tab", name="History"))
    assert reads.declared_as_read(of(save(), tab), 1, 0).skill.writes == save().writes
    with pytest.raises(InputError, match="with which the task ends"):
        reads.declared_as_read(of(save(), last), 1, 0)


def test_a_write_that_no_run_has_recorded_may_come_once():
    mended = reads.declared_as_read(of(LOOK, save(name="{name}")), 0, 0).skill
    assert [str(write) for write in mended.steps[0].optional_writes] == ["POST /api/q"]
    assert mended.background == []


@pytest.mark.parametrize(
    ("write", "index", "why"),
    [
        (sent("/api/hints", text="Bo"), 0, ""),
        (sent("/api/hints", text="Bo"), None, ""),
        (sent("/api/search", text="Bo"), 1, ""),
        (sent("/api/v2", text="Bo"), 1, "in place of the step's own write"),
        (sent("/api/save", name="Other"), None, "cannot be told from"),
        (sent("/api/update", text="Bo"), 0, "speaks of a change"),
        (sent("/api/delete"), 0, "cannot be taken back"),
        (sent("/api/hints", "PUT"), 0, "is no lookup"),
        (sent("/api/hints").but(truncated=True), 0, "too large"),
    ],
)
def test_a_held_request_is_a_read_unless_it_may_be_the_commit(write, index, why):
    skill = of(click("Next"), save(name="{name}"))
    if why:
        with pytest.raises(InputError, match=why):
            reads.held_as_read(skill, write, {"name": "Bo"}, index)
    else:
        mended = reads.held_as_read(skill, write, {"name": "Bo"}, index).skill
        assert mended == skill.but(background=[write.kind])


# Targets

LIST = Screen(
    url=f"{ORIGIN}/suppliers/new", title="New supplier",
    elements=[
        *(
            Element(ref=row + name, role="button", name=name, row=row, column="Do")
            for row in "ab" for name in ("Open", "Delete")
        ),
        Element(ref="x", role="link", name="More"),
        Element(ref="y", role="link", name="More"),
        Element(ref="n", role="textbox", name="Note", input="text"),
        Element(ref="h", role="button", name="Unseen", hidden=True),
    ],
    rows={"a": [Cell(column="Name", text="Ada Park")], "b": [Cell(column="Name", text="Bo Lind")]},
)  # fmt: skip
BO = {"name": "Bo Lind"}


def test_controls_of_one_name_are_told_apart_and_suit_the_step():
    said = [choice.said for choice in targets.choices(click("Edit"), LIST)]
    assert len(set(said)) == len(said) == 7
    assert said[2] == 'button "Open" in the row of "Bo Lind"'
    assert said[5] == 'link "More", 2 of 2'
    assert [choice.place for choice in targets.choices(fill("Name", "x"), LIST)] == [6]


def test_a_picked_row_stays_bound_to_its_parameter():
    mended = targets.retarget(of(in_row(NAMED), save()), 0, LIST, 2, BO)
    assert mended.skill.steps[0].target.describe() == 'button "Open" in the row of "{name}"'
    assert mended.cautions == []
    looping = of(in_row(NAMED.but(text="{item}")).but(each="names"))
    values = {"names.0": "Ada Park", "names.1": "Bo Lind"}
    assert targets.retarget(looping, 0, LIST, 2, values).skill.steps[0].target.parameters == {
        "item"
    }


@pytest.mark.parametrize(
    ("step", "place", "why"),
    [
        (in_row(NAMED), 0, 'belongs to "Bo Lind"'),
        (in_row(NAMED), 3, "cannot be taken back"),
        (click("Edit"), 4, "cannot be told from others"),
        (click("Edit"), 7, "no such target"),
        (fill("Name", "x"), 0, "no such target"),
    ],
)
def test_a_pick_that_could_act_wrongly_is_refused(step, place, why):
    with pytest.raises((InputError, NotFoundError), match=why):
        targets.retarget(of(step, save()), 0, LIST, place, BO)
