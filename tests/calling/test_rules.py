"""The rules of calls that need no browser."""

import csv
import io
import re
from contextlib import nullcontext
from datetime import date

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from evoskill import EvoskillError, Task
from evoskill.calling.start import start_address
from evoskill.calling.tools import portable
from evoskill.cli.io.row_output import as_csv, as_text
from evoskill.model.action import Action
from evoskill.model.controls import controls_of
from evoskill.model.inputs import checked, input_schema, worded
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.template import render
from evoskill.model.trajectory import Read, Run, Step, StoredTask
from evoskill.model.write import Write
from evoskill.retrieval.catalog import SkillInfo
from evoskill.retrieval.matching.aliases import alias_for, bind_alias
from evoskill.retrieval.matching.matcher import Choice, Offer, verified

NUMBER, DATE = {"type": "number"}, {"type": "string", "format": "date"}
SKILL = Skill(
    kind="composite", origin="https://shop.example", task="Add the supplier {name}",
    parameters=[Parameter(name="name", example="Acme")], steps=[SkillStep(kind="fill", value="{name}")],
)  # fmt: skip


def check(wanted, value):
    return checked("s", {"properties": {"v": wanted}, "required": ["v"]}, {"v": value})["v"]


@pytest.mark.parametrize(
    ("wanted", "value", "used"),
    [
        (NUMBER, 20.0, "20"), (NUMBER, 1e-7, "0.0000001"), (NUMBER, "9,50", "9,50"),
        (DATE, date(2027, 4, 1), "2027-04-01"), ({"type": "string"}, 17, "17"),
        ({"type": "boolean"}, "TRUE", "True"), ({"type": "array", "items": NUMBER}, 3, "[3]"),
    ],
)  # fmt: skip
def test_a_value_that_fits(wanted, value, used):
    assert str(check(wanted, value)) == used


@pytest.mark.parametrize(
    ("wanted", "value"),
    [
        (NUMBER, float("nan")), (NUMBER, True), (NUMBER, [1]), (DATE, "tomorrow"), (DATE, "2027-02-30"),
        ({"type": "string"}, {"a": 1}), ({"type": "string"}, None), ({"type": "boolean"}, "maybe"),
        ({"type": "string", "enum": ["AB", "Ab"]}, "ab"),
    ],
)  # fmt: skip
def test_a_value_that_does_not(wanted, value):
    with pytest.raises(EvoskillError):
        check(wanted, value)


def clicked(label, source="agent", **more):
    target = Element(role="link", name=label)
    return Step(index=0, source=source, action=Action(kind="click", ref="1"), target=target, **more)


def post(outcome, **more):
    return [Write(method="POST", url="https://shop.example/a", outcome=outcome, **more)]


@pytest.mark.parametrize(
    ("step", "is_safe"),
    [
        (clicked("Save", writes=post("refused")), True),
        (clicked("Save", writes=post("blocked")), True),
        (clicked("Save", writes=post("accepted")), False),
        (clicked("Save", writes=post("pending")), False),
        (clicked("Open", "skill", writes=post("accepted", background=True, sign="optional")), False),
        (clicked("Search", writes=post("accepted", background=True, sign="name")), True),
        (clicked("Save", writes=post("accepted", background=True, sign="name")), False),
        (clicked("Archive", reads=[Read(url="/archive/3", status=200)]), False),
        (clicked("Add supplier", reads=[Read(url="/new", status=200)]), True),
    ],
)  # fmt: skip
def test_what_is_safe_to_retry(step, is_safe):
    assert (
        is_safe_to_retry(Run(task=StoredTask(text="x"), status="failed", steps=[step])) is is_safe
    )


@pytest.mark.parametrize(
    ("text", "wording"),
    [
        ("We buy from Birch now", "We buy from {name} now"),
        ("Birch please", ""),
        ("We buy from them now", ""),
        ("Take on Birch if they are cheap", ""),
        ("Take on Birch with the key ⟦key⟧", ""),
    ],
)
def test_which_wordings_can_be_aliases(text, wording):
    assert alias_for("1", SKILL, Task(text), {"name": "Birch"}, "matcher", {}).wording == wording


@pytest.mark.parametrize("text", ["We buy from Elm and Oak now", "We buy from Elm now?", "We do not buy from Elm now"])  # fmt: skip
def test_an_alias_takes_no_near_miss(text):
    alias = alias_for("1", SKILL, Task("We buy from Birch now"), {"name": "Birch"}, "matcher", {})
    assert bind_alias(alias, SKILL, Task("We buy from Elm now")) == {"name": "Elm"}
    assert bind_alias(alias, SKILL, Task(text)) is None


@seed(1)
@given(st.lists(st.text(min_size=1), unique=True, max_size=6))
def test_tool_names_are_portable_and_distinct(names):
    made = []
    for name in names:
        made.append(portable(name, "skill", {*names, *made}))
    assert len({*made}) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in made)


@seed(1)
@given(st.lists(st.text(alphabet='=+-@1a ,;"\t\r\n'), min_size=1, max_size=4))
def test_no_cell_becomes_a_formula(cells):
    text = as_csv({"rows": [{"=a": cell} for cell in cells]})
    read = [row[0] for row in csv.reader(io.StringIO(text, newline=""))]
    assert [cell.removeprefix("'") for cell in read] == ["=a", *cells]
    assert not any(re.match(r"\s*([=+@]|-(?![\d,]+$))", cell) for cell in read)
    assert as_text(-9.5) == "-9.5"


def run_of(*steps, url=None):
    return Run(
        task=StoredTask(text="x", url=url), status="failed", code="marked", steps=list(steps)
    )


@pytest.mark.parametrize(
    ("label", "fields", "is_safe"),
    [
        ("Log in", {}, True), ("Continue", {"p": "⟦password⟧"}, True),
        ("Continue", {"email": "a@b.example", "csrf": "⟦token⟧"}, False),
        ("Delete account", {"p": "⟦password⟧"}, False),
    ],
)  # fmt: skip
def test_which_writes_of_a_login_screen_count(label, fields, is_safe):
    box = [Element(role="textbox", input="password"), Element(role="button", name="Log in")]
    step = clicked(label, screen=Screen(elements=box), writes=post("accepted", fields=fields))
    assert step.screen.is_login
    assert is_safe_to_retry(run_of(step)) is is_safe


@pytest.mark.parametrize(
    ("taught", "query", "start"),
    [
        ("/s?page=2&tab=all", {}, "/s?page=2&tab=all"), ("/s?id=5", {}, ""), ("/s?orderId=A", {}, ""),
        ("/s?order=17", {}, ""), ("/s#order=17", {}, ""), ("/s#17", {}, ""),
        ("/s?q=Acme", {}, "/s"), ("/s?q=Acme", {"q": "{name}"}, "/s?q=B+%26+Co"),
    ],
)  # fmt: skip
def test_where_a_call_starts(taught, query, start):
    skill = SKILL.but(steps=[SKILL.steps[0].but(scene=Scene(path="/s", query=query))])
    saved = clicked("Save", writes=post("accepted", fields={"order": "17"}))
    found = start_address(skill, run_of(saved, url=SKILL.origin + taught), {"name": "B & Co"})
    assert found == (start and SKILL.origin + start)


ORDER = SKILL.but(
    task="Order {amount} for {name} in {region}",
    parameters=[Parameter(name=n, example=e) for n, e in {"amount": "9", "name": "Acme", "region": "Europe"}.items()],
)  # fmt: skip
REGIONS = {"region": ("Europe", "Asia")}


@pytest.mark.parametrize(
    ("text", "source", "is_alias"),
    [
        ("Send out 5 to Birch far east", "matcher", True), ("Send out 5 to Birch far east", "use_skill", False),
        ("Send out 5 to Birch in asia", "use_skill", True), ("Send out 5 to Birch at gate 5 in Asia", "matcher", False),
        ("Send out 5 to Asia Timber", "matcher", False),
    ],
)  # fmt: skip
def test_an_alias_keeps_only_what_its_own_words_mean(text, source, is_alias):
    values = {
        "amount": "5",
        "name": "Birch" if "Birch" in text else "Asia Timber",
        "region": "Asia",
    }
    assert bool(alias_for("1", ORDER, Task(text), values, source, REGIONS).wording) is is_alias


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("Send 5 to ann.", True), ("Send lot-5 to ann in Asia, not Europe", True), ("Send -5 to ann", False),
        ("Send .5 to ann", False), ("Send 5 to ann@b.example", False), ("Send 5 to jo-ann", False),
        ("Send 5 to ann in Europe", False),
    ],
)  # fmt: skip
def test_a_matchers_values_are_the_tasks_own(text, passes):
    info = SkillInfo("order", "", "reversible", "active", "", input_schema(ORDER, {}), [])
    choice = Choice("order", {"amount": "5", "name": "ann", "region": "Asia"})
    with nullcontext() if passes else pytest.raises(EvoskillError):
        verified(choice, Task(text), Offer("1", info, ORDER, REGIONS))


@pytest.mark.parametrize(
    ("example", "field", "wanted"),
    [
        ("May", {"options": ["May", "June"]}, {"enum": ["May", "June"]}),
        ("2027-05-01", {"options": ["May", "June"]}, {"format": "date"}),
        ("2027-05-01", {"input": "number"}, {"format": "date"}),
        ("NO", {"options": ["Norway", "Peru"]}, {"examples": ["NO"]}),
        ("ada", {"options": ["ada", "bo", "⟦user⟧"]}, {"examples": ["ada", "bo"]}),
    ],
)
def test_a_schema_admits_the_skills_own_example(example, field, wanted):
    step = SkillStep(kind="select", value="{name}", target=Target(role="combobox", name="When"))
    skill = SKILL.but(parameters=[Parameter(name="name", example=example)], steps=[step])
    screen = Screen(elements=[Element(role="combobox", name="When", **{"input": "select"} | field)])
    schema = input_schema(skill, controls_of(skill, [run_of(clicked("Save", screen=screen))]))
    schema["properties"]["name"].pop("description", None)
    assert schema["properties"]["name"] == {"type": "string"} | wanted
    released = run_of(clicked("Save", screen=screen)).but(code="")
    assert not controls_of(skill, [released])["name"].is_fixed


@pytest.mark.parametrize("slot", ["{name}", "{name|number}", "{name|number:,}", "{name|number:.}"])
def test_a_number_with_three_decimals_is_not_read_as_thousands(slot):
    skill = SKILL.but(steps=[SkillStep(kind="fill", value=slot)])
    assert float(render(slot, worded(skill, {"name": 2.125}))) == 2.125
