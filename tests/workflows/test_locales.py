"""Rows in other locales, from the file to the server."""

from unittest.mock import Mock

import pytest

from evoskill import EvoskillError, Task, Workflow
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.runtime.skills.conversions import Conversions
from tests.support.teaching import yes

PAY = {"call": "pay", "with": {"sum": "{row.betrag|money}"}}


def paid(library, tmp_path, text, steps=(PAY,), **options):
    (tmp_path / "rows.csv").write_text(text, encoding="utf-8")
    sums, loop = [], {"csv": str(tmp_path / "rows.csv"), "steps": [*steps], **options}
    workflow = Workflow(
        {"name": "pay", "steps": [loop]}, functions={"pay": lambda sum: sums.append(sum)}
    )
    assert workflow.run(library.wrap(None)).status == "success"
    return sums


@pytest.mark.parametrize(
    ("text", "options", "sums"),
    [
        ("Name;Betrag\nA;1.200\nB;9,50", {}, ["1200.00", "9.50"]),
        ("Name;Betrag;Skonto\nA;1.200;0,5\nB;1,250;1", {}, ["1200.00", "1.25"]),
        ("Name;Betrag\nA;1.200\nB;1,250", {"locale": "de-DE"}, ["1200.00", "1.25"]),
        ('Name,Betrag\nA,"1,250"\nB,7', {}, ["1250.00", "7.00"]),
        ("Betrag\n\nName;Betrag\nA;1.200,00\nB;9,50\nSumme;1.209,50", {}, ["1200.00", "9.50"]),
    ],
)
def test_an_amount_is_read_as_its_file_writes_it(library, tmp_path, text, options, sums):
    assert paid(library, tmp_path, text, **options) == sums


@pytest.mark.parametrize("amount", ["1.200", "1,250"])
def test_an_ambiguous_amount_is_refused_before_the_first_row(library, tmp_path, amount):
    with pytest.raises(EvoskillError, match=f'row 2: "{amount}" may be .* set `locale`'):
        paid(library, tmp_path, f"Name;Betrag;Version\nA;7;1.2\nB;{amount};1.3")


@pytest.mark.parametrize(
    "text",
    [
        'Name,Betrag,Sizes\nA,1.125,"38,40"',
        'Name,Betrag,Skonto\nA,"1,250","3,5%"',
        'Name,Betrag,Datum\nA,"1,250",01.04.2027',
    ],
)
def test_a_comma_separated_file_with_mixed_signs_settles_nothing(library, tmp_path, text):
    with pytest.raises(EvoskillError, match="set `locale`"):
        paid(library, tmp_path, text)


def test_a_branch_compares_the_number_that_is_meant(library, tmp_path):
    def branch(**test):
        then = [{"call": "pay", "with": {"sum": "{row.name}"}}]
        text = "Name;Betrag\nA;1.200\nB;0,00\nC;599,99"
        return paid(library, tmp_path, text, [{"if": "{row.betrag}", **test, "then": then}])

    assert (branch(above=600), branch(equals=0), branch(one_of=[1200])) == (["A"], ["B"], ["A"])


def test_cells_are_converted_for_native_controls(lesson, tmp_path):
    html = """<h1>Rechnung</h1><label>Fällig <input type=date id=d></label>
    <label>Betrag <input type=number step=any id=n></label><label>Skonto <input id=s></label>
    <button onclick="post('bill', {due: d.value, sum: n.valueAsNumber, off: s.value})">Speichern</button>"""

    def script(page, **values):
        for selector, value in zip(("#d", "#n", "#s"), values.values(), strict=True):
            page.fill(selector, value)
        page.click("button")

    taught = lesson("Buche {sum} mit {off} zum {due}", html)
    taught.teach(script, due="2027-02-15", sum="980", off="12.75")
    (tmp_path / "rows.csv").write_text("due;sum;off\n01.04.2027;1.200;2,5\n3.5.2027;9,50;1.000")
    given = {name: f"{{row.{name}}}" for name in ("due", "sum", "off")}
    steps = [
        {"csv": str(tmp_path / "rows.csv"), "steps": [{"skill": taught.stored.name, "with": given}]}
    ]
    agent = taught.library.wrap(None, approve=yes)
    result = Workflow({"name": "pay", "steps": steps}).run(agent, page=taught.page)
    assert (result.status, [data for _, data in taught.site.writes]) == ("success", [
        {"due": "2027-04-01", "sum": 1200, "off": "2.5"},
        {"due": "2027-05-03", "sum": 9.5, "off": "1000"},
    ]), result.reason  # fmt: skip
    stopped = taught.replay(None, due="01/04/2027", sum="5", off="1.5")
    assert (stopped.status, "`locale`" in stopped.reason, taught.site.writes) == (
        "failed",
        True,
        [],
    )


def test_a_value_is_converted_from_its_source_for_each_field():
    steps = [SkillStep(kind="fill", value="{v}")]
    parameters = [Parameter(name="v", example="980")]
    skill = Skill(kind="composite", origin="", task="Set {v}", parameters=parameters, steps=steps)
    session = Mock(settings=Mock(locale="en-US"), task=Task("Set 1.125"))
    values, screen, entered = {"v": "1.125"}, Screen(language="de"), []
    conversions = Conversions(session, Mock(skill=skill, values=values))
    conversions.at_start(screen)
    for control in ("number", "text", "number"):
        conversions.before_entry(steps[0], Element(role="textbox", input=control), screen)
        entered.append(values["v"])
    assert entered == ["1.125", "1,125", "1.125"]


def test_a_grouped_amount_is_learned_as_a_number(lesson):
    html = """<script>document.documentElement.lang = 'de'</script><h1>Artikel</h1>
    <label>Preis <input type=number step=any id=n></label>
    <button onclick="post('price', {sum: n.valueAsNumber})">Speichern</button>"""

    def script(page, sum):
        page.fill("#n", "1200")
        page.click("button")

    taught = lesson("Setze den Preis auf {sum}", html).teach(script, sum="1.200")
    for said, number in {"9,5": 9.5, "2.500": 2500, "1,125": 1.125}.items():
        result = taught.replay(sum=said)
        assert result.status == "success", result.reason
        assert [data for _, data in taught.site.writes] == [{"sum": number}]
