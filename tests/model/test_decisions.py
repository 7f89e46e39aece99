"""Reading a task's condition, comparing values, and noticing a skill that does neither."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoskill.model import template
from evoskill.model.comparison import Incomparable, compare
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.screen import Cell
from evoskill.model.skill import Condition, Parameter, Skill, SkillStep, Trigger
from evoskill.model.stated_condition import stated_condition
from evoskill.model.target import Scene, Target
from evoskill.model.write import WriteSpec

EXAMPLES = {"c": "Taxi", "n": "500", "m": "900", "day": "2031-03-25", "s": "Late if unpaid"}
PARAMETERS = [Parameter(name=name, example=value) for name, value in EXAMPLES.items()]
SAVE = SkillStep(
    kind="click", target=Target(role="button", name="Save"),
    writes=[WriteSpec(method="POST", path="/save")],
)  # fmt: skip


def stated(text, *steps):
    return stated_condition([text], PARAMETERS, steps or [SAVE])


def fill(value, name="Filter"):
    return SkillStep(kind="fill", target=Target(role="textbox", name=name), value=value)


def click(name, **target):
    return SkillStep(kind="click", target=Target(role="button", name=name, **target))


@pytest.mark.parametrize(
    ("text", "subject", "comparison", "acts"),
    [
        ("Approve {c} if its amount is under 500, otherwise reject it", "amount", "< 500", "both"),
        ("Approve {c} if its amount is under {n}; else reject it.", "amount", "< {n}", "both"),
        ("Approve {c} if amount<=500 and reject it otherwise", "amount", "<= 500", "both"),
        ("Approve {c} if the total is at most $1,200.50", "total", "<= $1,200.50", "true"),
        ("Approve {c} only if its total is {n} EUR or less", "total", "<= {n} EUR", "true"),
        ("Approve {c} if its total is no more than 5", "total", "> 5", "false"),
        ("Approve {c} provided the total does not exceed 5", "total", "> 5", "false"),
        ("Approve {c} unless its total isn't below 5", "total", "< 5", "true"),
        ("Approve {c} as long as its total is less than or equal to 5", "total", "<= 5", "true"),
        ("Do not approve {c} if its total is over 5", "total", "> 5", "false"),
        ("Approve {c} if its total ≥ 5, otherwise leave it alone", "total", ">= 5", "true"),
        ("If the stock of {c} falls below 10, reorder it", "stock", "< 10", "true"),
        ("If {c}'s stock is over 10 then do nothing, else order it", "stock", "> 10", "false"),
        ("Open {c} and, when its stock is at least -2, hide it", "stock", ">= -2", "true"),
        ("Pay {c} if its total is between {n} and {m}", "total", "between {n} {m}", "true"),
        ("Pay {c} if it is due before March 3, 2031", "due", "< March 3, 2031", "true"),
        ("Pay {c} if its due date is on or after {day}", "date due", ">= {day}", "true"),
        ("Chase {c} if it is more than 30 days overdue", "days overdue", "> 30", "true"),
        ("Chase {c} if its status is Overdue, if not, close it", "status", "= Overdue", "both"),
        ('Chase {c} if its status is not "Paid, or void"', "status", "= Paid, or void", "false"),
        ("Chase {c} provided status is Open", "status", "= Open", "true"),
        ("Chase {c} unless it's on hold", "", "= on hold", "false"),
        ("如果报销单{c}的金额小于500，就批准，否则驳回", "单 报 金 销 额", "< 500", "both"),
        ("若{c}的金额不超过{n}元则批准", "金 额", "> {n}元", "false"),
        ("当{c}的状态为逾期时，发送提醒", "态 状", "= 逾期", "true"),
        ("Genehmige {c}, wenn der Betrag unter 500 liegt", "betrag", "< 500", "true"),
        ("Approuve {c} si le montant est faible", "montant", "= faible", "true"),
        ("Approva {c} se l'importo è basso", "importo", "= basso", "true"),
        ("Aprove {c} se o valor for baixo", "valor", "= baixo", "true"),
    ],
)
def test_one_comparison_is_read(text, subject, comparison, acts):
    test = stated(text).test
    assert " ".join(sorted(test.subject)) == subject
    assert " ".join([test.operator, *test.bounds]) == comparison
    assert (bool(test.if_true), bool(test.if_false)) == (acts != "false", acts != "true")


@pytest.mark.parametrize(
    "text",
    [
        "Approve {c} if its amount is under 500 and its status is Open",
        "Approve {c} if its amount is under 500, or it came from Sales",
        "Approve {c} if its amount is under 500, and urgent",
        "Approve {c} if its amount is under 500, except for travel",
        "Approve {c} if its amount is under 500 (for travel, 900)",
        "Approve {c} if its amount is under 500, unless it is travel",
        "Approve {c} if it is under 500, else if it is under 900 hold it",
        "Approve {c} if its amount is over 100 but under 500",
        "Approve {c} if amount + tax < 500",
        "Approve {c} if its amount is under 500. Over 900, escalate it",
        "If its amount is under 500, and urgent, approve {c}",
        "If its status is Open, New or Held, close {c}",
        "If its status is Open, New, close {c}",
        "Approve {c} and {s} if their amount is under 500",
        "Close {c} if it is older than 30 days",
        "Add {c} if it does not exist yet",
        "Check if {c} exists and add it",
        "Order {c} from whichever supplier is cheaper",
        "Approve or reject {c} depending on its amount",
        "Approve {c} when under budget, reject when over",
        "Approve {c} for small amounts, otherwise reject it",
        "Reorder {c} if necessary",
        "Archive {c} when done",
        "Set the limit of {c} to the lower of the two",
        "Is {c} overdue? Then chase it",
        "{c}逾期就发送提醒",
        "Approve all claims under 500",
        "Approve {c} subject to a limit of 500",
        "Approve {c} (max 500)",
        "Approve {c} only with a receipt",
        "Approve {c} except for travel claims",
        "Approve {c} once the manager has signed",
        "Make sure the status of {c} is Open, then approve it",
        "Approve the claims with an amount of at most {n}",
        "Approve every claim over its limit",
        "Delete the drafts older than a year",
        "Delete the drafts from before {day}",
        "Close the tickets whose status is Solved",
        "Close the tickets with priority = Low",
        "Close the tickets that are not assigned",
        "批准所有500元以下的报销单",
        "如果{c}的金额小于500且状态为待审，就批准",
        "Aprueba {c} cuando el importe sea bajo",
        "Keur {c} goed als het bedrag laag is",
        "Lösche alle Belege unter 500",
    ],
)
def test_any_other_condition_is_noticed_and_not_read(text):
    assert stated(text).test is None


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("Set the note to {s}", [fill("{s}"), SAVE]),
        ("Give {c} a limit of {n}", [fill("{n}"), SAVE]),
        ("Change the subject to {c}", [fill("{c}"), SAVE]),
        ('Set the note to "call if late"', [SAVE]),
        ("Set the note to call if late", [fill("call if late"), SAVE]),
        ("Set the filter to total > 100", [fill("total > 100"), SAVE]),
        ("Add free shipping for orders over {n}", [fill("{n}"), SAVE]),
        ("Book leave between {day} and 2031-04-02", [fill("{day}"), fill("02.04.2031"), SAVE]),
        ("Tick Notify me when it ships", [click("Notify me when it ships"), SAVE]),
        ("Set When to {day}", [fill("{day}", "When"), SAVE]),
        ("Move {c} under Projects", [SAVE]),
        ("Move Plans under {c}", [SAVE]),
        ("Hand {c} over to Niagara Falls", [SAVE]),
        ("Close the ticket whose subject is {c}", [click("{c}"), SAVE]),
        ("Check if {c} exists", [click("{c}")]),
        ("When was {c} paid?", [click("{c}")]),
        ("List the orders over 500", [click("Large")]),
        ('Add "{c}" or, if that is taken, "{s}"', [SAVE]),
        ('Give it the postcode "{c}" or, if that is refused, "{s}".', [SAVE]),
        ("Add {c}, or else {s}", [SAVE]),
        ("Log in if needed, rename {c} and change nothing else", [SAVE]),
        ("Dismiss the cookie banner if it appears", [SAVE]),
        ("Delete {c}, and confirm when asked", [SAVE]),
        ("Approve {c} even if it is over 500", [SAVE]),
        ("Scroll down until it is visible", [SAVE]),
        ("Cancel the order that is assigned to {c}", [click("{c}"), SAVE]),
        ("Close the ticket with number = {n}", [click("{n}"), SAVE]),
        ("Add the what-if plan {c}", [SAVE]),
        ("Markiere {c} als bezahlt", [SAVE]),
        ("把规则{c}的当前时区设为{s}", [SAVE]),
    ],
)
def test_no_false_alarm(text, steps):
    assert stated(text, *steps) is None


def test_a_threshold_that_was_typed_does_not_excuse_rows_that_the_agent_chose():
    chosen = click("Approve", row=[Cell(column="Claim", text="Taxi")])
    assert stated("Approve all claims under 500", fill("500"), click("All"), SAVE) is None
    assert stated("Approve all claims under 500", fill("500"), chosen, SAVE).words == "under 500"


def test_directions_count_and_must_agree_with_the_text():
    step = "If its amount is under 500, click Approve"
    assert stated_condition(["Review {c}", step], PARAMETERS).test.bounds == ("500",)
    both = stated_condition(["Review {c}", step, "Otherwise, click Reject"], PARAMETERS).test
    assert "Reject" in both.if_false
    assert stated_condition(["Approve {c} if its amount is under 9", step], PARAMETERS).test is None


@pytest.mark.parametrize(
    ("value", "operator", "bounds", "more", "result"),
    [
        ("500", "<", ["500"], {}, False),
        ("500.00", "<=", ["500"], {}, True),
        ("500", ">", ["500"], {}, False),
        ("499.99", ">=", ["500"], {}, False),
        ("2,400", "<", ["500"], {}, False),
        ("$1,234,567.80", ">", ["$1,000"], {"unit": "$"}, True),
        ("1.234,50 €", "=", ["1234.5 EUR"], {"unit": "€"}, True),
        ("1\u202f234,50", ">", ["1234"], {}, True),
        ("CHF 1'200", ">", ["500"], {"unit": "chf"}, True),
        ("−$40", "<", ["0"], {"unit": "$"}, True),
        ("0.125", "<", ["1"], {}, True),
        ("12 days", ">", ["7"], {"unit": "day"}, True),
        ("40", "<", ["$500"], {}, True),
        ("6", "between", ["5", "7"], {}, True),
        ("5", "between", ["5", "7"], {}, None),
        ("1.200", "<", ["500"], {}, None),
        ("40", "<", ["1.200"], {}, None),
        ("1,200", "<", ["500"], {"page": "40,50"}, None),
        ("¥400", "<", ["500"], {"unit": "$"}, None),
        ("€40", "<", ["$500"], {"unit": "€"}, None),
        ("2.4k", "<", ["500"], {"unit": "k"}, None),
        ("3万元", "<", ["500"], {"unit": "万元"}, None),
        ("(40.00)", "<", ["500"], {}, None),
        ("40 2400", "<", ["500"], {}, None),
        ("n/a", "<", ["500"], {}, None),
        ("Mar 3, 2031", "<", ["2031-03-04"], {}, True),
        ("04.03.2031", "<", ["2031-03-04"], {}, False),
        ("01/02/2031", "<", ["2031-03-04"], {}, True),
        ("01/06/2031", "<", ["2031-03-04"], {}, None),
        ("tomorrow", "<", ["2031-03-04"], {}, None),
        ("OVERDUE", "=", ["Overdue"], {}, True),
        ("Unpaid", "=", ["Paid"], {}, False),
        ("Overdue (3 days)", "=", ["Overdue"], {}, None),
        ("Overd…", "=", ["Overdue"], {}, None),
        ("—", "=", ["Overdue"], {}, None),
        ("40", "=", ["large"], {}, None),
        ("Late", "=", ["Open or new"], {}, None),
    ],
)
def test_a_comparison_is_certain_or_not_made(value, operator, bounds, more, result):
    if result is None:
        with pytest.raises(Incomparable):
            compare(value, operator, bounds, **more)
    else:
        assert compare(value, operator, bounds, **more) is result


CENTS = st.integers(-(10**9), 10**9)
PHRASES = {
    "is under": int.__lt__, "is at most": int.__le__, "is not more than": int.__le__,
    "exceeds": int.__gt__, "is at least": int.__ge__, "isn't below": int.__ge__,
    "equals": int.__eq__, "is not": int.__ne__,
}  # fmt: skip


@given(
    CENTS, st.integers(-1, 1) | CENTS, st.sampled_from(sorted(PHRASES)), st.booleans(),
    st.sampled_from([",.", ".,", " ,", "'."]),
)  # fmt: skip
def test_the_side_that_acts_is_that_of_arithmetic(limit, offset, phrase, unless, marks):
    shown = f"{Decimal(limit + offset) / 100:,.2f}".translate(str.maketrans(",.", marks))
    opener = "unless" if unless else "if"
    test = stated(f"Pay {{c}} {opener} its total {phrase} {Decimal(limit) / 100:,.2f}").test
    acts = bool(test.asks(compare(shown, test.operator, test.bounds)))
    assert acts == (PHRASES[phrase](limit + offset, limit) != unless)


PIECES = ["if ", "unless ", "it is ", "under ", "{c}", "{n}", '"', ", ", "else ", "5", "{{", "如果"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2).map(template.literal), max_size=12))
def test_no_wording_hides_a_leading_condition_or_breaks_the_reader(pieces):
    assert stated("Pay it unless x " + "".join(pieces)).words.startswith("unless x")


READ = SkillStep(kind="read", output="compared")
UNDER = Condition(value="{compared}", compare="<", to=["500"])
TRIGGER = Trigger(scene=Scene(), placement="instead")


@pytest.mark.parametrize(
    ("fields", "evaluated"),
    [
        ({"steps": [SAVE]}, False),
        ({"steps": [READ, SAVE]}, False),
        ({"steps": [READ, SAVE.but(requires=UNDER)]}, True),
        ({"steps": [READ, SAVE.but(when=UNDER), SAVE.but(when=UNDER.but(negated=True))]}, True),
        ({"steps": [READ, SAVE.but(when=Condition(says="Small"))]}, True),
        ({"steps": [READ, SAVE.but(when=Condition(refused=True))]}, False),
        ({"steps": [SAVE.but(requires=UNDER)]}, False),
        ({"steps": [SAVE, READ, SAVE.but(requires=UNDER)]}, False),
        ({"steps": [READ, SAVE.but(when=UNDER), SAVE]}, False),
        ({"steps": [READ, SAVE.but(requires=UNDER.but(compare="<="))]}, False),
        ({"steps": [READ, SAVE.but(requires=UNDER.but(to=["900"]))]}, False),
        ({"steps": [SAVE], "task": "Pay", "wordings": ["Pay if it is due"]}, False),
        ({"steps": [click("Approve")], "kind": "atomic", "trigger": TRIGGER}, False),
        (
            {"steps": [click("x")], "kind": "atomic", "trigger": TRIGGER.but(placement="before")},
            True,
        ),
    ],
)
def test_a_skill_must_make_the_comparison_of_its_task_before_it_writes(fields, evaluated):
    usual = {"kind": "composite", "origin": "", "task": "Approve it if its amount is under 500"}
    assert (unevaluated_condition(Skill(**usual | fields)) is None) == evaluated
