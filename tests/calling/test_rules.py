"""The rules of calls that need no browser."""

import csv
import io
import re
from datetime import date

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from evoskill import EvoskillError, Task
from evoskill.calling.tools import portable
from evoskill.cli.io.row_output import as_csv, as_text
from evoskill.model.action import Action
from evoskill.model.inputs import checked
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.screen import Element
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.trajectory import Read, Run, Step, StoredTask
from evoskill.model.write import Write
from evoskill.retrieval.matching.aliases import alias_for, bind_alias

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
